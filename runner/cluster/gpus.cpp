#include "runner/cluster/gpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "base/errors.h"
#include "runner/cluster/command_pool.h"
#include "runner/cluster/folders.h"

namespace rankdrill {
namespace {

// A desktop takes less. In a container, this may be all that shows of someone else's job.
constexpr int kBusyMib = 1024;
constexpr std::array<std::string_view, 5> kCheckResults = {"", "", "declined", "failed", "passed"};

Strings split_at_commas(const std::string& text) {
  Strings fields;
  for (const std::string& field : split_at(text, ',')) fields.emplace_back(trim(field));
  return fields;
}

// Asked of nvidia-smi, because CUDA would have to make a context on a card that may be busy.
std::vector<Strings> query_cards(const std::string& query, std::size_t fields) {
  std::vector<Strings> rows;
  const auto program = find_program("nvidia-smi");
  if (!program) return rows;
  const Output output =
      run_task({{{*program, query, "--format=csv,noheader,nounits"}}}, std::chrono::minutes(1));
  for (const std::string& line : split_lines(output.status.ok() ? output.text : "")) {
    if (Strings row = split_at_commas(line); row.size() == fields) rows.push_back(std::move(row));
  }
  return rows;
}

// Homes are shared, so there is a file for each host.
fs::path check_record() { return data_home() / "gpu-checks" / this_host_name(); }

std::string describe_cards() {
  std::string text;
  for (const Strings& card : query_cards("--query-gpu=name,driver_version", 2))
    text += fmt::format("{}\n", fmt::join(card, ", "));
  return text;
}

}  // namespace

Strings free_cards() {
  const std::vector<Strings> cards = query_cards("--query-gpu=index,uuid,memory.used", 3);
  if (cards.empty()) return {};
  const std::vector<Strings> users = query_cards("--query-compute-apps=gpu_uuid,pid", 2);
  Strings allowed;
  for (const Strings& card : cards) allowed.push_back(card[0]);
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) allowed = split_at_commas(visible);

  Strings free;
  Strings busy;
  for (const std::string& entry : allowed) {
    if (entry.starts_with("MIG-")) {  // A slice that was handed out, and is the user's own.
      free.push_back(entry);
      continue;
    }
    const auto card = std::ranges::find_if(cards, [&](const Strings& each) {
      return each[0] == entry || (entry.starts_with("GPU-") && each[1].starts_with(entry));
    });
    if (card == cards.end()) break;  // As in CUDA, the list ends at an entry that names no card.
    const std::string& uuid = (*card)[1];
    const auto processes =
        std::ranges::count(users, uuid, [](const Strings& row) { return row[0]; });
    const auto used_mib = to_integer((*card)[2]).value_or(0);
    if (processes == 0 && used_mib < kBusyMib) {
      free.push_back(uuid);
    } else {
      busy.push_back(fmt::format("GPU {} has {} MiB in use", (*card)[0], used_mib));
    }
  }
  if (!free.empty()) return free;
  if (busy.empty())
    throw CannotRun("CUDA_VISIBLE_DEVICES names no card; --device virtual needs none");
  throw CannotRun(fmt::format(
      "every GPU is busy: {}. rankdrill leaves such cards alone. Wait, use --device virtual or, if "
      "what runs there is yours, --share-gpus",
      fmt::join(busy, ", ")));
}

bool are_free(const Strings& cards) try {
  const Strings free = cards.empty() ? Strings{} : free_cards();
  return std::ranges::all_of(
      cards, [&](const std::string& each) { return std::ranges::count(free, each) > 0; });
} catch (const CannotRun&) {
  return false;
}

GpuCheck gpu_check() {
  const std::string cards = describe_cards();
  if (cards.empty()) return GpuCheck::kNoCards;
  const std::string record = fs::exists(check_record()) ? read_file(check_record()) : "";
  for (const GpuCheck each : {GpuCheck::kDeclined, GpuCheck::kFailed, GpuCheck::kPassed}) {
    if (record == fmt::format("{}\n{}", kCheckResults[static_cast<int>(each)], cards)) return each;
  }
  return GpuCheck::kNotRun;
}

void record_gpu_check(GpuCheck result) {
  fs::create_directories(check_record().parent_path());
  replace_file(check_record(),
               fmt::format("{}\n{}", kCheckResults[static_cast<int>(result)], describe_cards()));
}

}  // namespace rankdrill
