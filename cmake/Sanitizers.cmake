# Instruments every target, for tools/sanitize and tools/fuzz. It needs clang, whose sanitizers share
# one runtime with each other and with libFuzzer.
set(RANKDRILL_SANITIZE "" CACHE STRING "address (with undefined behaviour) or thread")
if(NOT RANKDRILL_SANITIZE)
  return()
elseif(NOT RANKDRILL_SANITIZE MATCHES "^(address|thread)$" OR NOT RANKDRILL_TESTS
       OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "RANKDRILL_SANITIZE is address or thread, and needs clang and the tests. "
                      "tools/sanitize sets them.")
endif()

set(sanitize -fsanitize=${RANKDRILL_SANITIZE})
if(RANKDRILL_SANITIZE STREQUAL "address")
  list(APPEND sanitize -fsanitize=undefined -fno-sanitize-recover=all)
endif()

add_library(sanitizer_support OBJECT tests/support/sanitizer_children.cpp
                                     tests/support/sanitizer_reports.cpp)
target_include_directories(sanitizer_support PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(sanitizer_support PRIVATE RANKDRILL_LIBEXEC="${RANKDRILL_LIBEXEC}")
target_link_options(sanitizer_support INTERFACE LINKER:--wrap=clone)
if(RANKDRILL_SANITIZE STREQUAL "thread")
  target_link_options(sanitizer_support INTERFACE LINKER:--wrap=fork)
endif()

foreach(folder base sim sim/hardware sim/hardware/nvml faults runner runner/node runner/node/slurm
               tests tests/fuzz)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "MODULE_LIBRARY" OR folder MATCHES "^sim/hardware")
      # These enter programs that have no sanitizer's runtime, so they can only trap.
      target_compile_options(${target} PRIVATE -O1 -fsanitize=undefined -fsanitize-trap=all)
    elseif(NOT type MATCHES "INTERFACE_LIBRARY|UTILITY")
      target_compile_options(${target} PRIVATE ${sanitize})
    endif()
    if(type STREQUAL "EXECUTABLE")
      target_link_options(${target} PRIVATE ${sanitize})
      target_link_libraries(${target} PRIVATE sanitizer_support)
    endif()
  endforeach()
endforeach()

# The rest is not optimised, which builds several times as fast.
foreach(target base unicode sim virtual_device triage)
  target_compile_options(${target} PRIVATE -O1)
endforeach()

# Instrumented loops are not vectorized, and a job would miss its deadlines. So the arithmetic is
# built twice: checked for the device's and the model's tests, and at full speed for the ranks.
get_target_property(sources virtual_device SOURCES)
list(FILTER sources EXCLUDE REGEX "/(gemm|cpu_kernels)\\.cpp$")
set_target_properties(virtual_device PROPERTIES SOURCES "${sources}")
get_target_property(options virtual_device COMPILE_OPTIONS)
foreach(program sim_tests train)
  add_library(${program}_arithmetic OBJECT sim/device/virtual/gemm.cpp
                                           sim/device/virtual/cpu_kernels.cpp)
  target_compile_options(${program}_arithmetic PRIVATE ${options})
  target_link_libraries(${program}_arithmetic PRIVATE sim)
  target_link_libraries(${program} PRIVATE ${program}_arithmetic)
endforeach()
target_compile_options(train_arithmetic PRIVATE -O3 -fno-sanitize=all)
target_link_libraries(node-test PRIVATE train_arithmetic)

if(RANKDRILL_SANITIZE STREQUAL "address")
  foreach(target base unicode sim faults files causes triage catalogue evidence run attempt import record room
                 web fuzzers)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzz)  # Beside rankdrill, so that it finds the scenarios and the page.
  target_link_libraries(fuzz PRIVATE fuzzers)
  target_link_options(fuzz PRIVATE ${sanitize} -fsanitize=fuzzer)
endif()
