#include "runner/cluster/sandbox/node_root.h"

#include <fmt/format.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "runner/cluster/scheduler/slurm_paths.h"
#include "runner/files/folders.h"
#include "runner/node/fabric.h"
#include "runner/node/rank_tools.h"
#include "sim/hardware/fabric/fabric.h"
#include "sim/node_paths.h"

namespace rankdrill {
namespace {

// Names resolve from the hosts file alone: there is no name server to ask.
constexpr const char* kNameSources = "hosts: files\npasswd: files\ngroup: files\n";

// Where the switch keeps the shared volume. It needs a folder that every host has, and in which
// nobody keeps a file that a node could need.
constexpr const char* kSharedVolume = "/dev/pts";

void mount_new(const char* type, const fs::path& target, unsigned long flags = 0,
               const std::string& options = "") {
  fs::create_directories(target);
  const std::string what = "cannot mount " + target.string();
  checked(mount(type, target.c_str(), type, MS_NOSUID | MS_NODEV | flags, options.c_str()), what);
}

void mount_volume(const fs::path& target, std::optional<int> kib = {}) {
  mount_new("tmpfs", target, 0, kib ? fmt::format("size={}k", *kib) : "");
}

void bind_mount(const fs::path& source, const fs::path& target) {
  fs::create_directories(fs::is_directory(source) ? target : target.parent_path());
  if (!fs::exists(target)) create_file(target);
  checked(mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr),
          "cannot mount " + target.string());
}

void bind_read_only(const fs::path& source, const fs::path& target) {
  const std::string what = "cannot mount " + target.string();
  bind_mount(source, target);
  // A user namespace may add a restriction only if it repeats those that the host set.
  struct statvfs status {};
  checked(statvfs(target.c_str(), &status), what);
  const unsigned long kept = status.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  checked(mount(nullptr, target.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, nullptr),
          what);
}

void mount_own_volumes(const Node& node, const std::string& root) {
  mount_new("proc", "/proc", MS_NOEXEC);
  mount_new("sysfs", "/sys", MS_NOEXEC | MS_RDONLY);
  hide_fabrics("/sys/class");
  mount_volume("/dev/shm", node.shm_kib);
  mount_volume(root + node_path::kData);
  mount_volume(root + node_path::kCheckpoints,
               node.free_checkpoint_kib ? std::optional(Node::kSmallVolumeKib) : std::nullopt);
}

// sysfs takes no new entry, so two of its folders are covered with the node's own. The kernel's
// other classes are reached through a second mount of it.
void show_own_sysfs(const fs::path& own) {
  const fs::path kernels = "/run/sysfs";
  bind_mount("/sys", kernels);
  for (const char* folder : {"class", "module"}) fs::create_directories(own / folder);
  for (const auto& entry : fs::directory_iterator(kernels / "class")) {
    const std::string name = entry.path().filename();
    if (!is_fabric_device(name) && name != "pci_bus")
      fs::create_directory_symlink(entry, own / "class" / name);
  }
  bind_read_only(own / "class", "/sys/class");
  if (fs::exists("/sys/module")) bind_read_only(own / "module", "/sys/module");
}

void mount_terminals(const fs::path& devices) {
  const fs::path folder = devices / "pts";
  fs::create_directory(folder);
  checked(mount("devpts", folder.c_str(), "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=666"),
          "cannot mount /dev/pts");
  fs::create_symlink("pts/ptmx", devices / "ptmx");
}

// Only what is known to lead nowhere is kept. An adapter of any kind would take traffic off the
// node past its one cable, and so past every fault.
void replace_devices() {
  constexpr std::array<std::string_view, 12> kKept = {"null",    "zero", "full",   "random",
                                                      "urandom", "tty",  "fuse",   "hugepages",
                                                      "dri",     "kfd",  "gdrdrv", "mqueue"};
  const fs::path own = "/run/dev";
  mount_volume(own);
  for (const auto& entry : fs::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    if (entry.exists() && (std::ranges::count(kKept, name) > 0 || is_gpu_device(name)))
      bind_mount(entry.path(), own / name);
  }
  mount_terminals(own);
  for (const auto& [name, target] : {std::pair{"fd", "/proc/self/fd"},
                                     {"stdin", "fd/0"},
                                     {"stdout", "fd/1"},
                                     {"stderr", "fd/2"}})
    fs::create_symlink(target, own / name);
  checked(mount(own.c_str(), "/dev", nullptr, MS_MOVE, nullptr), "cannot mount /dev");
  fs::remove(own);
}

void add_system_shares(std::vector<HostFile>& shares) {
  shares.push_back({libexec_folder(), node_path::kPrograms});
  for (const char* path :
       {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/iproute2",
        "/etc/infiniband-diags/error_thresholds", "/etc/ld.so.cache", "/etc/protocols", "/dev/null",
        "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty"}) {
    if (fs::exists(path)) shares.push_back({path, path});
  }
}

void write_etc(const World& world, const Node& own) {
  fs::create_directories("/etc");
  write_file("/etc/hosts", world.hosts_file(own));
  write_file("/etc/nsswitch.conf", kNameSources);
  write_file("/etc/passwd", "root:x:0:0::/workspace:/bin/sh\n");
  write_file("/etc/group", "root:x:0:\n");
}

}  // namespace

