#include "runner/triage/reading/line.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"

namespace rankdrill::triage {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }
constexpr bool is_name(char c) {
  return is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '_';
}

// From 0, in a leap year.
constexpr std::optional<int> day_of_year(int month, int day) {
  constexpr std::array kStarts = {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335};
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  return kStarts.at(month - 1) + day - 1;
}

// Of a text that ends in "-04-12" or "/04/12", or in glog's "E0412" or c10d's "E412".
std::optional<int> day_at_end_of(std::string_view text) {
  const auto from_end = [&](std::size_t n) {
    return n <= text.size() ? text[text.size() - n] : ' ';
  };
  const auto pair_at = [&](std::size_t n) {
    if (!is_digit(from_end(n))) return 0;
    return from_end(n) - '0' + (is_digit(from_end(n + 1)) ? 10 * (from_end(n + 1) - '0') : 0);
  };
  const char mark = from_end(3);
  if ((mark == '-' || mark == '/') && from_end(6) == mark && is_digit(from_end(10)))
    return day_of_year(pair_at(4), pair_at(1));
  const bool is_glog = is_digit(mark) && is_letter(from_end(is_digit(from_end(4)) ? 5 : 4));
  return is_glog ? day_of_year(pair_at(3), pair_at(1)) : std::nullopt;
}

// Of a text that starts with four digits, or else 0.
std::int16_t year_at_start_of(std::string_view text) {
  int year = 0;
  for (const char c : text.substr(0, 4)) year = is_digit(c) ? 10 * year + (c - '0') : 0;
  return static_cast<std::int16_t>(year >= 1000 ? year : 0);
}

// Reads from the front of a text. A step that fails takes nothing; copy it to try several.
struct Cursor {
  bool take(std::string_view word) {
    // Unlike starts_with, this compiles to a few comparisons.
    if (rest.size() < word.size() || std::memcmp(rest.data(), word.data(), word.size()) != 0)
      return false;
    rest.remove_prefix(word.size());
    return true;
  }

  // In `shape`, 9 stands for a digit and A for a letter.
  bool take_shape(std::string_view shape) {
    const auto fits = [](char wanted, char c) {
      return wanted == '9' ? is_digit(c) : (wanted == 'A' ? is_letter(c) : wanted == c);
    };
    if (!std::ranges::equal(shape, rest.substr(0, shape.size()), fits)) return false;
    rest.remove_prefix(shape.size());
    return true;
  }

  template <class Test>
  std::string_view take_while(Test test) {
    std::size_t length = 0;
    while (length < std::min<std::size_t>(rest.size(), 255) && test(rest[length])) ++length;
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(length);
    return taken;
  }

  std::string_view take_name() { return take_while(is_name); }

  bool take_number(std::optional<int>& number) {
    const std::string_view digits = take_while(is_digit);
    if (digits.empty() || digits.size() > 9) return false;
    int value = 0;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    number = value;
    return true;
  }

  bool skip_number() { return !take_while(is_digit).empty(); }

  // "10:02:03", with any fraction.
  bool take_time(std::optional<double>& seconds) {
    const std::string_view text = rest;
    if (!take_shape("99:99:99")) return false;
    const auto part = [&](int at) { return 10 * (text[at] - '0') + (text[at + 1] - '0'); };
    seconds = 3600 * part(0) + 60 * part(3) + part(6);
    if (take(".") || take(",")) {
      double unit = 1;
      for (const char digit : take_while(is_digit)) *seconds += (digit - '0') * (unit /= 10);
    }
    return true;
  }

  // " 2024".
  bool take_year(std::int16_t& year) {
    const std::string_view text = rest;
    if (!take_shape(" 9999")) return false;
    year = year_at_start_of(text.substr(1));
    return true;
  }

  // "Apr 12 ".
  bool take_day(std::optional<int>& day) {
    Cursor date = *this;
    if (!take_shape("AAA 99 ") && !take_shape("AAA 9 ")) return false;
    const std::size_t month =
        std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(date.take_name());
    if (date.take(" ") && date.take_number(day) && day)
      day = month == std::string_view::npos ? std::nullopt
                                            : day_of_year(static_cast<int>(month / 3) + 1, *day);
    return true;
  }

  std::string_view rest;
};

// Each of these takes one prefix from `in` and notes what it says in `line`. After a failure, what
// it has done to either is thrown away.

// "[rank3]:" from PyTorch, and "[default0]:" from torchrun, which counts within the node.
bool take_torch_prefix(Cursor& in, ParsedLine& line) {
  if (!in.take("[")) return false;
  const std::string_view role = in.take_while(is_lower);
  std::optional<int> number;
  if (role.empty() || !in.take_number(number) || !in.take("]:")) return false;
  if (role == "rank") line.rank = number;
  return true;
}

// "[1,3]<stdout>:" from mpirun, "[3]<stderr>:" from horovodrun, "[1,mpirank:3,algo-1]<stdout>:".
bool take_mpi_prefix(Cursor& in, ParsedLine& line) {
  if (!in.take("[") || !in.take_number(line.rank)) return false;
  if (in.take(",mpirank:") || in.take(",")) in.take_number(line.rank);
  if (in.take(",")) line.node = in.take_name();
  return in.take("]<stdout>:") || in.take("]<stderr>:");
}

