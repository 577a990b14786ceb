#include "runner/workload/pytorch/patched_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/errors.h"
#include "runner/workload/pytorch/job_files.h"

namespace rankdrill {
namespace {

struct Hunk {
  std::string file;
  std::string before = "\n", after = "\n";  // So that only whole lines match.
};

std::vector<Hunk> hunks_of(const std::string& diff) {
  std::vector<Hunk> hunks;
  std::string file;
  for (const std::string& line : split_lines(diff)) {
    if (line.starts_with("--- ")) {
      file = line.substr(4);
    } else if (line.starts_with("@@")) {
      hunks.push_back({file});
    } else if (!hunks.empty()) {
      const std::string text = (line.empty() ? "" : line.substr(1)) + "\n";
      if (!line.starts_with('+')) hunks.back().before += text;
      if (!line.starts_with('-')) hunks.back().after += text;
    }
  }
  return hunks;
}

std::string diff_of(const Patch& patch) {
  std::string name = patch.hook.name + ".patch";
  std::ranges::replace(name, '-', '_');
  const TextFiles all = pytorch_job_patches();
  if (!all.contains(name))
    throw CannotRun(fmt::format("the PyTorch job has no form of the fault '{}'", patch.hook.name));
  std::string diff(all.at(name));
  for (const auto& [variable, value] : {std::pair{"${rank}", patch.rank},
                                        {"${step}", patch.hook.step},
                                        {"${amount}", patch.hook.amount},
                                        {"${duration_ms}", patch.hook.duration_ms}})
    boost::replace_all(diff, variable, std::to_string(value));
  return diff;
}

}  // namespace

std::map<std::string, std::string> patched_job(const std::vector<Patch>& patches) {
  std::map<std::string, std::string> files;
  for (const auto& [name, text] : pytorch_job_files()) files.emplace(name, text);
  for (const Patch& patch : patches) {
    for (const Hunk& hunk : hunks_of(diff_of(patch))) {
      std::string& text = files[hunk.file];
      const std::size_t at = text.find(hunk.before);
      if (at == std::string::npos || at != text.rfind(hunk.before)) {
        throw CannotRun(fmt::format("the fault '{}' needs these lines exactly once in {}:{}",
                                    patch.hook.name, hunk.file, hunk.before));
      }
      text.replace(at, hunk.before.size(), hunk.after);
    }
  }
  return files;
}

}  // namespace rankdrill
