#include "runner/import/file_names.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "runner/cluster/run_paths.h"
#include "runner/triage/origins.h"

namespace rankdrill::importing {

fs::path FileNames::next(const fs::path& original, const std::string& node) {
  static const RE2 sort(
      R"((?:^|[^a-z])(stdout|stderr|dmesg|kernel|syslog|messages|journal|launcher|command|slurm|)"
      R"(sacct|squeue|scontrol|nvidia-smi|env|metrics|settings)(?:[^a-z]|$))");
  std::string stem;
  RE2::PartialMatch(lowercase(original.filename().string()), sort, &stem);
  if (const auto rank = triage::origin_of_file(original).rank)
    stem = fmt::format("rank-{}{}{}", *rank, stem.empty() ? "" : "-", stem);
  if (stem.empty()) stem = "output";
  const fs::path folder = RunPaths{}.logs() / node;
  fs::path path = folder / (stem + ".log");
  // With a dash, triage would take kernel-2.log and kernel-3.log to be named for their nodes.
  for (int n = 2; !given_.insert(path).second; ++n)
    path = folder / fmt::format("{}_{}.log", stem, n);
  return path;
}

}  // namespace rankdrill::importing
