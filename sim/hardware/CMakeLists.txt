# The virtual hardware: libraries that stand where NVIDIA's driver and rdma-core would, in any process.
set(RANKDRILL_DRIVER_DIR ${RANKDRILL_LIBEXEC}/virtual-gpu)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections -fdata-sections $<$<CONFIG:Release>:-O2>)

# A node's state, and what it needs of base/, built again so as to need no library but libc.
get_target_property(base_sources base SOURCES)
add_library(hardware_state STATIC ${hardware_sources} ${base_sources})
target_include_directories(hardware_state PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hardware_state PUBLIC fmt::fmt-header-only Threads::Threads)

# Usage: add_driver_library(TARGET NAME EXPORTS SOURCE...)    Builds libNAME.so.1.
# It enters programs with a libstdc++ of any age, so it has its own, and exports only its API.
function(add_driver_library target name exports)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE hardware_state ${CMAKE_DL_LIBS})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--gc-sections LINKER:-Bsymbolic
                      LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1 LINK_DEPENDS ${exports}
                                             LIBRARY_OUTPUT_DIRECTORY ${RANKDRILL_DRIVER_DIR})
  install(TARGETS ${target} DESTINATION ${RANKDRILL_INSTALL_DIR}/libexec/virtual-gpu)
endfunction()

# Two units, since NCCL's header declares the runtime's calls and cuda/ defines them for any release.
file(GLOB nccl_sources CONFIGURE_DEPENDS nccl/*.cpp)
add_library(virtual_nccl OBJECT ${nccl_sources})
target_link_libraries(virtual_nccl PRIVATE hardware_state nvidia_headers)
# The first keeps a reduction's bits the same on every CPU, and the others let its loops vectorize.
target_compile_options(virtual_nccl PRIVATE -ffp-contract=off -fno-trapping-math -fopenmp-simd)
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
add_driver_library(virtual_cuda cuda exports.map ${cuda_sources} loader.cpp)
target_link_libraries(virtual_cuda PRIVATE virtual_nccl nvidia_headers)
add_dependencies(virtual_cuda virtual_nvml virtual_umad virtual_verbs)

add_subdirectory(nvml)
add_subdirectory(torch)
add_subdirectory(umad)
add_subdirectory(verbs)
