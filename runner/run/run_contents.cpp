#include "runner/run/run_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "base/random.h"
#include "base/spelling.h"
#include "runner/launcher/diagnostics.h"

namespace rankdrill {
namespace {

// A drill's further runs, and verify's, are folders within the first.
constexpr const char* kInnerRun = R"((?:reruns/\d+|second|\d+))";

std::int64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::string diagnostic_names() {
  return fmt::to_string(fmt::join(names_of(all_diagnostics(), &Diagnostic::name), "|"));
}

bool is_own_folder(const std::string& path) {
  static const RE2 pattern(fmt::format(
      R"(\.|(?:{0}/)*(?:{0}|reruns|commands|dumps|profiles|nsight|(?:logs|arrivals|evidence)(?:/node\d+)?))",
      kInnerRun));
  return RE2::FullMatch(path, pattern);
}

// Those that are complete before run.json is written. `run` becomes the folder of that run.json.
bool is_job_output(const std::string& path, std::string& run) {
  static const RE2 pattern(fmt::format(
      R"(((?:{}/)*)(?:settings\.txt|metrics\.jsonl|trace\.json|)"
      R"(dumps/nccl_trace_rank_\d+|profiles/rank-\d+\.(?:json|txt)|)"
      R"(logs/node\d+/(?:rank-\d+|command|torchrun|launcher|kernel)\.log|)"
      R"(arrivals/node\d+/(?:rank-\d+|command|torchrun)\.txt|evidence/node\d+/(?:{})\.txt))",
      kInnerRun, diagnostic_names()));
  return RE2::FullMatch(path, pattern, &run);
}

// Those that may be written at any time until the drill ends.
bool is_drill_record(const std::string& path) {
  static const RE2 pattern(fmt::format(R"((?:{}/)*(?:run\.json|answer\.json|commands/\d+-\d+\.txt|)"
                                       R"(nsight/node\d+\.(?:nsys-rep|txt))(?:\.partial-\d+)?)",
                                       kInnerRun));
  return RE2::FullMatch(path, pattern);
}

}  // namespace

RunContents::RunContents(fs::path folder) : folder_(std::move(folder)) {
  add(folder_);
  std::error_code error;
  if (fs::is_symlink(folder_, error)) return;
  for (fs::recursive_directory_iterator each(folder_, error), end; !error && each != end;
       each.increment(error))
    add(each->path());
  if (error) is_complete_ = false;
}

void RunContents::add(const fs::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) is_complete_ = false;
  const fs::file_type type = S_ISDIR(status.st_mode)   ? fs::file_type::directory
                             : S_ISREG(status.st_mode) ? fs::file_type::regular
                                                       : fs::file_type::unknown;
  entries_[path.lexically_relative(folder_)] = {type, status.st_size, 512 * status.st_blocks,
                                                nanoseconds_of(status.st_mtim)};
}

std::uintmax_t RunContents::bytes_on_disk() const {
  std::uintmax_t bytes = 0;
  for (const auto& [path, entry] : entries_) bytes += entry.bytes_on_disk;
  return bytes;
}

// A folder's own time is left out, since a pager's or an editor's passing file changes it.
std::string RunContents::fingerprint() const {
  std::string listing;
  for (const auto& [path, entry] : entries_) {
    listing += entry.type == fs::file_type::directory
                   ? fmt::format("{}/\n", path)
                   : fmt::format("{} {} {}\n", path, entry.size, entry.written_ns);
  }
  return fmt::format("{:016x}", Random(0, listing).next());
}

bool RunContents::looks_untouched() const {
  return is_complete_ && std::ranges::all_of(entries_, [&](const auto& each) {
           const auto& [path, entry] = each;
           if (entry.type == fs::file_type::directory) return is_own_folder(path);
           if (entry.type != fs::file_type::regular) return false;
           std::string run;
           if (!is_job_output(path, run)) return is_drill_record(path);
           const auto summary = entries_.find(run + "run.json");
           return summary == entries_.end() || entry.written_ns <= summary->second.written_ns;
         });
}

bool RunContents::is_newer_than(const fs::path& other) const {
  struct stat status {};
  if (lstat(other.c_str(), &status) != 0) return true;
  return std::ranges::any_of(entries_, [&](const auto& each) {
    return each.second.type == fs::file_type::regular &&
           each.second.written_ns > nanoseconds_of(status.st_ctim);
  });
}

bool RunContents::remove() const {
  std::error_code error;
  fs::remove(folder_ / "run.json", error);  // First, because a folder that has it is complete.
  for (const auto& [path, entry] : std::views::reverse(entries_))
    fs::remove(path == "." ? folder_ : folder_ / path, error);
  return !fs::exists(folder_, error);
}

}  // namespace rankdrill