Strings shared_folders(const World& world) {
  Strings folders;
  if (world.job_offers(Capability::kPyTorch) || world.has_slurm())
    folders.emplace_back(kSharedFolder);
  if (world.has_fabric()) folders.emplace_back(node_path::kFabric);
  if (world.has_slurm())
    folders.insert(folders.end(), slurm_path::kOnEveryNode.begin(), slurm_path::kOnEveryNode.end());
  return folders;
}

void mount_shared_volume(const World& world) {
  mount_volume(kSharedVolume);
  for (const std::string& folder : shared_folders(world))
    fs::create_directories(kSharedVolume + folder);
}

void hide_fabrics(const fs::path& classes) {
  for (const auto& entry : fs::directory_iterator(classes)) {
    if (is_fabric_device(entry.path().filename().string())) mount_new("tmpfs", entry, MS_RDONLY);
  }
}

void enter_node_root(const World& world, const Node& node, std::vector<HostFile> shares) {
  add_system_shares(shares);
  const fs::path scenarios = scenario_folder();
  for (HostFile& share : shares) {
    if (!share.host.empty()) share.host = fs::canonical(share.host);
  }

  // Any folder serves as the place for the new root; after the pivot it is uncovered again.
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "cannot make mounts private");
  mount_new("tmpfs", "/tmp");
  fs::create_directory("/tmp/host");
  checked(syscall(SYS_pivot_root, "/tmp", "/tmp/host"), "pivot_root");
  fs::current_path("/");

  for (const HostFile& share : shares) {
    if (!share.host.empty()) bind_read_only("/host" + share.host.string(), share.node);
  }
  for (const HostFile& share : shares) {
    if (share.host.empty()) mount_volume(share.node);
  }
  if (fs::exists(scenarios)) mount_new("tmpfs", scenarios, MS_RDONLY);  // Installed under /usr.
  mount_own_volumes(node, "");
  for (const std::string& folder : shared_folders(world))
    bind_mount(std::string("/host") + kSharedVolume + folder, folder);
  if (world.has_fabric() && node.name != kLoginNode)
    show_own_sysfs(vgpu::sysfs_folder_of(node.index));
  if (world.has_slurm()) mount_terminals("/dev");  // For srun --pty.
  fs::create_directory("/tmp");
  fs::create_directory_symlink("/proc/self/fd", "/dev/fd");
  checked(umount2("/host", MNT_DETACH), "cannot unmount the host's files");
  fs::remove("/host");
  for (const HostFile& share : shares) {
    if (!fs::exists(share.node)) {
      throw CannotRun(
          fmt::format("a node's own folders would hide {}; move it, or use --cluster loopback",
                      share.node.string()));
    }
  }

  write_etc(world, node);
}

void overlay_host_root(const World& world, const Node& node, const fs::path& secrets) {
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "cannot make mounts private");
  if (!secrets.empty()) mount_volume(secrets);
  mount_volume("/run");  // This also hides the sockets of the host's name services.
  const std::string root = kOverlaidRoot;
  if (world.has_fabric())
    bind_mount(std::string(kSharedVolume) + node_path::kFabric, root + node_path::kFabric);
  replace_devices();
  mount_own_volumes(node, root);
  if (world.has_fabric()) show_own_sysfs(root + vgpu::sysfs_folder_of(node.index));
  for (const auto& [file, text] :
       {std::pair<std::string, std::string>{"/etc/hosts", world.hosts_file(node)},
        {"/etc/nsswitch.conf", kNameSources}}) {
    const fs::path own = kOverlaidRoot + file;
    fs::create_directories(own.parent_path());
    write_file(own, text);
    bind_mount(own, file);
  }
}

}  // namespace rankdrill
