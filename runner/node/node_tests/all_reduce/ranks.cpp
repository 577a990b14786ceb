#include "runner/node/node_tests/all_reduce/ranks.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "base/errors.h"
#include "base/files.h"
#include "sim/device/device.h"
#include "sim/hardware/cuda/node_test_calls.h"
#include "sim/node_paths.h"

namespace rankdrill::all_reduce {

Ranks::Ranks(Team& team, int gpus) : team_(team), ranks_(gpus) {
  int found = 0;
  check(cudaGetDeviceCount(&found), "cudaGetDeviceCount");
  int device = team.placement().local_process * gpus;
  if (device + gpus > found) {
    team.fail(Failure::kTooFewGpus,
              fmt::format("Invalid number of GPUs: {} requested but only {} were found.",
                          device + gpus, found));
  }
  for (Rank& rank : ranks_) {
    rank.device = device++;
    check(cudaSetDevice(rank.device), "cudaSetDevice");
    virtual_gpu_keep_network_path_private(rank.device);
    // In the host's memory, so that there is room beside a job that has filled the GPU.
    for (void** buffer : {&rank.input, &rank.output})
      check(cudaMallocHost(buffer, kMostSampleBytes), "cudaMallocHost");
    check(cudaStreamCreateWithFlags(&rank.stream, cudaStreamNonBlocking), "cudaStreamCreate");
  }

  const std::string library = node_path::here(node_path::kNccl);
  try {
    nccl_ = open_device(ranks_.front().device)->load_nccl(library);
  } catch (const CannotRun& error) {
    team.fail(Failure::kOther, fmt::format("Test failure: {}: {}", library, error.what()));
  }
  start_group_ = reinterpret_cast<decltype(start_group_)>(dlsym(nccl_.library, "ncclGroupStart"));
  end_group_ = reinterpret_cast<decltype(end_group_)>(dlsym(nccl_.library, "ncclGroupEnd"));
}

std::vector<int> Ranks::devices() const {
  std::vector<int> all(ranks_.size());
  std::ranges::transform(ranks_, all.begin(), &Rank::device);
  return all;
}

std::string Ranks::describe() const {
  std::string lines;
  for (int number = first_rank(); const Rank& rank : ranks_) {
    int bus = 0;
    check(cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, rank.device), "cudaDeviceGetAttribute");
    lines += fmt::format(
        "#  Rank {:2} Group  0 Pid {:6} on {:>10} device {:2} [{:04x}:{:02x}:00] {}\n", number++,
        getpid(), this_host_name(), rank.device, vgpu::kPciDomain, bus, vgpu::kGpuName);
  }
  return lines;
}

void Ranks::connect() {
  ncclUniqueId id{};
  if (team_.is_first()) check(nccl_.get_unique_id(&id), "ncclGetUniqueId");
  const std::span bytes(id.internal);
  team_.broadcast({bytes.begin(), bytes.end()}).copy(bytes.data(), bytes.size());
  team_.within_timeout("ncclCommInitRank", [&] {
    check(start_group_(), "ncclGroupStart");
    for (int number = first_rank(); Rank & rank : ranks_) {
      check(cudaSetDevice(rank.device), "cudaSetDevice");
      check(nccl_.comm_init_rank(&rank.comm, in_all(), id, number++), "ncclCommInitRank");
    }
    check(end_group_(), "ncclCommInitRank");
  });
}

std::int64_t Ranks::reduce(const Collective& collective, const Sample& sample, int iteration) {
  const auto used = [&](void* buffer) {
    return std::span(static_cast<std::byte*>(buffer), collective.count * collective.type.bytes);
  };
  for (int own = 0; const Rank& rank : ranks_) {
    std::memset(rank.output, 0xff, used(rank.output).size());  // No right answer looks like this.
    sample.fill(used(collective.is_in_place ? rank.output : rank.input), own++, iteration);
  }
  const auto look_for_errors = [this]() -> std::optional<std::string> {
    for (const Rank& rank : ranks_) {
      ncclResult_t error = ncclSuccess;
      check(nccl_.comm_get_async_error(rank.comm, &error), "ncclCommGetAsyncError");
      if (error != ncclInProgress) check(error, "ncclAllReduce");
    }
    return std::nullopt;
  };
  team_.within_timeout(
      "ncclAllReduce", [&] { launch_and_wait(collective); }, look_for_errors);
  std::int64_t wrong = 0;
  for (const Rank& rank : ranks_) wrong += sample.count_wrong(used(rank.output), iteration);
  return wrong;
}

void Ranks::launch_and_wait(const Collective& collective) const {
  check(start_group_(), "ncclGroupStart");
  for (const Rank& rank : ranks_) {
    check(nccl_.all_reduce(collective.is_in_place ? rank.output : rank.input, rank.output,
                           collective.count, collective.type.id, collective.operation, rank.comm,
                           rank.stream),
          "ncclAllReduce");
  }
  check(end_group_(), "ncclAllReduce");
  for (const Rank& rank : ranks_)
    check(cudaStreamSynchronize(rank.stream), "cudaStreamSynchronize");
}

void Ranks::close() {
  team_.within_timeout("ncclCommDestroy", [&] {
    for (const Rank& rank : ranks_) check(nccl_.comm_destroy(rank.comm), "ncclCommDestroy");
  });
}

void Ranks::check(cudaError_t error, std::string_view call) const {
  if (error == cudaSuccess) return;
  team_.fail(Failure::kCuda,
             fmt::format("Test CUDA failure {} '{}'", call, cudaGetErrorString(error)));
}

void Ranks::check(ncclResult_t result, std::string_view call) const {
  if (result == ncclSuccess) return;
  team_.fail(Failure::kNccl,
             fmt::format("Test NCCL failure {} '{} / {}'", call, nccl_.get_error_string(result),
                         trim(nccl_.get_last_error(nullptr))));
}

}  // namespace rankdrill::all_reduce
