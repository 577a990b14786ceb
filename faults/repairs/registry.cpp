// Every repair that a scenario can name. Each function is in the file of the same name.
#include "faults/mechanism.h"

namespace rankdrill::faults {

Repair::Apply clean_data, drop_checkpoint, edit_script, end_strays, exclude_node, free_disk,
    grow_shm, larger_gpus, open_ports, raise_file_limit, redeploy, repair_link, resize,
    restage_data, restore_environment, roll_back, set_mtu, set_variable, upgrade_driver;
Repair::Apply detach_from_terminal, set_partition, stop_cancelling;
Repair::Apply install_fabric_manager, install_verbs, load_peermem, raise_memlock, reboot_node,
    replace_cable, reset_gpus, reset_port, set_power_limit, start_fabric_manager,
    start_subnet_manager, stop_other_traffic, unset_variable, use_one_leaf;

// clang-format off
const std::vector<Repair>& all_repairs() {
  static const std::vector<Repair> repairs = {
    {"clean-data", {}, clean_data,
     "Rewrites the dataset without its bad samples"},
    {"detach-from-terminal", {}, detach_from_terminal,
     "Starts the job where no terminal's hangup reaches it"},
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
    {"install-fabric-manager", {"node"}, install_fabric_manager,
     "Installs and starts the nvidia-fabricmanager that matches the driver"},
    {"install-verbs", {}, install_verbs,
     "Adds libibverbs to the job's image"},
    {"larger-gpus", {}, larger_gpus,
     "Moves the job to GPUs with at least twice the memory"},
    {"load-peermem", {"node"}, load_peermem,
     "Loads the module nvidia_peermem"},
    {"open-ports", {"node", "first", "last"}, open_ports,
     "Accepts those ports, in and out, ahead of a fault's rules"},
    {"raise-file-limit", {"node", "limit"}, raise_file_limit,
     "Sets the limit on open files"},
    {"raise-memlock", {"node"}, raise_memlock,
     "Lifts the limit on locked memory"},
    {"reboot-node", {"node"}, reboot_node,
     "Loads the installed driver, resets the GPUs and their power limits, and retrains the links"},
    {"redeploy", {"node"}, redeploy,
     "Installs the job's NCCL, settings and launch script again"},
    {"repair-link", {"node"}, repair_link,
     "Moves the node to a healthy cable and switch port, with no shaping"},
    {"replace-cable", {"node"}, replace_cable,
     "Gives the node's adapters new cables, to other ports of the switch"},
    {"reset-gpus", {"node"}, reset_gpus,
     "Resets the GPUs, which restarts their firmware and remaps a bad row of memory"},
    {"reset-port", {"node"}, reset_port,
     "Enables the adapters' ports, and has their links train again"},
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
    {"set-partition", {"partition"}, set_partition,
     "Submits the job to that partition of Slurm's"},
    {"set-power-limit", {"node", "watts"}, set_power_limit,
     "Sets the power limit of the node's GPUs"},
    {"set-variable", {"node", "name", "value"}, set_variable,
     "Exports MASTER_ADDR, MASTER_PORT, OMP_NUM_THREADS, or NCCL_ DEBUG, IB_DISABLE, "
     "IB_GID_INDEX, IB_HCA, IB_TIMEOUT, NET, NET_GDR_LEVEL, P2P_DISABLE, SHM_DISABLE or "
     "SOCKET_IFNAME, among others"},
    {"start-fabric-manager", {"node"}, start_fabric_manager,
     "Starts the nvidia-fabricmanager that is installed"},
    {"start-subnet-manager", {}, start_subnet_manager,
     "Starts the InfiniBand subnet manager"},
    {"stop-cancelling", {}, stop_cancelling,
     "Has whoever runs scancel leave the job alone"},
    {"stop-other-traffic", {}, stop_other_traffic,
     "Clears other users' traffic from the switches' uplinks"},
    {"unset-variable", {"node", "name"}, unset_variable,
     "Unsets a variable that starts with NCCL_"},
    {"upgrade-driver", {"node"}, upgrade_driver,
     "Installs the current GPU driver"},
    {"use-one-leaf", {}, use_one_leaf,
     "Moves the job to nodes that share a leaf switch"},
  };
  return repairs;
}
// clang-format on

}  // namespace rankdrill::faults
