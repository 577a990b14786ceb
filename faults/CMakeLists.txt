file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/registry\\.cpp$")
# The registries declare the mechanisms, so in a unity build they come before them.
add_library(faults registry.cpp repairs/registry.cpp ${sources})
expose_headers(faults ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(faults PUBLIC sim)
target_compile_options(faults PRIVATE $<$<CONFIG:Release>:-O1>)  # Nothing here is hot.

# The job, with the hooks through which some faults act. Their symbols are taken out, or a debugger
# or a profiler on a node would name the fault.
function(add_job_program name device)
  add_helper_program(${name})
  target_link_libraries(${name} PRIVATE train_main ${device} faults)
  add_custom_command(TARGET ${name} POST_BUILD VERBATIM
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --strip-symbol=*6faults* $<TARGET_FILE:${name}>)
endfunction()
add_job_program(train virtual_device)
set_target_properties(train PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/virtual-gpu)
if(RANKDRILL_HAS_CUDA)
  add_job_program(train-gpu cuda_device)
endif()
