// One process's use of one GPU: its streams, its share of the memory, and the error that ends it.
#pragma once

#include <driver_types.h>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "sim/hardware/cuda/modelled_clock.h"
#include "sim/hardware/cuda/stream.h"
#include "sim/hardware/fabric/pace.h"
#include "sim/hardware/node_state.h"

namespace rankdrill::vgpu {

// Safe on any thread. It lasts as long as the process.
class Context {
 public:
  Context(int device, int gpu);

  int device() const { return device_; }  // As this process numbers it.
  int gpu() const { return gpu_; }        // As the node does.
  GpuState& state() const { return state_; }
  // Null on a node whose clocks are not modelled.
  ModelledClock* modelled_clock() const { return modelled_clock_.get(); }

  // From its first use, the process is listed among the GPU's.
  cudaError_t activate();
  bool is_active() const { return holding_ != nullptr; }

  // Counts memory against the capacity that the GPU's processes share.
  cudaError_t take_memory(std::size_t bytes);
  void give_memory_back(std::size_t bytes);

  // A blocking stream and the default one each wait for what the other was given earlier.
  Stream& make_stream(bool is_blocking, int priority);
  void destroy_stream(const Stream& stream);
  // The stream that is about to be used, after those waits have been queued on it.
  Stream& in_order(Stream& stream);
  Stream& default_stream() { return default_stream_; }
  void synchronize();

  // As in CUDA, the first error stays, and no work runs after it.
  cudaError_t error() const { return error_; }
  void fail_assertion();
  // A flaw shows under load. These give the error, if there is one now.
  cudaError_t launch_collective();
  cudaError_t bear_load();
  bool spoils_next_product();
  // Once it has reached another GPU's memory. A bad NVLink does no harm before that.
  void note_nvlink_use() { uses_nvlink_ = true; }
  bool uses_nvlink() const { return uses_nvlink_; }
  // The job's modelled clocks follow the path in the GPU's state, so a test keeps its own private.
  void note_network_path(NetworkPath path);
  void keep_network_path_private() { is_path_private_ = true; }
  NetworkPath network_path() const { return network_path_; }
  // The modelled time of a collective that takes this long on a healthy fabric.
  double paced_ms(double healthy_ms);

 private:
  void show_flaw();

  int device_, gpu_;
  GpuState& state_;
  std::unique_ptr<ModelledClock> modelled_clock_;
  std::atomic<ProcessMemory*> holding_ = nullptr;
  std::atomic<int> loads_ = 0;
  std::atomic<std::int64_t> products_ = 0;
  std::atomic<cudaError_t> error_ = cudaSuccess;
  std::atomic<int> blocking_streams_ = 0;
  std::atomic<bool> uses_nvlink_ = false;
  std::atomic<NetworkPath> network_path_ = NetworkPath::kNone;
  std::atomic<bool> is_path_private_ = false;
  CollectivePace pace_;
  std::mutex mutex_;
  Stream default_stream_;
  std::list<Stream> streams_;
};

}  // namespace rankdrill::vgpu
