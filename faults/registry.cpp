// Every mechanism that a scenario can name. Each function is in the file of the same name.
#include "base/spelling.h"
#include "faults/mechanism.h"

namespace rankdrill {
namespace faults {

Fault::Apply wrong_master_addr, wrong_master_port, unresolvable_master, port_in_use,
    world_size_mismatch, duplicate_rank, firewall_master_port, firewall_data_ports, wrong_interface,
    mtu_blackhole, link_down, slow_link, packet_loss, missing_library, nccl_version_skew,
    driver_too_old, duplicate_gpu, invalid_device_ordinal, gpu_oom, gpu_held_by_other_process,
    gpu_memory_leak, host_oom_kill, shm_too_small, open_file_limit, rank_exception, rank_segfault,
    illegal_memory_access, time_limit, node_lost, rank_hang, cpu_straggler,
    collective_order_mismatch, collective_size_mismatch, uneven_shards, timeout_too_short,
    stale_width, disk_full, corrupt_checkpoint, missing_data, storage_stall, small_files,
    learning_rate_too_high, fp16_overflow, bad_sample, noisy_gradients, activation_memory,
    batch_too_small, fp32_too_slow, model_too_large, ecc_error, gpu_off_bus, thermal_throttle,
    silent_corruption;
Fault::Apply gpu_fragmentation, dataloader_worker_killed, gc_pauses, unused_parameters,
    pipeline_deadlock, remote_download, replica_drift;
Fault::MakeHook gpu_memory_leak_hook, host_oom_kill_hook, open_file_limit_hook, rank_exception_hook,
    rank_segfault_hook, rank_hang_hook, collective_order_mismatch_hook, timeout_too_short_hook;
Repair::Apply clean_data, drop_checkpoint, edit_script, end_strays, exclude_node, free_disk,
    grow_shm, larger_gpus, open_ports, raise_file_limit, redeploy, repair_link, resize,
    restage_data, restore_environment, roll_back, set_mtu, set_variable, upgrade_driver;

// clang-format off
const std::vector<Fault>& all_faults() {
  using enum Capability;
  constexpr Needs kNothing{};
  constexpr Needs kNeedsSettings{{kSettings}};
  constexpr Needs kNeedsHooks{{kHooks}};
  constexpr Needs kNeedsVirtual{{kVirtualGpus}};
  constexpr Needs kNeedsPyTorch{{kPyTorch}};
  constexpr Caveats kXid{.staged = "The driver's Xid line in the kernel log."};
  static const std::vector<Fault> faults = {
    {"wrong-master-addr", {"node", "address"}, wrong_master_addr,
     "Sets that node's MASTER_ADDR: a node's name, localhost, 127.0.0.1 or an address in "
     "192.0.2.0/24",
     kNothing},
    {"wrong-master-port", {"node", "port"}, wrong_master_port,
     "Sets that node's MASTER_PORT. The job's own is from 29400 to 29599",
     kNothing},
    {"unresolvable-master", {"node", "name"}, unresolvable_master,
     "Has that node dial a name that it cannot resolve. Given the master's name, all nodes dial "
     "it and one lacks its entry",
     kNothing},
    {"port-in-use", {"process"}, port_in_use,
     "Starts a process of this name that listens on the master's port",
     kNothing},
    {"world-size-mismatch", {"node", "extra_nodes"}, world_size_mismatch,
     "Raises WORLD_SIZE on that node, or on all, by the ranks of this many nodes",
     kNothing},
    {"duplicate-rank", {"node"}, duplicate_rank,
     "Gives that node the NODE_RANK of the node before it",
     kNothing},

    {"firewall-master-port", {"node", "verdict"}, firewall_master_port,
     "Blocks the master's port: incoming on the master, outgoing on any other node",
     kNothing},
    {"firewall-data-ports", {"node", "verdict"}, firewall_data_ports,
     "Blocks every incoming port from 1024 up but the master's",
     kNothing},
    {"wrong-interface", {"node", "interface"}, wrong_interface,
     "Sets NCCL_SOCKET_IFNAME on that node, or on all, to docker0, lo or ib0, which does not "
     "exist",
     kNothing},
    {"mtu-blackhole", {"node", "mtu"}, mtu_blackhole,
     "Lowers the MTU of that node's port on the switch. The nodes use 9000",
     kNothing},
    {"link-down", {"node", "step"}, link_down,
     "Takes that node's port on the switch down after this step",
     kNothing, nullptr,
     {.staged = "The kernel's line about the lost carrier."}},
    {"slow-link", {"node", "rate_mbit"}, slow_link,
     "Limits the rate at which that node sends",
     kNothing},
    {"packet-loss", {"node", "loss_percent"}, packet_loss,
     "Drops this share of the packets that that node sends, at the switch",
     kNothing, nullptr,
     {.modelled = "TCP's segments and shortest timeout, cut to a tenth to suit the job. The packets "
                  "that open a connection are spared, since each one lost would cost a second."}},

    {"missing-library", {"node", "how"}, missing_library,
     "Makes that node's libnccl a link that is dangling, or a copy that is cut-off",
     {{kInstalledNccl}}},
    {"nccl-version-skew", {"node"}, nccl_version_skew,
     "Has that node load a second release of NCCL",
     kNeedsVirtual},
    {"driver-too-old", {"node", "cuda_minor"}, driver_too_old,
     "Gives that node a driver that serves CUDA 12.N, where the job needs 13.0",
     kNeedsVirtual},
    {"duplicate-gpu", {"node"}, duplicate_gpu,
     "Has the launch script of that node, or of all, give every rank GPU 0",
     {{kHooks, kVirtualGpus}}},
    {"invalid-device-ordinal", {"node", "gpu"}, invalid_device_ordinal,
     "Sets that node's CUDA_VISIBLE_DEVICES to all of its GPUs but this one",
     kNeedsVirtual},

    {"gpu-oom", {"micro_batch"}, gpu_oom,
     "Raises the micro batch. A command gets GPUs that are too small for it instead",
     {{kSettings}, Capabilities{kVirtualGpus}}},
    {"gpu-held-by-other-process", {"rank", "process", "held_kib"}, gpu_held_by_other_process,
     "Starts a process of this name that holds memory on that rank's GPU",
     kNeedsVirtual},
    {"gpu-memory-leak", {"rank", "kib_per_step"}, gpu_memory_leak,
     "Has that rank keep a tensor on its GPU at every step",
     kNeedsHooks, gpu_memory_leak_hook},
    {"gpu-fragmentation", {"step", "ranks"}, gpu_fragmentation,
     "Has the first rank, or all, split a cached block that is too short from this step on",
     {{kPyTorch, kVirtualGpus}}},
    {"host-oom-kill", {"rank", "mib_per_step"}, host_oom_kill,
     "Has that rank keep host memory at every step, until its node passes host_memory_mib",
     {{kHooks, kMetrics, kVirtualGpus}}, host_oom_kill_hook,
     {.staged = "The kernel's lines about the kill. The launcher watched the ranks' real memory "
                "and sent the signal, as a memory controller would."}},
    {"shm-too-small", {"node", "shm_kib"}, shm_too_small,
     "Mounts a /dev/shm of this size on that node, or on all",
     {{kSettings, kVirtualGpus}}},
    {"open-file-limit", {"node", "limit", "leaked_per_step"}, open_file_limit,
     "Limits the open files on that node. Its first rank can also leak some at every step",
     {{kSettings, kVirtualGpus}, Capabilities{}}, open_file_limit_hook},

    {"rank-exception", {"rank", "step"}, rank_exception,
     "Has a callback throw on that rank in this step",
     kNeedsHooks, rank_exception_hook},
    {"rank-segfault", {"rank", "step"}, rank_segfault,
     "Has that rank read a mapping that it has closed, in this step",
     kNothing, rank_segfault_hook},
    {"illegal-memory-access", {"rank", "step"}, illegal_memory_access,
     "Puts a token from beyond the vocabulary into a sample that this rank reads in this step",
     kNeedsSettings, nullptr, kXid},
    {"time-limit", {"allocation_ms"}, time_limit,
     "Shortens the job's allocation",
     {{kMetrics, kVirtualGpus}, Capabilities{}}, nullptr,
     {.modelled = "The clock against which the time limit ran."}},
    {"node-lost", {"node", "step"}, node_lost,
     "Cuts that node off and ends all its processes after this step",
     kNothing},
    {"rank-hang", {"rank", "step", "how"}, rank_hang,
     "Has that rank deadlock, or be stopped, in this step",
     kNothing, rank_hang_hook},
    {"cpu-straggler", {"rank", "run_percent"}, cpu_straggler,
     "Starts a limiter that lets that rank run for this share of the time",
     {{kMetrics, kVirtualGpus}}},
    {"dataloader-worker-killed", {"rank", "step"}, dataloader_worker_killed,
     "Has the DataLoader's worker crash on a sample that this rank needs in this step",
     kNeedsPyTorch},
    {"gc-pauses", {"rank"}, gc_pauses,
     "Has one rank in each step run full garbage collections, beginning with this rank",
     kNeedsPyTorch},

    {"collective-order-mismatch", {"rank", "step"}, collective_order_mismatch,
     "Has that rank call a broadcast of its own before this step's all-reduce",
     {{kHooks, kVirtualGpus}}, collective_order_mismatch_hook},
    {"collective-size-mismatch", {"node", "layers"}, collective_size_mismatch,
     "Gives that node's copy of the settings another number of layers",
     {{kSettings, kVirtualGpus}}},
    {"stale-width", {"node", "width"}, stale_width,
     "Gives that node's copy of the settings another width of the model",
     {{kSettings, kVirtualGpus}}},
    {"uneven-shards", {"step", "short_ranks"}, uneven_shards,
     "Ends the epoch in this step, with no batch for this many of the last ranks",
     kNeedsSettings},
    {"timeout-too-short", {"step", "duration_ms"}, timeout_too_short,
     "Has rank 0 evaluate alone for this long after this step",
     kNeedsHooks, timeout_too_short_hook},
    {"unused-parameters", {"step", "how"}, unused_parameters,
     "Leaves parameters out of this step's loss: one for short-batches, or a skipped-block",
     kNeedsPyTorch},
    {"pipeline-deadlock", {"rank", "step", "how"}, pipeline_deadlock,
     "Has that stage leave the schedule in this step, by an early-backward or a dropped-batch",
     kNeedsPyTorch},

    {"disk-full", {"free_kib"}, disk_full,
     "Fills the master's checkpoint volume with old runs, but for this much",
     kNothing},
    {"corrupt-checkpoint", {"earlier_steps", "how"}, corrupt_checkpoint,
     "Leaves two checkpoints of a real earlier run, the newer one cut-off or garbled",
     kNeedsSettings},
    {"missing-data", {"node", "shard"}, missing_data,
     "Deletes shard 0 to 7 on that node, or with all the whole dataset",
     kNothing},
    {"storage-stall", {"node", "shard"}, storage_stall,
     "Makes that node's reads of shard 0 to 7 block for ever",
     kNothing, nullptr,
     {.modelled = "The hung file server, by a named pipe. A real one leaves the process in state "
                  "D, not S."}},
    {"small-files", {"storage_open_ms"}, small_files,
     "Writes the dataset as one file a sample, on storage that is slow to open one",
     kNeedsSettings},
    {"remote-download", {"hourly_limit", "retries"}, remote_download,
     "Has every rank download the base model, from a hub on the first node that allows this many",
     kNeedsPyTorch, nullptr,
     {.modelled = "The hub, by a small server on one of the nodes. Its limit is scaled down with "
                  "the job."}},

    {"learning-rate-too-high", {"learning_rate"}, learning_rate_too_high,
     "Raises the learning rate",
     kNeedsSettings},
    {"fp16-overflow", {"residual_scale"}, fp16_overflow,
     "Sets fp16, on a model with a large residual stream",
     kNeedsSettings},
    {"bad-sample", {"rank", "step"}, bad_sample,
     "Masks every label of a sample that this rank reads in this step",
     kNeedsSettings},
    {"replica-drift", {"how"}, replica_drift,
     "Lets DDP's replicas differ: by a model called unwrapped, by no-sync, or by an own-seed",
     kNeedsPyTorch},

    {"noisy-gradients", {"micro_batch"}, noisy_gradients,
     "Sets the micro batch, with no accumulation",
     kNeedsSettings},
    {"activation-memory", {"sequence_length"}, activation_memory,
     "Lengthens the sequences",
     kNeedsSettings},
    {"batch-too-small", {"micro_batch"}, batch_too_small,
     "Lowers the micro batch",
     kNeedsSettings},
    {"fp32-too-slow", {}, fp32_too_slow,
     "Turns mixed precision off",
     kNeedsSettings},
    {"model-too-large", {"layers", "width"}, model_too_large,
     "Grows the model",
     kNeedsSettings},

    {"ecc-error", {"rank", "after_collectives"}, ecc_error,
     "Has that rank's GPU fail with an uncorrectable error, after this many collectives",
     kNeedsVirtual, nullptr, kXid},
    {"gpu-off-bus", {"rank", "after_collectives"}, gpu_off_bus,
     "Has that rank's GPU disappear, after this many collectives",
     kNeedsVirtual, nullptr, kXid},
    {"thermal-throttle", {"rank", "clock_percent"}, thermal_throttle,
     "Runs that rank's GPU at this share of its clock",
     kNeedsVirtual, nullptr,
     {.modelled = "The GPU's temperature and clock. Its work was really held back to match."}},
    {"silent-corruption", {"rank", "after_collectives"}, silent_corruption,
     "Has that rank's GPU set a wrong bit in every matrix product, after this many collectives",
     kNeedsVirtual},
  };
  return faults;
}

const std::vector<Repair>& all_repairs() {
  static const std::vector<Repair> repairs = {
    {"clean-data", {}, clean_data,
     "Rewrites the dataset without its bad samples"},
    {"drop-checkpoint", {}, drop_checkpoint,
     "Removes the newest checkpoint, so that the job resumes from the one before"},
    {"edit-script", {"edit"}, edit_script,
     "Changes the PyTorch job's code: broadcast-weights, collect-together, download-once, "
     "empty-cache or static-graph"},
    {"end-strays", {"node"}, end_strays,
     "Ends the processes that are no part of the job"},
    {"exclude-node", {"node"}, exclude_node,
     "Puts a healthy spare in that node's place, under its name and address"},
    {"free-disk", {"node"}, free_disk,
     "Deletes old runs from the checkpoint volume"},
    {"grow-shm", {"node"}, grow_shm,
     "Gives /dev/shm half of the node's memory"},
    {"larger-gpus", {}, larger_gpus,
     "Moves the job to GPUs with at least twice the memory"},
    {"open-ports", {"node", "first", "last"}, open_ports,
     "Accepts those ports, in and out, ahead of a fault's rules"},
    {"raise-file-limit", {"node", "limit"}, raise_file_limit,
     "Sets the limit on open files"},
    {"redeploy", {"node"}, redeploy,
     "Installs the job's NCCL, settings and launch script again"},
    {"repair-link", {"node"}, repair_link,
     "Moves the node to a healthy cable and switch port, with no shaping"},
    {"resize", {"ranks"}, resize,
     "Runs the job on this many ranks"},
    {"restage-data", {"node"}, restage_data,
     "Copies the whole dataset to local storage again"},
    {"restore-environment", {"node"}, restore_environment,
     "Sets the job's variables afresh, and drops any others"},
    {"roll-back", {}, roll_back,
     "Reverts the change to the training code that a fault made"},
    {"set-mtu", {"node", "mtu"}, set_mtu,
     "Sets the MTU of the node's own interface"},
    {"set-variable", {"node", "name", "value"}, set_variable,
     "Exports MASTER_ADDR, MASTER_PORT, OMP_NUM_THREADS, or NCCL_ DEBUG, IB_DISABLE, NET, "
     "P2P_DISABLE, SHM_DISABLE or SOCKET_IFNAME"},
    {"upgrade-driver", {"node"}, upgrade_driver,
     "Installs the current GPU driver"},
  };
  return repairs;
}
// clang-format on

}  // namespace faults

Hook make_hook(const HookRequest& request) {
  return find_named("hook", request.name, faults::all_faults(), &faults::Fault::name)
      .make_hook(request);
}

}  // namespace rankdrill
