#include "runner/triage/reading/origins.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

namespace rankdrill::triage {
namespace {

constexpr std::size_t kMostLinks = 100'000;

bool may_name_a_node(const std::string& name) {
  static const RE2 of_something_else(
      "(?i)^(job|run|exp|slurm|attempt|trial|try|version|seed|test|check|ckpt|out|err|std|log|"
      "train|task|part|proc|worker|dmesg|nccl|v\\d)|rank");
  return !name.empty() && is_like_a_host(name) && !RE2::PartialMatch(name, of_something_else);
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

bool is_a_launchers(const ParsedLine& line) {
  return std::ranges::any_of(
      std::array{"local_rank: ", "distributed/run.py", "distributed.run:", "distributed/elastic",
                 "distributed.elastic", "[launch.py:"},
      [&](std::string_view word) { return line.message.find(word) != std::string_view::npos; });
}

}  // namespace

LineOrigin origin_of_file(const fs::path& file) {
  static const RE2 in_run_folder(
      R"((?:^|/)(?:evidence/([^/]+)/\w[\w-]*\.txt|logs/([^/]+)/(?:rank-\d+|launcher|kernel|command|torchrun)\.log)(?:\.gz)?$)");
  static const RE2 named_for_node(R"((?:^|[/_.-])((?:node|host)-?\d+)(?:[_.-][^/]*)?(?:/[^/]*)?$)");
  static const RE2 named_for_rank(R"((?i)(?:^|[/_.-])rank[_.-]?(\d{1,6})(?:\D[^/]*)?$)");
  LineOrigin origin;
  std::string of_logs;
  if (RE2::PartialMatch(file.native(), in_run_folder, &origin.node, &of_logs)) {
    origin.node += of_logs;
  } else {
    RE2::PartialMatch(file.native(), named_for_node, &origin.node);
  }
  const bool is_local = file.native().find("local_rank") != std::string::npos;
  if (int rank = 0; !is_local && RE2::PartialMatch(file.native(), named_for_rank, &rank))
    origin.rank = rank;
  return origin;
}

std::vector<LineOrigin> origins_of_files(const std::vector<fs::path>& files) {
  std::vector<LineOrigin> origins(files.size());
  std::ranges::transform(files, origins.begin(), origin_of_file);
  for (const bool by_folder : {true, false}) {
    const auto name_in = [&](const fs::path& file) {
      return (by_folder ? file.parent_path().filename() : file.stem()).string();
    };
    std::map<std::string, std::set<std::string>> families;
    for (const fs::path& file : files) {
      if (const std::string name = name_in(file); may_name_a_node(name))
        families[without_digits(name)].insert(name);
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
      const std::string name = name_in(files[i]);
      const std::set<std::string>& family = families[without_digits(name)];
      if (origins[i].node.empty() && family.size() > 1 && family.contains(name))
        origins[i].node = short_host(name);
    }
  }
  return origins;
}

void OriginResolver::note(const ParsedLine& line) {
  if (!line.task) return;
  are_launchers_ = are_launchers_ || (line.rank && line.rank != line.task) || is_a_launchers(line);
  if (line.node.empty() || tasks_.size() >= kMostLinks) return;
  LineOrigin& known = tasks_[*line.task];
  if (known.node != line.node) known = {std::string(line.node), line.task};
  if (!known.pid) known.pid = line.pid;
  are_launchers_ = are_launchers_ || (line.pid && line.pid != known.pid);
}

void OriginResolver::link(const LineOrigin& origin, int among) {
  if (!origin.rank || by_process_.size() + by_rank_.size() >= kMostLinks) return;
  const auto offer = [&](KnownOrigin& known) {
    if (among > known.among) known = {origin, among};
  };
  if (origin.pid) offer(by_process_[{origin.node, *origin.pid}]);
  if (!origin.node.empty()) offer(by_rank_[*origin.rank]);
}

void OriginResolver::finish() {
  if (are_launchers_) return;
  for (const auto& [task, origin] : tasks_) link(origin);
}

void OriginResolver::identify(LineOrigin& origin) const {
  if (origin.task) {
    if (const auto known = tasks_.find(*origin.task); origin.node.empty() && known != tasks_.end())
      origin.node = known->second.node;
    if (!origin.rank && !are_launchers_) origin.rank = origin.task;
    if (origin.rank || !origin.node.empty()) origin.task.reset();
  }
  if (!origin.pid || origin.rank) return;
  for (const std::string& node : {origin.node, std::string()}) {
    const auto known = by_process_.find({node, *origin.pid});
    if (!origin.rank && known != by_process_.end()) origin.rank = known->second.origin.rank;
  }
}

std::string OriginResolver::node_of(int rank) const {
  const auto known = by_rank_.find(rank);
  return known != by_rank_.end() ? known->second.origin.node : "";
}

}  // namespace rankdrill::triage