// "[pod/NAME/CONTAINER]" from kubectl.
bool take_pod(Cursor& in, ParsedLine& line) {
  if (!in.take("[pod/")) return false;
  line.node = in.take_name();
  return in.take("/") && !in.take_name().empty() && in.take("]");
}

// "[ 1234.567890]" or "[Fri Apr 12 10:00:00 2024]" from dmesg.
bool take_kernel_time(Cursor& in, ParsedLine& line) {
  if (!in.take("[")) return false;
  line.is_from_system_log = true;
  if (in.take_shape("AAA "))
    return in.take_day(line.day) && in.take_time(line.collected) && in.take_year(line.year) &&
           in.take("]");
  in.take(" ");
  std::optional<int> seconds;
  if (!in.take_number(seconds)) return false;
  line.uptime = static_cast<float>(*seconds);
  return in.take_shape(".999999]");
}

// "(RayTrainWorker pid=12, ip=10.0.0.2)".
bool take_ray_prefix(Cursor& in, ParsedLine& line) {
  if (!in.take("(")) return false;
  if (!in.take("pid=")) {
    in.take_while([](char c) { return c != ' '; });
    if (!in.take(" pid=")) return false;
  }
  if (!in.take_number(line.pid)) return false;
  if (in.take(", ip=")) line.node = in.take_name();
  return in.take(")");
}

// "29:" from srun -l.
bool take_task(Cursor& in, ParsedLine& line) {
  const std::optional<int> outer = line.task;
  if (!in.take_number(line.task) || !in.take(":") || !(in.rest.empty() || in.take(" ")))
    return false;
  Cursor link = in;  // `ip link` numbers its interfaces in the same way.
  link.take_while([](char c) { return c != ':' && c != ' '; });
  if (link.take(": <") &&
      (link.take("BROADCAST") || link.take("NO-CARRIER") || link.take("LOOPBACK")))
    line.task = outer;
  return true;
}

// "HOST kernel:" or "HOST python[123]:", which follow syslog's time.
bool take_syslog_tag(Cursor& in, ParsedLine& line) {
  if (!in.take(" ")) return false;
  const std::string_view host = in.take_name();
  if (host.empty() || !in.take(" ")) return false;
  const std::string_view from_here = in.rest;
  const bool is_kernel = in.take_name() == "kernel";
  std::optional<int> pid;
  if (!is_kernel && !(in.take("[") && in.take_number(pid) && in.take("]"))) return false;
  if (!in.take(":")) return false;
  line.node = short_host(host);
  if (!is_kernel) line.wider = from_here;
  line.is_from_system_log = true;
  return true;
}

bool take_syslog(Cursor& in, ParsedLine& line) {
  return in.take_day(line.day) && in.take_time(line.collected) && take_syslog_tag(in, line);
}

// "2024-04-12T10:00:00.123Z" from a collector, with a container runtime's or journald's tag.
bool take_iso_time(Cursor& in, ParsedLine& line) {
  const std::string_view date = in.rest.substr(0, 10);
  if (!in.take_shape("9999-99-99T") || !in.take_time(line.collected)) return false;
  line.day = day_at_end_of(date);
  line.year = year_at_start_of(date);
  in.take_while([](char c) { return is_digit(c) || c == 'Z' || c == '+' || c == '-' || c == ':'; });
  if (Cursor tagged = in; take_syslog_tag(tagged, line)) {
    in = tagged;
  } else if (!in.take_shape(" stdout A")) {
    in.take_shape(" stderr A");
  }
  return true;
}

// "Fri Apr 12 10:00:00 2024" from mpirun and horovodrun.
bool take_launcher_time(Cursor& in, ParsedLine& line) {
  return in.take_shape("AAA ") && in.take_day(line.day) && in.take_time(line.collected) &&
         in.take_year(line.year) && in.rest.starts_with('[');
}

