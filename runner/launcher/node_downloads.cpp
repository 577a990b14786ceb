#include "runner/launcher/node_downloads.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "runner/node/rank_tools.h"

namespace rankdrill {
namespace {

// The output of the node's pack-files: for each file a line with its size, and then its bytes.
void unpack_files(std::string_view packed, const std::vector<Download>& files) {
  for (const Download& file : files) {
    const std::size_t line_end = packed.find('\n');
    if (line_end == std::string_view::npos) return;
    const auto size = static_cast<std::size_t>(to_integer(packed.substr(0, line_end)).value_or(-1));
    packed.remove_prefix(line_end + 1);
    if (size > packed.size()) return;  // It was cut short.
    if (size == 0) continue;
    fs::create_directories(file.here.parent_path());
    write_file(file.here, packed.substr(0, size));
    packed.remove_prefix(size);
  }
}

}  // namespace

// The files can be larger than the output that a CommandPool keeps.
Task download(const Cluster& cluster, const Node& node, std::vector<Download> files) {
  std::string command = "exec pack-files";
  for (const Download& file : files)
    command += " " + shell_quoted(cluster.host(node).root + file.on_node);
  const auto packed =
      std::make_shared<Descriptor>(checked(memfd_create("files", MFD_CLOEXEC), "memfd"));
  Task task = cluster.task(node, command);
  task.command.descriptors[STDOUT_FILENO] = packed->get();
  task.on_exit = [packed, files = std::move(files)](ExitStatus /*status*/,
                                                    const std::string& /*errors*/) {
    checked(lseek(packed->get(), 0, SEEK_SET), "lseek");
    unpack_files(read_all(packed->get(), "a node's files"), files);
    packed->close();
  };
  return task;
}

std::vector<Download> files_of_ranks(const World& world, const Node& node, const RunPaths& paths) {
  std::vector<Download> files;
  const auto add = [&](const char* folder, const fs::path& here, const std::string& name) {
    files.push_back({fmt::format("{}/{}", folder, name), here / name});
  };
  for (int rank = node.first_rank; rank < node.first_rank + world.layout.gpus_per_node; ++rank) {
    add(kFlightRecorderFolder, paths.dumps(),
        fs::path(kDumpPrefix).filename().string() + std::to_string(rank));
    add(kProfileFolder, paths.profiles(), fmt::format("rank-{}.json", rank));
    add(kProfileFolder, paths.profiles(), fmt::format("rank-{}.txt", rank));
  }
  return files;
}

}  // namespace rankdrill
