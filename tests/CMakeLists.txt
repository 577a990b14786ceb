find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)
# A test spends its time in the code under test, and optimising it costs more than it saves.
add_compile_options(-O0)

add_library(test_support support/cli.cpp)
expose_headers(test_support ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC attempt GTest::gmock_main)
target_compile_definitions(test_support PUBLIC RANKDRILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Test programs sit beside rankdrill, so that they find its helpers and scenarios as it does.
function(add_test_program name prefix)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE test_support)
  gtest_discover_tests(${name} TEST_PREFIX "${prefix}" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 ENVIRONMENT_MODIFICATION RANKDRILL_PYTHON=unset:
                                  ENVIRONMENT RANKDRILL_HOME=${PROJECT_BINARY_DIR}/test-home)
endfunction()

# The same tests run on each device. Those for the gpu device skip themselves without a GPU.
add_library(device_tests OBJECT sim/checkpoint_test.cpp sim/device_test.cpp
                                sim/kernel_check_test.cpp sim/model_test.cpp sim/optimizer_test.cpp)
target_link_libraries(device_tests PUBLIC test_support rapidcheck)

add_test_program(sim_tests "" base/streams_test.cpp base/temporary_path_test.cpp base/text_test.cpp
                 sim/dataset_test.cpp sim/memory_test.cpp
                 sim/settings_test.cpp sim/roofline_test.cpp sim/store_test.cpp sim/stream_test.cpp
                 sim/watchdog_test.cpp sim/host_math_test.cpp sim/vectors_test.cpp
                 sim/hardware/cuda_test.cpp)
# The driver exports only CUDA's calls, so the parts that have tests of their own are built again.
target_sources(sim_tests PRIVATE ../sim/hardware/cuda/stream.cpp)
target_link_libraries(sim_tests PRIVATE device_tests virtual_device)
if(RANKDRILL_HAS_CUDA)
  add_test_program(gpu_tests "gpu.")
  target_link_libraries(gpu_tests PRIVATE device_tests cuda_device)
endif()

add_subdirectory(fuzz)
add_subdirectory(sim/hardware/nccl)

add_library(future_nccl MODULE data/future_nccl.cpp)

file(GLOB_RECURSE runner_test_sources CONFIGURE_DEPENDS faults/*.cpp runner/*.cpp
                  sim/hardware/fabric/*.cpp)
add_test_program(runner_tests "" ${runner_test_sources} sim/collectives_test.cpp
                 sim/train_program_test.cpp sim/training_test.cpp)
target_link_libraries(runner_tests PRIVATE cli gpu_tools rapidcheck PkgConfig::sqlite3
                                           tomlplusplus::tomlplusplus)
target_compile_definitions(runner_tests PRIVATE FUTURE_NCCL="$<TARGET_FILE:future_nccl>")
add_dependencies(runner_tests rankdrill future_nccl)

# One seed of every scenario, with every fix. A hung job waits, so there is room for more.
add_test(NAME verify.catalogue COMMAND rankdrill verify --seeds 1 --jobs 4)
set_tests_properties(verify.catalogue PROPERTIES PROCESSORS 2 TIMEOUT 1500 COST 1000
                     ENVIRONMENT RANKDRILL_HOME=${PROJECT_BINARY_DIR}/test-home)

add_test(NAME tools.setup COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tools/setup_test.sh)
add_test(NAME tools.install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tools/install_test.sh
                                    ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
set_tests_properties(tools.install PROPERTIES TIMEOUT 600
                     ENVIRONMENT_MODIFICATION RANKDRILL_PYTHON=unset:)

# Each pytest file in a folder is one test. tools/test makes the venv.
function(add_pytest_files folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${folder}.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/web-venv/bin/python -B -m pytest --quiet -ra
                                  -p no:cacheprovider --basetemp ${CMAKE_CURRENT_BINARY_DIR}/${name} ${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT RANKDRILL=$<TARGET_FILE:rankdrill> ${ARGN})
  endforeach()
endfunction()
# The room is tested from outside, over HTTP and in Chromium.
add_pytest_files(web TIMEOUT 900 COST 100 ENVIRONMENT_MODIFICATION RANKDRILL_PYTHON=unset:)
# Stock PyTorch on the virtual GPU, if RANKDRILL_PYTHON names one. Its ranks compute and do not wait.
add_pytest_files(pytorch TIMEOUT 1500 COST 200 PROCESSORS 2 SKIP_RETURN_CODE 77)

# Each case starts a Slurm of its own.
set(slurm ${CMAKE_CURRENT_SOURCE_DIR}/slurm)
function(add_slurm_test case)
  add_test(NAME slurm.${case} COMMAND ${slurm}/with-slurm ${ARGN} ${slurm}/slurm_test.sh
                                      $<TARGET_FILE:rankdrill> ${case})
  set_tests_properties(slurm.${case} PROPERTIES TIMEOUT 600
                       ENVIRONMENT_MODIFICATION RANKDRILL_PYTHON=unset:)
endfunction()
foreach(case drills inside_an_allocation steps_inherit_no_flags no_secret_is_saved release_and_hold
             every_ending_is_clean refusals a_command_on_virtual_gpus)
  add_slurm_test(${case})
endforeach()
add_slurm_test(two_slurmd_on_one_host --one-host)
