// libcuda.so.1 as any program sees it: through CUDA's own headers, on a node of two small GPUs.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "base/shared_file.h"
#include "base/temporary_path.h"
#include "sim/hardware/clock_file.h"
#include "sim/hardware/cuda/host_kernels.h"
#include "sim/hardware/node_state.h"
#include "sim/node_paths.h"
#include "tests/support/matchers.h"

namespace rankdrill::vgpu {
namespace {

constexpr std::size_t kMib = std::size_t{1} << 20U;

NodeState two_small_gpus() {
  NodeState node{.count = 2};
  for (GpuState& gpu : node.gpus) gpu.capacity = 8 * kMib;
  return node;
}

[[noreturn]] void run_and_exit(const NodeState& node, const std::function<void()>& body) {
  int code = 0;
  try {
    const TempFolder root;
    const fs::path state = root.path().string() + node_path::kGpus;
    fs::create_directories(state.parent_path());
    write_shared(state, node);
    setenv(node_path::kRootVariable, root.path().c_str(), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    GTEST_FLAG_SET(throw_on_failure, true);
    body();
  } catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
    code = 1;
  }
  _exit(code);
}

// CUDA's state lasts as long as a process, so each test has a new one.
void in_a_new_process(const std::function<void()>& body, const char* says = "^$",
                      const NodeState& node = two_small_gpus()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(node, body), testing::ExitedWithCode(0), says);
}

void* allocated(std::size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  return memory;
}

std::size_t free_memory() {
  std::size_t available = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&available, &total), cudaSuccess);
  return available;
}

cudaMemoryType kind_of_memory(const void* address) {
  cudaPointerAttributes attributes{};
  EXPECT_EQ(cudaPointerGetAttributes(&attributes, address), cudaSuccess);
  return attributes.type;
}

// A stream whose work does not end until it is released.
struct HeldStream {
  explicit HeldStream(unsigned flags) {
    cudaStreamCreateWithFlags(&stream, flags);
    cudaLaunchHostFunc(
        stream, [](void* held) { static_cast<std::future<void>*>(held)->wait(); }, &released);
  }
  ~HeldStream() { cudaStreamDestroy(stream); }

  cudaStream_t stream = nullptr;
  std::promise<void> release;
  std::future<void> released = release.get_future();
};

