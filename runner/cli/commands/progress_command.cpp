// `rankdrill progress`. It is drawn from the JSON, so that the page and the terminal agree.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "runner/cli/commands.h"
#include "runner/record/progress.h"

namespace rankdrill {
namespace {

using Progress = nlohmann::ordered_json;

constexpr std::size_t kMostRows = 5;

std::string title_in(const Progress& cause) { return cause["title"]; }

std::string out_of(const Progress& part, const Progress& whole) {
  return fmt::format("{}/{}", part.get<int>(), whole.get<int>());
}

Strings figures_of(const Progress& family) {
  return {percent(family["mastery"].get<double>()), out_of(family["seen"], family["causes"]),
          out_of(family["mastered"], family["causes"]),
          family["attempts"] > 0 ? out_of(family["right"], family["attempts"]) : "-"};
}

// The width of the column of names. A site's families can be longer than the built-in ones.
std::size_t family_column_width(const Progress& families) {
  std::size_t width = 0;
  for (const Progress& each : families)
    width = std::max(width, each["family"].get<std::string>().size() + 2);
  return width;
}

void show_bars(Screen& screen, const Progress& families) {
  const std::size_t width = family_column_width(families);
  constexpr int kCells = 20;
  const auto cells = [](std::string_view cell, int count) {
    std::string text;
    while (count-- > 0) text += cell;
    return text;
  };
  const auto aligned = [](const Strings& row) {
    return fmt::format(" {:>4}  {:>5}  {:>8}  {:>7}", row[0], row[1], row[2], row[3]);
  };
  screen.line({{fmt::format("  {:{}}", "family", width + kCells) +
                    aligned({"", "seen", "mastered", "right"}),
                Style::kDim}});
  for (const Progress& each : families) {
    const int filled = static_cast<int>(std::lround(each["mastery"].get<double>() * kCells));
    screen.line({fmt::format("  {:{}}", each["family"].get<std::string>(), width),
                 {cells("█", filled), Style::kGood},
                 {cells("·", kCells - filled), Style::kDim},
                 {aligned(figures_of(each)), each["attempts"] > 0 ? Style::kPlain : Style::kDim}});
  }
}

void show_families(Screen& screen, const Progress& families) {
  constexpr std::size_t kWidthAfterNames = 53;
  screen.heading("Mastery by family");
  if (screen.width() >= family_column_width(families) + kWidthAfterNames) {
    show_bars(screen, families);
  } else {
    std::vector<Strings> rows = {{"", "", "seen", "mastered", "right"}};
    for (const Progress& each : families) {
      Strings& row = rows.emplace_back(figures_of(each));
      row.insert(row.begin(), each["family"].get<std::string>());
    }
    screen.table(rows);
  }
  screen.line();
  screen.paragraph(
      {"A cause is mastered when you have diagnosed it correctly twice in a row.", Style::kDim});
}

void show_confusions(Screen& screen, const Progress& confusions) {
  if (confusions.empty()) return;
  screen.heading("Causes that are often confused");
  for (std::size_t i = 0; i < std::min(confusions.size(), kMostRows); ++i) {
    const Progress& each = confusions[i];
    screen.paragraph(
        title_in(each["cause"]),
        {fmt::format("  {:>8} ", fmt::format("{} ×", each["count"].get<int>())), Style::kWarning});
    screen.paragraph(title_in(each["taken_for"]), {" taken for ", Style::kDim});
  }
}

void show_latest(Screen& screen, const Progress& recent) {
  screen.heading("Latest attempts");
  std::vector<Strings> rows = {{"day", "cause", "answer", "points"}};
  for (std::size_t i = 0; i < std::min(recent.size(), kMostRows); ++i) {
    const Progress& each = recent[i];
    const std::time_t finished = each["finished_ms"].get<std::int64_t>() / 1000;
    rows.push_back({fmt::format("{:%b %d}", fmt::localtime(finished)), title_in(each["cause"]),
                    each["right"] ? "right" : (each["said"].is_null() ? "none" : "wrong"),
                    each["points"].dump()});
  }
  screen.table(rows);
}

// Otherwise a learner could not tell why some causes never come up.
void show_what_needs_pytorch(Screen& screen, const Progress& causes) {
  const auto unseen = std::ranges::count_if(causes, [](const Progress& each) {
    return each["needs_pytorch"] == true && each["attempts"] == 0;
  });
  if (unseen == 0) return;
  screen.paragraph({fmt::format("PyTorch is needed for {} that you have not seen. 'rankdrill "
                                "doctor' says whether this machine has it.",
                                counted(unseen, "cause")),
                    Style::kDim});
}

void show_progress(Screen& screen, const Progress& progress) {
  const std::string learner = progress["learner"];
  if (progress["attempts"] == 0) {
    screen.paragraph(
        "You have no attempts yet. 'rankdrill drill' plays one, and 'rankdrill list --tracks' "
        "lists series of drills on one theme.");
  } else {
    int mastered = 0;
    for (const Progress& family : progress["families"]) mastered += family["mastered"].get<int>();
    screen.line({{learner.empty() ? "Your record: " : learner + ": ", Style::kBold},
                 fmt::format("{} right in {}, and {} of {} causes mastered.",
                             progress["right"].get<int>(), counted(progress["attempts"], "attempt"),
                             mastered, progress["causes"].size())});
    show_families(screen, progress["families"]);
    show_what_needs_pytorch(screen, progress["causes"]);
    show_confusions(screen, progress["confusions"]);
    show_latest(screen, progress["recent"]);
  }
  if (!learner.empty() || progress["learners"].empty()) return;
  screen.line();
  screen.paragraph(
      {fmt::format("--learner NAME shows the record of someone who has played in a room: {}.",
                   fmt::join(progress["learners"].get<Strings>(), ", ")),
       Style::kDim});
}

// The record can be shown whatever is wrong with a site's file, but it may then lack that cause.
void warn_of_site_causes() try { check_site_causes(); } catch (const BadInput& error) {
  Screen(STDERR_FILENO).line({fmt::format("rankdrill: warning: {}", error.what())});
}

}  // namespace

int progress_command(const Request& request) {
  Database database(Database::usual_file());
  const Progress progress = progress_json(database, request.learner.value_or(""));
  warn_of_site_causes();
  Screen screen(STDOUT_FILENO);
  if (request.json) {
    screen.line({progress.dump(2)});
  } else {
    show_progress(screen, progress);
  }
  return kExitDone;
}

}  // namespace rankdrill
