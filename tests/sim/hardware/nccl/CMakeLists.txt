# The driver exports only CUDA's calls, so the parts that need no libnccl are built again.
set(parts idle.cpp kernel_names.cpp layout.cpp lazy_pages.cpp link_time.cpp reduce.cpp
          resting_calls.cpp ../cuda/modelled_clock.cpp)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/sim/hardware/nccl/)
add_library(nccl_parts OBJECT ${parts})
target_link_libraries(nccl_parts PUBLIC sim)
get_target_property(driver_options virtual_nccl COMPILE_OPTIONS)
target_compile_options(nccl_parts PRIVATE ${driver_options})
file(GLOB unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_test_program(nccl_tests "" ${unit_tests})
target_link_libraries(nccl_tests PRIVATE nccl_parts)

add_executable(nccl_client client.cpp client_communicators.cpp client_movement.cpp
                           client_reductions.cpp)
set_target_properties(nccl_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(nccl_client PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(nccl_client PRIVATE virtual_cuda nvidia_headers GTest::gtest ${CMAKE_DL_LIBS})
target_compile_options(nccl_client PRIVATE -O2)  # It works out millions of answers.
# RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(nccl_client PRIVATE LINKER:--disable-new-dtags)

function(add_client_test release nodes gpus)
  set(name nccl.${release}.${nodes}x${gpus})
  add_test(NAME ${name} COMMAND nccl_client
           ${PROJECT_BINARY_DIR}/nvidia/nccl-${release}/nvidia/nccl/lib/libnccl.so.2 ${nodes} ${gpus})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# Two nodes of two GPUs use both shared memory and sockets. tools/check-nccl tries more layouts.
foreach(release 2.27 2.28 2.29 2.30 2.31 2.32)
  add_client_test(${release} 1 1)
  add_client_test(${release} 2 2)
endforeach()
add_client_test(2.28 1 3)
add_client_test(2.28 3 1)
