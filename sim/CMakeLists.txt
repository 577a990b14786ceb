# A node's hardware, as its builder, its tools and the libraries in its processes all see it.
file(GLOB hardware_sources CONFIGURE_DEPENDS hardware/fabric/*.cpp)
foreach(file hardware/kernel_records.cpp hardware/node_state.cpp kernel_log.cpp)
  list(APPEND hardware_sources ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

# Everything that does not depend on which device a program has.
add_library(sim
  comm/collective_check.cpp comm/communicator.cpp comm/peers.cpp comm/rendezvous.cpp comm/store.cpp
  comm/watchdog.cpp
  device/check/comparison.cpp device/check/kernel_check.cpp device/check/operands.cpp
  device/memory.cpp device/nccl_api.cpp device/self_test.cpp ${hardware_sources}
  train/activations.cpp train/base_model.cpp train/checkpoint.cpp train/dataset.cpp
  train/language.cpp train/model.cpp train/optimizer.cpp train/parameters.cpp train/profiler.cpp
  train/profile_lines.cpp train/shape.cpp train/step_log.cpp train/step_metrics.cpp
  train/tensors.cpp train/trainer.cpp
  control.cpp log.cpp recorder.cpp settings.cpp)
expose_headers(sim ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sim PUBLIC base nvidia_headers Boost::headers ${CMAKE_DL_LIBS}
                          PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(sim PRIVATE $<$<CONFIG:Release>:-O2>)  # The hot loops are the devices'.

# The part that needs a device and hooks linked in. faults/ makes programs of it.
add_library(train_main OBJECT main.cpp rank.cpp)
target_link_libraries(train_main PUBLIC sim)

add_subdirectory(hardware)

add_library(virtual_device OBJECT device/virtual/cpu_kernels.cpp device/virtual/gemm.cpp
                                  device/virtual/roofline.cpp device/virtual/virtual_device.cpp)
target_link_libraries(virtual_device PUBLIC sim virtual_cuda)
# RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(virtual_device INTERFACE LINKER:--disable-new-dtags)
# The first keeps results the same on every CPU. The others change no result, and let loops with
# square roots and comparisons be vectorized.
target_compile_options(virtual_device PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)

if(RANKDRILL_HAS_CUDA)
  add_library(cuda_device OBJECT device/cuda/cuda_device.cpp device/cuda/event_timer.cpp
                                 device/cuda/launch.cu)
  target_link_libraries(cuda_device PUBLIC sim CUDA::cudart_static CUDA::cublas)
endif()
