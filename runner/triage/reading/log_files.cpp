#include "runner/triage/reading/log_files.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "runner/files/run_paths.h"
#include "runner/triage/reading/long_lines.h"
#include "runner/triage/reading/unpacking.h"
#include "runner/triage/reading/utf16.h"
#include "runner/triage/reading/wrapping.h"

namespace rankdrill::triage {
namespace {

constexpr std::size_t kLongestLine = 1U << 20U;
constexpr const char* kHoldsAnAnswer = "it holds a drill's answer";

bool is_answer(const fs::path& file) {
  const auto is_named_so = [](const fs::path& path) {
    return path.filename() == "answer.json" || path.filename() == "answer.toml";
  };
  std::error_code unreadable;
  return is_named_so(file) || is_named_so(fs::canonical(file, unreadable));
}

class LogFinder {
 public:
  explicit LogFinder(std::vector<Unread>& unread) : unread_(unread) {}

  void add_file(const fs::path& file) {
    if (is_new(file)) files.push_back(file);
  }

  void add_folder(const fs::path& folder) {
    if (!is_new(folder)) return;
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator each(folder, error), end; !error && each != end;
         each.increment(error)) {
      entries.insert(each->path());
    }
    if (error) unread_.push_back({folder, error.message()});
    const RunPaths run{folder};
    if (entries.contains(run.summary())) {
      for (const char* name : {"reruns", "second", "commands"}) {
        if (entries.erase(folder / name) > 0)
          unread_.push_back({folder / name, "it is not this run's own; name it to have it read"});
      }
      // These are not logs, and a job that failed before its first step has no metrics.
      entries.erase(run.trace());
      for (const fs::path& each : {run.dumps(), run.profiles(), run.nsight()}) entries.erase(each);
      entries.erase(run.answer());
      entries.erase(run.arrivals());
      if (fs::is_empty(run.metrics(), error)) entries.erase(run.metrics());
    }
    for (const fs::path& entry : entries) {
      if (is_answer(entry)) {
        unread_.push_back({entry, kHoldsAnAnswer});
      } else if (entry.filename().string().starts_with('.')) {
        unread_.push_back({entry, "it is hidden; name it to have it read"});
      } else if (fs::is_directory(entry, error)) {
        add_folder(entry);
      } else if (fs::is_other(entry, error)) {  // A pipe with no writer would never end.
        unread_.push_back({entry, "it is not a plain file"});
      } else {
        add_file(entry);
      }
    }
  }

  std::vector<fs::path> files;

 private:
  bool is_new(const fs::path& path) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    return seen_.insert(absent ? path : real).second;
  }

  std::vector<Unread>& unread_;
  std::set<fs::path> seen_;
};

// Why a block may have been read in the wrong encoding. This only explains, so that a log that came
// out as nonsense is not taken for a healthy one. It never changes how the block is decoded.
std::optional<std::string_view> encoding_problem(std::string_view block, bool is_utf16) {
  static const RE2 ascii(R"([ -~]{48})", RE2::Latin1);
  static const RE2 ascii_as_utf16(R"(^\x00?(?:[\t\n\r -~]\x00){8})", RE2::Latin1);
  if (is_utf16 && RE2::PartialMatch(block, ascii))
    return "it starts as UTF-16 and goes on in another encoding; save all of it as UTF-8";
  if (!is_utf16 && RE2::PartialMatch(block, ascii_as_utf16))
    return "it looks like UTF-16 without a byte-order mark; save it as UTF-8";
  return std::nullopt;
}

// Packed or compiled data has control bytes all through it. A log has NULs where a crash left a
// hole, and those of terminals.
bool is_binary(std::string_view start) {
  start = start.substr(0, 8192);
  const auto odd = std::ranges::count_if(start, [](unsigned char byte) {
    return (byte > 0 && byte < '\a') || (byte > '\r' && byte < ' ' && byte != '\033');
  });
  return odd > 4 && odd * 25 > std::ssize(start) - std::ranges::count(start, '\0');
}

// Names the format of a file that starts with these bytes, if it is one that is not unpacked.
std::optional<std::string_view> archive_kind(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kMagic = {
      {{kGzipMagic, "a gzip"},
       {"PK\x03\x04", "a zip"},
       {"\xfd"
        "7zXZ",
        "an xz"},
       {"\x28\xb5\x2f\xfd", "a zstd"},
       {"BZh91AY&SY", "a bzip2"}}};
  for (const auto& [magic, kind] : kMagic) {
    if (start.starts_with(magic)) return kind;
  }
  const bool is_tar = start.size() >= 512 && start.substr(257, 5) == "ustar" &&
                      start.substr(0, 100).ends_with('\0');
  return is_tar ? std::optional<std::string_view>("a tar") : std::nullopt;
}