// "trainer-1 |" from Docker Compose, Docker's JSON, and the mark of a quotation.
bool take_wrapper(Cursor& in, ParsedLine& /*line*/) {
  if (in.take("> ") || in.take(R"({"log":")")) return true;
  const std::string_view name = in.take_name();
  return name.size() > 2 && is_lower(name.front()) && is_digit(name.back()) && in.take(" | ");
}

// "HOST:" from pdsh.
bool take_host(Cursor& in, ParsedLine& line) {
  const std::string_view from_here = in.rest;
  in.take("slurmstepd-");
  const std::string_view name = in.take_name();
  if (!in.take(":") || !(in.rest.empty() || in.take(" ")) || !is_like_a_host(name)) return false;
  line.node = short_host(name);
  line.wider = from_here;
  return true;
}

bool attempt(bool (*take)(Cursor&, ParsedLine&), Cursor& in, ParsedLine& line) {
  Cursor tried = in;
  ParsedLine noted = line;
  noted.wider = {};
  if (!take(tried, noted)) return false;
  in = tried;
  line = noted;
  return true;
}

template <auto... Takers>
bool take_one_of(Cursor& in, ParsedLine& line) {
  return (attempt(Takers, in, line) || ...);
}

bool take_prefix(Cursor& in, ParsedLine& line) {
  in.take(" ");
  if (in.rest.empty()) return false;
  const char first = in.rest.front();
  if (first == '[')
    return take_one_of<take_torch_prefix, take_mpi_prefix, take_pod, take_kernel_time>(in, line);
  if (is_digit(first)) return take_one_of<take_task, take_iso_time, take_host>(in, line);
  return take_one_of<take_ray_prefix, take_syslog, take_launcher_time, take_host, take_wrapper>(
      in, line);
}

void note_date(ParsedLine& line, std::optional<double> time) {
  if (line.day && time && !line.date)
    line.date = {line.year, static_cast<std::int16_t>(*line.day), static_cast<float>(*time)};
}

// Notes a time that starts there, and any date before it. False if it is a progress bar's.
bool read_clock(ParsedLine& line, std::size_t start) {
  Cursor in{line.message.substr(start)};
  std::optional<double> time;
  if (!in.take_time(time)) return true;
  if (in.take("<")) return false;
  line.time = time;
  const std::string_view before = line.message.substr(0, start > 0 ? start - 1 : 0);
  if (const auto day = day_at_end_of(before)) {
    line.day = day;
    const bool has_year = before.size() >= 10 && !is_digit(before[before.size() - 3]);
    line.year = has_year ? year_at_start_of(before.substr(before.size() - 10)) : 0;
    note_date(line, time);
  }
  return true;
}

// The first words of a message hold its program's time, and NCCL's "host:pid:tid [" or Open MPI's
// "[host:pid]". Each of them is found by its first colon.
void read_header(ParsedLine& line) {
  const std::string_view start = line.message.substr(0, 120);
  const std::size_t clock_within = line.message.ends_with("***") ? start.size() : 48;  // Slurm's.
  for (std::size_t colon = 0; (colon = start.find(':', colon + 1)) != std::string_view::npos;) {
    if (colon >= 2 && colon < clock_within && !line.time && !read_clock(line, colon - 2)) return;
    Cursor in{line.message.substr(colon + 1)};
    std::optional<int> pid;
    if (!in.take_number(pid)) continue;
    std::size_t from = colon;
    while (from > 0 && is_name(start[from - 1])) --from;
    const std::string_view host = start.substr(from, colon - from);
    const bool is_nccl = in.take(":") && in.skip_number() && in.take(" [");
    const bool is_mpi = from == 1 && start.front() == '[' && in.take("]") &&
                        host.find('.') == std::string_view::npos;
    if ((is_nccl || is_mpi) && host.size() > 2) {
      line.node = short_host(host);
      line.pid = pid;
      return;
    }
  }
}

// "[rank 3]" in a program's header. It may be the rank within a group, so a prefix is trusted more.
void read_header_rank(ParsedLine& line) {
  const std::string_view start = line.message.substr(0, 120);
  const std::size_t word = start.find("ank ");
  if (word == std::string_view::npos || word < 2) return;
  Cursor in{line.message.substr(word - 2)};
  std::optional<int> rank;
  if (in.take_shape("[Aank ") && in.take_number(rank) && in.take("]")) line.rank = rank;
}

}  // namespace

std::string_view short_host(std::string_view host) {
  return host.empty() || is_digit(host.front()) ? host : host.substr(0, host.find('.'));
}

// Programs and devices also start their lines with a name, so a host is one that has a number.
bool is_like_a_host(std::string_view name) {
  constexpr std::array<std::string_view, 23> kOthers = {
      "python", "mlx", "eth", "ib", "enp", "rank", "step", "iter", "fp", "epoch", "bf", "nfs",
      "cuda", "ens",
      // The placeholders of an imported recording.
      "word", "text", "name", "user", "secret", "dir", "file", "path", "number"};
  const std::string_view label = name.substr(0, name.find('.'));
  const auto stem = static_cast<std::size_t>(std::ranges::find_if(label, is_digit) - label.begin());
  if (stem == label.size()) return name == "localhost";
  if (stem == 0) return std::ranges::count(name, '.') == 3;
  return is_lower(name.front()) && name.find('_') == std::string_view::npos &&
         std::ranges::count(name, '.') != 1 &&
         std::ranges::count(kOthers, label.substr(0, stem)) == 0;
}

[[gnu::flatten]] ParsedLine parse_line(std::string_view text) {
  ParsedLine line;
  Cursor in{text};
  for (int prefixes = 0; prefixes < 8 && take_prefix(in, line);) ++prefixes;
  line.message = in.rest;
  if (line.wider.empty()) line.wider = line.message;
  note_date(line, line.collected);
  read_header(line);
  if (!line.rank && !line.task) read_header_rank(line);
  return line;
}

}  // namespace rankdrill::triage
