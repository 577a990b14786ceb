#include "runner/causes/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "base/errors.h"
#include "base/spelling.h"
#include "runner/causes/cause_library.h"
#include "runner/files/folders.h"

namespace rankdrill {
namespace {

// A command that writes only where it is told to can run without a data folder.
std::optional<fs::path> site_folder_if_any() try {
  return site_cause_folder();
} catch (const CannotRun&) {
  return std::nullopt;
}

const CauseLibrary& installed() {
  static const CauseLibrary library(built_in_cause_folder(), site_folder_if_any());
  return library;
}

template <class Causes>
const Cause* cause_with_id(std::string_view id, const Causes& causes) {
  const auto found = std::ranges::find(causes, id, &Cause::id);
  return found != causes.end() ? &*found : nullptr;
}

const Cause* look_up(std::string_view id, const OwnCauses& own) {
  const Cause* cause = cause_with_id(id, all_causes());
  return cause != nullptr ? cause : cause_with_id(id, own);
}

const Cause* triage_only_cause(std::string_view id) {
  const auto found = std::ranges::find(causes_known_to_triage(), id, &Cause::id);
  return found != causes_known_to_triage().end() && (*found)->triage_only ? *found : nullptr;
}

}  // namespace

fs::path built_in_cause_folder() { return own_program().parent_path() / "causes"; }
fs::path site_cause_folder() { return data_home() / "causes"; }

const std::vector<Cause>& all_causes() { return installed().catalogue; }
const CauseGroup& causes_known_to_triage() { return installed().known_to_triage; }
const CauseGroup& default_look_alikes() { return installed().default_look_alikes; }

void check_site_causes() {
  if (!installed().site_mistakes.empty()) throw BadInput(installed().site_mistakes.front());
}

bool is_in_catalogue(std::string_view id) { return cause_with_id(id, all_causes()) != nullptr; }

bool is_built_in_cause(std::string_view id) {
  const Cause* cause = cause_with_id(id, all_causes());
  return cause != nullptr && cause->is_built_in;
}

bool is_replaceable(std::string_view id) {
  return std::ranges::count(installed().replaceable, id) > 0;
}

const Cause& find_cause(std::string_view id, const OwnCauses& own) {
  if (const Cause* cause = look_up(id, own)) return *cause;
  // A file with a mistake in it may well be the one that was to define this cause.
  if (const Strings& mistakes = installed().site_mistakes; !mistakes.empty()) {
    throw BadInput(fmt::format("unknown cause '{}', and a file of your causes has a mistake: {}",
                               id, mistakes.front()));
  }
  if (triage_only_cause(id) != nullptr) {
    throw BadInput(fmt::format(
        "only triage knows the cause '{}'; to use it in drills, define it in a file of your own "
        "without 'triage_only'",
        id));
  }
  throw BadInput(unknown_name("cause", id, names_of(all_causes(), &Cause::id)));
}

const Cause& stored_cause(std::string_view id, const OwnCauses& own) {
  if (const Cause* cause = look_up(id, own)) return *cause;
  if (const Cause* cause = triage_only_cause(id)) return *cause;
  static std::mutex mutex;
  static std::map<std::string, Cause> forgotten;
  const std::lock_guard lock(mutex);
  const std::string name(id);
  return forgotten.try_emplace(name, Cause{.id = name, .title = name}).first->second;
}

std::string title_of_cause(std::string_view id) { return stored_cause(id).title; }

}  // namespace rankdrill
