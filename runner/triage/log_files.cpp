#include "runner/triage/log_files.h"

#include <fcntl.h>
#include <iconv.h>
#include <re2/re2.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>

#include "runner/cluster/interrupt.h"
#include "runner/cluster/run_paths.h"

namespace rankdrill::triage {
namespace {

constexpr std::size_t kBlockBytes = 1U << 18U;
constexpr std::size_t kLongestLine = 1U << 20U;

bool is_answer(const fs::path& file) {
  const auto is_named_so = [](const fs::path& path) {
    return path.filename() == "answer.json" || path.filename() == "answer.toml";
  };
  std::error_code unreadable;
  return is_named_so(file) || is_named_so(fs::canonical(file, unreadable));
}

class Finder {
 public:
  explicit Finder(std::vector<Unread>& unread) : unread_(unread) {}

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
    if (entries.contains(folder / "run.json")) {
      for (const char* name : {"reruns", "second", "commands", "trace.json"})
        entries.erase(folder / name);
      // A job that failed before its first step has no metrics, and nothing is amiss with the file.
      const fs::path metrics = RunPaths{folder}.metrics();
      if (fs::is_empty(metrics, error)) entries.erase(metrics);
    }
    for (const fs::path& entry : entries) {
      if (entry.filename().string().starts_with('.') || is_answer(entry)) continue;
      if (fs::is_directory(entry, error)) {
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

// Turns UTF-16 into UTF-8, a block at a time.
class Utf16 {
 public:
  Utf16() : converter_(iconv_open("UTF-8", "UTF-16")) {}
  ~Utf16() {
    if (is_open()) iconv_close(converter_);
  }
  Utf16(const Utf16&) = delete;
  Utf16& operator=(const Utf16&) = delete;

  // A slim container may lack the C library's converters.
  bool is_open() const { return reinterpret_cast<std::intptr_t>(converter_) != -1; }

  std::string_view convert(std::string_view block) {
    // Another program can append UTF-8. From there on, dropping NULs is all the decoding there is.
    static const RE2 plain(R"(([ -~]{48}))", RE2::Latin1);
    re2::StringPiece run;
    std::size_t length = has_ended_ ? 0 : block.size();
    if (RE2::PartialMatch(block.substr(0, length), plain, &run))
      length = block.rfind('\0', run.data() - block.data()) + 1;
    has_ended_ = length < block.size();
    pending_ += block.substr(0, length);
    text_.resize(2 * pending_.size());
    char* in = pending_.data();
    char* out = text_.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = text_.size();
    while (iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ) {
      in += 2;  // Half of a surrogate pair.
      in_left -= 2;
    }
    pending_.erase(0, pending_.size() - in_left);
    text_.resize(out - text_.data());
    if (has_ended_ && length > 0) text_ += '\n';
    return text_ += block.substr(length);
  }

 private:
  iconv_t converter_;
  std::string pending_, text_;
  bool has_ended_ = false;
};

// Packed or compiled data has control bytes all through it. A log has NULs where a crash left a
// hole, and those of terminals.
bool is_binary(std::string_view start) {
  start = start.substr(0, 8192);
  const auto odd = std::ranges::count_if(start, [](unsigned char byte) {
    return (byte > 0 && byte < '\a') || (byte > '\r' && byte < ' ' && byte != '\033');
  });
  return odd > 4 && odd * 25 > std::ssize(start) - std::ranges::count(start, '\0');
}

bool is_tar(std::string_view start) {
  return start.size() >= 512 && start.substr(257, 5) == "ustar" &&
         start.substr(0, 100).ends_with('\0');
}

class LineSplitter {
 public:
  explicit LineSplitter(const std::function<void(std::string_view)>& take) : take_(take) {}

  void add(std::string_view text) {
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
      if (partial_.empty()) {
        take_(text.substr(0, end));
      } else {
        hold(text.substr(0, end));
        finish();
      }
      text.remove_prefix(end + 1);
    }
    hold(text);
  }

  void finish() {
    if (!partial_.empty()) take_(partial_);
    partial_.clear();
  }

 private:
  void hold(std::string_view text) {
    // What follows hours of a progress bar, or a hole of NULs, is worth more than they are.
    if (partial_.size() + text.size() > kLongestLine) {
      partial_.erase(0, partial_.rfind('\r') + 1);
      std::erase(partial_, '\0');
    }
    partial_ += text.substr(0, kLongestLine - partial_.size());
  }

  const std::function<void(std::string_view)>& take_;
  std::string partial_;
};

// zlib passes on unchanged whatever is not gzip.
using Unpacker = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

std::optional<std::string> failure_of(const Unpacker& source) {
  int code = Z_OK;
  gzerror(source.get(), &code);
  if (code == Z_OK) return std::nullopt;
  if (code == Z_ERRNO) return std::generic_category().message(errno);
  return code == Z_BUF_ERROR ? "the archive is cut short" : "the archive is damaged";
}

}  // namespace

std::vector<fs::path> find_logs(const std::vector<fs::path>& paths, std::vector<Unread>& unread) {
  Finder finder(unread);
  for (const fs::path& path : paths) {
    std::error_code absent;
    if (is_answer(path)) {
      unread.push_back({path, "it holds a drill's answer"});
    } else if (path != "-" && fs::is_directory(path, absent)) {
      finder.add_folder(path);
    } else {
      finder.add_file(path);
    }
  }
  return std::move(finder.files);
}

std::optional<std::string> read_lines(const fs::path& file,
                                      const std::function<void(std::string_view)>& take) {
  const Unpacker source(file == "-" ? gzdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "rb")
                                    : gzopen(file.c_str(), "rbe"),
                        gzclose);
  throw_if_interrupted();
  if (!source) return std::generic_category().message(errno);

  std::string block(kBlockBytes, '\0');
  const auto next_block = [&] {
    const int size = gzread(source.get(), block.data(), block.size());
    throw_if_interrupted();
    return std::string_view(block.data(), std::max(size, 0));
  };
  std::string_view bytes = next_block();
  if (bytes.empty()) return failure_of(source).value_or("it is empty");
  std::optional<Utf16> utf16;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) utf16.emplace();
  if (utf16 && !utf16->is_open()) return "it is UTF-16, for which this machine has no converter";
  const auto decoded = [&](std::string_view raw) { return utf16 ? utf16->convert(raw) : raw; };
  bytes = decoded(bytes);
  if (is_tar(bytes)) return "it is a tar archive; unpack it first";
  if (is_binary(bytes)) return "it is not text";

  LineSplitter lines(take);
  lines.add(bytes);
  while (!(bytes = next_block()).empty()) lines.add(decoded(bytes));
  std::optional<std::string> failure = failure_of(source);
  lines.finish();
  return failure;
}

}  // namespace rankdrill::triage
