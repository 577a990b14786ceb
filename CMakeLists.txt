cmake_minimum_required(VERSION 3.25)
project(rankdrill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "troubleshooting simulator for distributed training jobs")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "rankdrill runs on x86-64 Linux, which takes in WSL2. "
                      "This is ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_SYSTEM_NAME}.")
endif()

option(RANKDRILL_TESTS "Build the tests" OFF)
option(RANKDRILL_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the time to compile or lint a file goes on its libraries' headers, so each target is
# compiled as one unit. A name in an unnamed namespace must therefore be unique in its target.
option(CMAKE_UNITY_BUILD "Compile each target as one unit; OFF rebuilds faster after an edit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${RANKDRILL_WERROR}>>:-Werror>")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports an overlap inside std::string's own operator+ that cannot happen.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Folders.cmake)
include(cmake/Nvidia.cmake)

# rankdrill finds its helper programs and its data beside itself, here and once it is installed.
set(RANKDRILL_INSTALL_DIR lib/rankdrill)
set(RANKDRILL_LIBEXEC ${PROJECT_BINARY_DIR}/libexec)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/causes ${PROJECT_BINARY_DIR}/causes SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/scenarios SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/wheels ${PROJECT_BINARY_DIR}/wheels SYMBOLIC)
function(add_helper_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RANKDRILL_LIBEXEC})
  install(TARGETS ${name} DESTINATION ${RANKDRILL_INSTALL_DIR}/libexec)
endfunction()

add_subdirectory(base)
add_subdirectory(sim)
add_subdirectory(faults)
add_subdirectory(runner)
include(cmake/BaseModels.cmake)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)
if(RANKDRILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  target_compile_definitions(runner_tests PRIVATE RANKDRILL_BASE_MODELS="${base_model_names}")
endif()
include(cmake/Sanitizers.cmake)
