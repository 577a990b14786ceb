#include "runner/triage/event_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runner/triage/triage.h"

namespace rankdrill::triage {
namespace {

constexpr std::size_t kLongestQuote = 600;
constexpr std::size_t kQuotedBefore = 40;
constexpr std::size_t kLongestHeld = 2000;
constexpr std::size_t kMostProcesses = 8192;
constexpr std::size_t kMostKinds = 32;
constexpr std::size_t kMostDeferred = 20'000;

// Moves a captured node, rank or pid from the fields into the origin. A line that speaks of another
// process or node says nothing of the rest of that one's origin.
void take_origin(LogEvent& event) {
  LineOrigin& origin = event.origin;
  const Value* node = find_field(event.fields, "node");
  const Value* rank = find_field(event.fields, "rank");
  const Value* pid = find_field(event.fields, "pid");
  if (node != nullptr && !origin.node.empty() && origin.node != short_host(node->text)) origin = {};
  if (rank != nullptr && origin.rank && origin.rank != rank->count()) origin.pid.reset();
  if (pid != nullptr && origin.pid && origin.pid != pid->count())
    origin.rank = origin.task = std::nullopt;
  if (node != nullptr) origin.node = short_host(node->text);
  if (rank != nullptr) origin.rank = rank->count();
  if (pid != nullptr) origin.pid = pid->count();
  std::erase_if(event.fields, [](const FactField& field) {
    return field.name == "node" || field.name == "rank" || field.name == "pid";
  });
}

}  // namespace

void EventReader::take(const LogMessage& message) {
  const ParsedLine& line = message.line;
  line_ = message.number;
  // Its report is on the whole job, whichever node it is saved under.
  if (line_ == 1 && line.message.find("torchfrtrace") != std::string_view::npos)
    file_origin_.node.clear();
  store_.note_message(line);
  // Only what a person has pasted is wrapped.
  const bool may_be_wrapped = !store_.is_long() && !is_progress_bar(line.message);
  if (paragraph_of_ != nullptr &&
      (store_.is_long() || (may_be_wrapped && !paragraph_.continues_with(line.message))))
    end_paragraph();
  Process& process = process_of(line);
  process.last.text = line.message.substr(0, kLongestQuote);
  process.last.line = line_;
  const bool had_a_date = timestamper_.has_a_date();
  timestamper_.stamp(line, process.last);
  if (!had_a_date && timestamper_.has_a_date())
    store_.add(SignatureSet::kFirstDate, {std::make_shared<const LogLine>(process.last)});
  if (line.uptime) store_.note_uptime(file_, *line.uptime);
  introducer_ = line.message.ends_with(':') ? &process : nullptr;

  const std::vector<int>& candidates = signatures_.matcher.candidates(line.wider);
  std::vector<Hit> hits;
  if (!candidates.empty() && !defer(process, candidates, line)) hits = hits_in(line, candidates);
  if (may_be_wrapped &&
      std::ranges::none_of(hits, std::bind_front(&EventReader::is_about_another_program, this))) {
    if (paragraph_of_ == nullptr) paragraph_of_ = &process;
    paragraph_.add(line.message, message.width, line_);
  }
  if (hits.empty()) return;
  if (line.message.size() > kLongestHeld) {  // Its start may show nothing.
    const auto at = std::max<std::ptrdiff_t>(hits.front().match.start - line.message.data(), 0);
    if (std::cmp_greater(at, kLongestQuote / 2))
      process.last.text = line.message.substr(at - kQuotedBefore, kLongestQuote);
  }
  record(std::move(hits), process.origin, process.last);
}

EventReader::Process& EventReader::process_of(const ParsedLine& line) {
  const std::string_view node = line.node.empty() ? file_origin_.node : line.node;
  std::optional<int> rank = line.rank ? line.rank : file_origin_.rank;
  std::optional<int> task = line.task;
  if (!rank && !task && introducer_ != nullptr) {  // As after "Last error:".
    rank = introducer_->origin.rank;
    task = introducer_->origin.task;
  }
  const std::size_t key = std::hash<std::string_view>()(node) +
                          static_cast<std::size_t>(rank.value_or(-1)) +
                          (static_cast<std::size_t>(task.value_or(-1)) << 16U) +
                          (static_cast<std::size_t>(line.pid.value_or(-1)) << 32U);
  if (const auto found = index_.find(key); found != index_.end()) return *found->second;

  const bool has_room = processes_.size() < kMostProcesses;
  is_crowded_ = !has_room;
  Process*& process = index_[has_room ? key : 0];
  if (process == nullptr) {
    process = &processes_.emplace_back();
    process->last.file = file_;
    if (has_room) process->origin = {std::string(node), rank, line.pid, task};
    store_.link(process->origin);
  }
  return *process;
}

bool EventReader::is_about_another_program(const Hit& hit) const {
  return signatures_.wordings[hit.wording].fact == SignatureSet::kAnotherProgram;
}

// An exception that no signature knows is found by a fallback.
bool EventReader::may_be_an_error(const LinePattern& wording) const {
  return is_error(signatures_.facts[wording.fact].role) || wording.fallback;
}

// Most of a long log is routine, of which the store would keep only the first and the last.
bool EventReader::defer(Process& process, const std::vector<int>& candidates,
                        const ParsedLine& line) {
  if (!store_.is_long() || line.wider.size() > kLongestHeld || line_ <= heading_until_)
    return false;
  std::size_t kind = 0;
  for (const int candidate : candidates) {
    const LinePattern& wording = signatures_.wordings[candidate];
    const bool is_urgent = may_be_an_error(wording) || wording.heads > 0 ||
                           wording.fact == SignatureSet::kAnotherProgram;
    if (is_urgent && signatures_.match(candidate, line)) return false;
    kind = kind * 8191 + candidate + 1;
  }
  const auto found = std::ranges::find(process.deferred, kind, &DeferredLines::kind);
  if (found == process.deferred.end() &&
      (process.deferred.size() >= kMostKinds || ++deferred_ > kMostDeferred))
    return false;
  DeferredLines& routine =
      found != process.deferred.end() ? *found : process.deferred.emplace_back(DeferredLines{kind});
  if (std::exchange(routine.run_after_line, last_error_line_) != last_error_line_) routine.run = 0;
  ++routine.run;
  if (++routine.seen <= routine.latest.size()) return false;
  if (routine.seen == 2 * routine.latest.size() + 1) store_.note_thinned(file_);
  LogLine& held = routine.latest.at(routine.seen % routine.latest.size());
  held = process.last;
  if (line.message.size() > kLongestQuote) held.text = line.message;
  held.latest = held.when;
  held.run = routine.run;
  return true;
}

// Adds only what the joined lines show and the separate ones did not.
void EventReader::end_paragraph() {
  for (const Paragraph::Joined& joined : paragraph_.readings()) {
    const ParsedLine line{.message = joined.text, .wider = joined.text};
    std::map<FactId, std::vector<Hit>> by_fact;
    for (Hit& hit : hits_in(line, signatures_.matcher.candidates(joined.text)))
      by_fact[signatures_.wordings[hit.wording].fact].push_back(std::move(hit));
    for (auto& [fact, hits] : by_fact) {
      std::size_t fields = 0;
      for (const Hit& hit : hits) fields += hit.match.fields.size();
      if (fields_in_paragraph_.contains(fact) && fields_in_paragraph_[fact] >= fields) continue;
      const auto [start, number] = joined.line_at(hits.front().match.start - joined.text.data());
      LogLine where = paragraph_of_->last;
      where.text = joined.text.substr(start);
      where.line = number;
      record(std::move(hits), paragraph_of_->origin, std::move(where));
    }
  }
  paragraph_.clear();
  paragraph_of_ = nullptr;
  fields_in_paragraph_.clear();
}

std::vector<EventReader::Hit> EventReader::hits_in(const ParsedLine& line,
                                                   const std::vector<int>& candidates) const {
  std::vector<Hit> hits;
  const auto wording = [&](const Hit& hit) -> auto& { return signatures_.wordings[hit.wording]; };
  const auto role = [&](const Hit& hit) { return signatures_.facts[wording(hit).fact].role; };
  for (const int candidate : candidates) {
    if (auto match = signatures_.match(candidate, line))
      hits.push_back({candidate, std::move(*match)});
  }
  const auto is_about_another_program =
      std::bind_front(&EventReader::is_about_another_program, this);
  if (std::ranges::any_of(hits, is_about_another_program)) {
    // It is worth a mention only if it would have meant something.
    if (std::ranges::all_of(hits, is_about_another_program)) return {};
    std::erase_if(hits, std::not_fn(is_about_another_program));
  }
  const bool is_harmless = std::ranges::count(hits, Role::kHarmless, role) > 0;
  const bool is_known = std::ranges::any_of(
      hits, [&](const Hit& hit) { return is_error(role(hit)) && !wording(hit).fallback; });
  std::erase_if(hits, [&](const Hit& hit) {
    return wording(hit).fallback ? is_known || is_harmless : is_harmless && is_error(role(hit));
  });
  return hits;
}

// The wordings of one fact that match a line make one event, with the fields of them all.
void EventReader::record(std::vector<Hit> hits, const LineOrigin& origin, LogLine where) {
  if (hits.empty()) return;
  const std::size_t line = where.line;
  where.text = where.text.substr(0, kLongestQuote);
  const auto log_line = timestamper_.keep(std::move(where));
  std::map<FactId, Fields> facts;
  for (Hit& hit : hits) {
    const LinePattern& wording = signatures_.wordings[hit.wording];
    if (may_be_an_error(wording)) last_error_line_ = line;
    if (wording.heads > 0) {
      // A block's heading can take several lines.
      if (line > heading_until_) heading_.clear();
      std::erase_if(heading_, [&](const FactField& old) {
        return find_field(hit.match.fields, old.name) != nullptr;
      });
      std::ranges::copy(hit.match.fields, std::back_inserter(heading_));
      heading_until_ = line + wording.heads;
    }
    std::ranges::move(hit.match.fields, std::back_inserter(facts[wording.fact]));
  }
  for (auto& [fact, fields] : facts) {
    std::size_t& most = fields_in_paragraph_[fact];
    most = std::max(most, fields.size());
    if (line <= heading_until_) std::ranges::copy(heading_, std::back_inserter(fields));
    LogEvent event{log_line, origin, std::move(fields)};
    take_origin(event);
    store_.add(fact, std::move(event));
  }
}

std::optional<std::string> EventReader::shortfall() const {
  if (line_ == 0) return Unread::kEmpty;
  if (!is_crowded_) return std::nullopt;
  return fmt::format("it has over {} processes, and the later ones were not told apart",
                     kMostProcesses);
}

void EventReader::finish() {
  end_paragraph();
  heading_until_ = 0;
  if (const auto end = timestamper_.now()) store_.note_end(file_, *end, timestamper_.correction());
  for (Process& process : processes_) {
    for (DeferredLines& routine : process.deferred) {
      std::ranges::sort(routine.latest, {}, &LogLine::line);
      for (const LogLine& held : routine.latest) {
        const ParsedLine line{.message = held.text, .wider = held.text};
        record(hits_in(line, signatures_.matcher.candidates(held.text)), process.origin, held);
      }
    }
    if (process.origin.rank || process.origin.pid || process.origin.task) {
      store_.add(SignatureSet::kLastLine,
                 {std::make_shared<const LogLine>(process.last), process.origin});
    }
  }
}

}  // namespace rankdrill::triage