// Carriage returns end the lines of a file that starts with no newline and no progress bar.
class LineEnds {
 public:
  explicit LineEnds(std::string_view start)
      : are_returns_(start.find('\n') == std::string_view::npos &&
                     start.find("%|") == std::string_view::npos &&
                     std::ranges::count(start, '\r') > 1) {}

  std::string_view as_newlines(std::string_view block) {
    if (!are_returns_) return block;
    std::ranges::replace(text_ = block, '\r', '\n');
    return text_;
  }

 private:
  bool are_returns_;
  std::string text_;
};

class LineSplitter {
 public:
  explicit LineSplitter(const std::function<void(const FileLine&)>& take) : take_(take) {}

  void add(std::string_view text) {
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; ++number_) {
      if (partial_.empty()) {
        take_({text.substr(0, end), number_, number_});
      } else {
        hold(text.substr(0, end));
        finish();
      }
      text.remove_prefix(end + 1);
    }
    hold(text);
  }

  void finish() {
    if (!partial_.empty()) take_({partial_, number_, number_});
    partial_.clear();
  }

 private:
  void hold(std::string_view text) {
    partial_ += text;
    if (partial_.size() > kLongestLine) std::erase(partial_, '\0');  // A crash leaves such holes.
    while (partial_.size() > kLongestLine) {
      // The rest is then long enough to be known for a part of a long line.
      const LineCut cut = cut_within(partial_, kLongestLine / 2);
      take_({std::string_view(partial_).substr(0, cut.end), number_, number_});
      partial_.erase(0, cut.next);
    }
  }

  const std::function<void(const FileLine&)>& take_;
  std::string partial_;
  std::size_t number_ = 1;
};

}  // namespace

std::vector<fs::path> find_logs(const std::vector<fs::path>& paths, std::vector<Unread>& unread) {
  LogFinder finder(unread);
  for (const fs::path& path : paths) {
    std::error_code absent;
    if (is_answer(path)) {
      unread.push_back({path, kHoldsAnAnswer});
    } else if (path != "-" && fs::is_directory(path, absent)) {
      finder.add_folder(path);
    } else {
      finder.add_file(path);
    }
  }
  return std::move(finder.files);
}

std::optional<std::string> read_lines(const fs::path& file,
                                      const std::function<void(const FileLine&)>& take) {
  Unpacker source(file);
  std::string_view bytes = source.next_block();
  if (bytes.empty()) return source.failure().value_or(Unread::kEmpty);
  std::optional<Utf16Decoder> utf16;
  if (has_utf16_mark(bytes) && !utf16.emplace().is_available())
    return "it is UTF-16, for which this machine has no converter";
  std::optional<std::string_view> problem;
  const auto decoded = [&](std::string_view raw) {
    if (!problem) problem = encoding_problem(raw, utf16.has_value());
    return utf16 ? utf16->decode(raw) : raw;
  };
  bytes = decoded(bytes);
  if (const auto kind = archive_kind(bytes))
    return fmt::format("it is {} archive; unpack it first", *kind);
  if (is_binary(bytes)) return "it is not text";

  LineEnds ends(bytes);
  bytes = ends.as_newlines(bytes);
  std::optional<Unwrapper> unwrapper;
  if (std::optional<Wrapping> wrapping = wrapping_of(bytes))
    unwrapper.emplace(std::move(*wrapping), take);
  const std::function<void(const FileLine&)> unwrap = [&](const FileLine& line) {
    unwrapper->add(line);
  };
  LineSplitter lines(unwrapper ? unwrap : take);
  const auto add = [&](std::string_view text) {
    if (!problem && (is_binary(text) || text.find(kGzipMagic) != std::string::npos))
      problem = "a part of it is packed or is not text, and only the rest was read";
    lines.add(text);
  };
  add(bytes);
  while (!(bytes = source.next_block()).empty()) add(ends.as_newlines(decoded(bytes)));
  lines.finish();
  if (unwrapper) unwrapper->finish();
  if (source.failure() || !problem) return source.failure();
  return std::string(*problem);
}

}  // namespace rankdrill::triage
