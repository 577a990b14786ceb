file(GLOB mechanisms CONFIGURE_DEPENDS */*.cpp)
add_library(faults herrings.cpp mechanism.cpp registry.cpp world.cpp ${mechanisms})
target_link_libraries(faults PUBLIC sim)
target_compile_options(faults PRIVATE $<$<CONFIG:Release>:-O1>)  # Nothing here is hot.

# The job, with the hooks through which some faults act.
add_helper_program(train)
target_link_libraries(train PRIVATE train_main virtual_device faults)
add_dependencies(train virtual_nvml)
if(RANKDRILL_HAS_CUDA)
  add_helper_program(train-gpu)
  target_link_libraries(train-gpu PRIVATE train_main cuda_device faults)
endif()