TEST(Cuda, AGpusProcessesShareItsCapacityUntilTheyEnd) {
  in_a_new_process([] {
    const auto [ours, theirs] = make_socket_pair();
    const pid_t other = fork();
    if (other == 0) {
      void* memory = nullptr;
      write_all(theirs.get(), std::to_string(cudaMalloc(&memory, 5 * kMib)), "a socket");
      read_some(theirs.get());
      _exit(0);
    }
    EXPECT_EQ(read_some(ours.get()), "0");
    void* refused = nullptr;
    EXPECT_EQ(cudaMalloc(&refused, 3 * kMib + 1), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaMalloc(&refused, SIZE_MAX), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    void* rest = allocated(3 * kMib);
    EXPECT_EQ(free_memory(), 0);

    write_all(ours.get(), "end", "a socket");
    waitpid(other, nullptr, 0);
    EXPECT_EQ(free_memory(), 5 * kMib);
    EXPECT_EQ(cudaFree(rest), cudaSuccess);
    EXPECT_EQ(cudaFree(rest), cudaErrorInvalidValue);
    EXPECT_EQ(free_memory(), 8 * kMib);
    EXPECT_EQ(NodeState::of_this_node().gpus[0].most_used, 8 * kMib);
  });
}

TEST(Cuda, PinnedMemoryIsTheHostsAndIsKnownAsPinned) {
  in_a_new_process([] {
    void* pinned = nullptr;
    EXPECT_EQ(cudaHostAlloc(&pinned, 20 * kMib, 0), cudaSuccess);
    EXPECT_EQ(free_memory(), 8 * kMib);
    EXPECT_EQ(kind_of_memory(static_cast<char*>(pinned) + kMib), cudaMemoryTypeHost);
    EXPECT_EQ(kind_of_memory(allocated(1)), cudaMemoryTypeDevice);

    std::array<char, 64> own{};
    EXPECT_EQ(cudaHostRegister(own.data(), own.size(), 0), cudaSuccess);
    EXPECT_EQ(kind_of_memory(&own.back()), cudaMemoryTypeHost);
    EXPECT_EQ(cudaHostUnregister(own.data()), cudaSuccess);
    EXPECT_EQ(kind_of_memory(own.data()), cudaMemoryTypeUnregistered);
  });
}

TEST(Cuda, MappedMemoryCountsAndKeepsItsContentsWhenItMoves) {
  in_a_new_process([] {
    CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUdeviceptr range = 0;
    CUmemGenericAllocationHandle handle = 0;
    EXPECT_EQ(cuMemAddressReserve(&range, 1024 * kMib, 0, 0, 0), CUDA_SUCCESS);
    EXPECT_EQ(cuMemCreate(&handle, 10 * kMib, &properties, 0), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_EQ(cuMemCreate(&handle, 2 * kMib, &properties, 0), CUDA_SUCCESS);
    EXPECT_EQ(cuMemMap(range, 2 * kMib, 0, handle, 0), CUDA_SUCCESS);
    *std::bit_cast<int*>(range) = 7;
    EXPECT_EQ(cuMemUnmap(range, 2 * kMib), CUDA_SUCCESS);

    EXPECT_EQ(cuMemMap(range + 4 * kMib, 2 * kMib, 0, handle, 0), CUDA_SUCCESS);
    EXPECT_EQ(cuMemRelease(handle), CUDA_SUCCESS);
    EXPECT_EQ(*std::bit_cast<int*>(range + 4 * kMib), 7);
    EXPECT_EQ(free_memory(), 6 * kMib);
    EXPECT_EQ(cuMemUnmap(range + 4 * kMib, 2 * kMib), CUDA_SUCCESS);
    EXPECT_EQ(free_memory(), 8 * kMib);
  });
}

TEST(Cuda, EachThreadHasItsDeviceAndEachDeviceItsMemory) {
  in_a_new_process([] {
    EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
    EXPECT_EQ(cudaSetDevice(1), cudaSuccess);
    allocated(6 * kMib);
    EXPECT_EQ(free_memory(), 2 * kMib);
    EXPECT_EQ(std::async(std::launch::async, free_memory).get(), 8 * kMib);
  });
}

TEST(Cuda, VisibleDevicesArePickedByIndexOrUuid) {
  in_a_new_process([] {
    setenv("CUDA_VISIBLE_DEVICES", (uuid_text(1).substr(0, 12) + ",7,0").c_str(), 1);
    int count = 0;
    EXPECT_EQ(cudaGetDeviceCount(&count), cudaSuccess);
    EXPECT_EQ(count, 1);
    cudaDeviceProp gpu{};
    EXPECT_EQ(cudaGetDeviceProperties(&gpu, 0), cudaSuccess);
    EXPECT_STREQ(gpu.name, "Virtual A100");
    EXPECT_EQ(gpu.totalGlobalMem, 8 * kMib);
    EXPECT_THAT((std::array{gpu.major, gpu.multiProcessorCount, gpu.pciBusID, gpu.l2CacheSize,
                            gpu.maxThreadsPerMultiProcessor}),
                ElementsAre(8, 108, 0x11, 40 << 20, 2048));
    EXPECT_EQ(gpu.sharedMemPerBlockOptin, 163 * 1024);
  });
}

TEST(Cuda, OnlyADriverOfAnOlderMajorReleaseIsTooOld) {
  NodeState node = two_small_gpus();
  node.driver_cuda_version = 12'090;
  in_a_new_process([] { EXPECT_EQ(cudaSetDevice(0), cudaErrorInsufficientDriver); }, "^$", node);
}

TEST(Cuda, TheDefaultStreamWaitsForBlockingStreamsAlone) {
  in_a_new_process([] {
    HeldStream apart(cudaStreamNonBlocking);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    HeldStream blocking(cudaStreamDefault);
    EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
    blocking.release.set_value();
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    EXPECT_EQ(cudaStreamQuery(apart.stream), cudaErrorNotReady);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    apart.release.set_value();
  });
}

TEST(Cuda, AnEventsTimeIsWhenItsStreamReachedIt) {
  in_a_new_process([] {
    cudaEvent_t early = nullptr;
    cudaEvent_t late = nullptr;
    cudaEventCreate(&early);
    cudaEventCreate(&late);
    float ms = 0;
    EXPECT_EQ(cudaEventElapsedTime(&ms, early, late), cudaErrorInvalidResourceHandle);
    HeldStream held(cudaStreamNonBlocking);
    cudaEventRecord(late, held.stream);
    cudaEventRecord(early, nullptr);
    EXPECT_EQ(cudaEventElapsedTime(&ms, early, late), cudaErrorNotReady);
    held.release.set_value();
    EXPECT_EQ(cudaEventSynchronize(late), cudaSuccess);
    EXPECT_EQ(cudaEventElapsedTime(&ms, early, late), cudaSuccess);
    EXPECT_GT(ms, 0);
  });
}

// By CUDA events, on a node whose clocks are modelled.
float modelled_ms_of(const std::function<void()>& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start, nullptr);
  work();
  cudaEventRecord(end, nullptr);
  cudaEventSynchronize(end);
  float ms = 0;
  EXPECT_EQ(cudaEventElapsedTime(&ms, start, end), cudaSuccess);
  return ms;
}

TEST(Cuda, EventsGiveModelledTimesOnANodeThatHasAClockFile) {
  in_a_new_process([] {
    write_shared(node_path::here(ClockFile::kPath), ClockFile{{.launch_overhead_us = 1000}});
    ASSERT_TRUE(virtual_gpu_has_modelled_clock());
    const auto twice = [](VirtualGpuWork work) {
      return modelled_ms_of([&] {
        virtual_gpu_model_kernel(0, &work);
        virtual_gpu_model_kernel(0, &work);
      });
    };
    constexpr double kFlopsIn16Ms = 16 * 19.5e9 / 32768;
    EXPECT_FLOAT_EQ(twice({}), 2);
    // The second is issued while the first runs, unless the host waits for the first.
    EXPECT_FLOAT_EQ(twice({.fp32_flops = kFlopsIn16Ms}), 33);
    EXPECT_FLOAT_EQ(twice({.fp32_flops = kFlopsIn16Ms, .blocks_host = true}), 34);
    EXPECT_FLOAT_EQ(twice({.half_flops = kFlopsIn16Ms}), 3);
    EXPECT_FLOAT_EQ(twice({.bytes = 5 * 2039e6 / 1024, .half_flops = kFlopsIn16Ms}), 11);
  });
}

TEST(Cuda, ANodeWithNoClockFileKeepsToTheWallClock) {
  in_a_new_process([] { EXPECT_FALSE(virtual_gpu_has_modelled_clock()); });
}

TEST(Cuda, AnErrorStaysWithItsDevice) {
  in_a_new_process([] {
    void* memory = allocated(4);
    virtual_gpu_fail_assertion(0);
    EXPECT_EQ(cudaGetLastError(), cudaErrorAssert);
    EXPECT_EQ(cudaGetLastError(), cudaErrorAssert);
    EXPECT_EQ(cudaMemset(memory, 0, 4), cudaErrorAssert);
    EXPECT_EQ(cudaMalloc(&memory, 4), cudaErrorAssert);
    EXPECT_EQ(virtual_gpu_begin_kernel(0, nullptr), cudaErrorAssert);
    EXPECT_EQ(virtual_gpu_begin_kernel(1, nullptr), cudaSuccess);
  });
}

TEST(Cuda, AForkedChildCannotUseItAndLeavesItsParentAlone) {
  in_a_new_process([] {
    void* memory = allocated(4 * kMib);
    const pid_t child = fork();
    if (child == 0) _exit(cudaFree(memory));
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), cudaErrorInitializationError);
    EXPECT_EQ(free_memory(), 4 * kMib);
    EXPECT_EQ(cudaMemset(memory, 1, 4 * kMib), cudaSuccess);
  });
}

TEST(Cuda, ARefusedKernelCannotBeOverlooked) {
  in_a_new_process(
      [] {
        cudaLaunchKernel(nullptr, {}, {}, nullptr, 0, nullptr);
        int result = 0;
        EXPECT_EQ(cudaMemcpy(&result, allocated(4), 4, cudaMemcpyDefault), cudaErrorNotSupported);
        // Once its caller has seen it, the GPU is fit for another way.
        EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
        EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
      },
      "the CUDA kernel .* cannot run here.*Triton, or use real GPUs");
}

TEST(Cuda, AGraphIsRefusedByName) {
  in_a_new_process(
      [] {
        EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal),
                  cudaErrorNotSupported);
      },
      "a CUDA graph cannot run here");
}

}  // namespace
}  // namespace rankdrill::vgpu
