// A room's state as JSON, for the database and for a worker's request.
//
// The quoted names are part of database schema 1, and must never change. A member can be added,
// since one that is missing from the JSON takes its default.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <type_traits>

#include "base/spelling.h"
#include "runner/files/optional_json.h"
#include "runner/room/state.h"

namespace rankdrill::room {

using Json = nlohmann::json;

// The stored names of an enum's values, in order.
template <class Enum>
Strings stored_names() = delete;
template <>
inline Strings stored_names<Difficulty>() {
  return difficulty_names();
}
template <>
inline Strings stored_names<Fabric>() {
  return fabric_names();
}
template <>
inline Strings stored_names<Scheduler>() {
  return scheduler_names();
}
template <>
inline Strings stored_names<RunState>() {
  return {"pending", "done", "spoiled"};
}
template <>
inline Strings stored_names<RoomPhase>() {
  return {"lobby", "running", "paused", "revealed", "ended"};
}
template <>
inline Strings stored_names<IncidentOrigin>() {
  return {"first", "uncovered", "sprung"};
}
template <>
inline Strings stored_names<FixResult>() {
  return {"still_fails", "job_completes", "uncovers_next_fault", "could_not_run"};
}

template <class Enum>
concept StoredEnum = requires {
  stored_names<Enum>();
};

// Each of these calls `field(name, member)` for every stored member of a struct.
void stored_fields(std::type_identity<DrillPick> /*type*/, const auto& field) {
  field("scenario", &DrillPick::scenario);
  field("source", &DrillPick::source);
  field("seed", &DrillPick::seed);
  field("looks", &DrillPick::variants);
  field("offsets", &DrillPick::offsets);
  field("recording", &DrillPick::recording);
  field("lines", &DrillPick::lines);
  field("workload", &DrillPick::workload);
  field("framework", &DrillPick::framework);
  field("cuda_major", &DrillPick::cuda_major);
}

void stored_fields(std::type_identity<SharedIncident> /*type*/, const auto& field) {
  field("pick", &SharedIncident::pick);
  field("seed", &SharedIncident::seed);
  field("second_stage", &SharedIncident::second_stage);
  field("first_run", &SharedIncident::first_run);
}

void stored_fields(std::type_identity<RoomRun> /*type*/, const auto& field) {
  field("incident", &RoomRun::incident);
  field("fix", &RoomRun::fix);
  field("settings", &RoomRun::settings);
  field("state", &RoomRun::state);
  field("tries", &RoomRun::tries);
  field("folder", &RoomRun::folder);
  field("problem", &RoomRun::problem);
  field("abandoned", &RoomRun::abandoned);
  field("done_ms", &RoomRun::done_ms);
  field("lines", &RoomRun::lines);
  field("worked", &RoomRun::worked);
  field("uncovered", &RoomRun::uncovered);
}

void stored_fields(std::type_identity<RoomState> /*type*/, const auto& field) {
  field("id", &RoomState::id);
  field("title", &RoomState::title);
  field("code", &RoomState::code);
  field("opened_at", &RoomState::opened_at);
  field("solo", &RoomState::solo);
  field("exam", &RoomState::exam);
  field("own_seeds", &RoomState::own_seeds);
  field("own_hints", &RoomState::own_hints);
  field("locked", &RoomState::locked);
  field("teams_open", &RoomState::teams_open);
  field("level", &RoomState::level);
  field("nodes", &RoomState::nodes);
  field("gpus_per_node", &RoomState::gpus_per_node);
  field("fabric", &RoomState::fabric);
  field("scheduler", &RoomState::scheduler);
  field("limit_ms", &RoomState::limit_ms);
  field("rounds", &RoomState::rounds);
  field("picks", &RoomState::picks);
  field("incidents", &RoomState::incidents);
  field("runs", &RoomState::runs);
  field("phase", &RoomState::phase);
  field("clock_ms", &RoomState::clock_ms);
  field("round", &RoomState::round);
  field("round_began_ms", &RoomState::round_began_ms);
  field("hints_released", &RoomState::hints_released);
  field("sprung", &RoomState::second_fault);
}

void stored_fields(std::type_identity<Citation> /*type*/, const auto& field) {
  field("run", &Citation::run);
  field("file", &Citation::file);
  field("line", &Citation::line);
  field("number", &Citation::number);
  field("text", &Citation::text);
  field("nominal", &Citation::nominal);
  field("also_in", &Citation::also_in);
}

void stored_fields(std::type_identity<CommittedDiagnosis> /*type*/, const auto& field) {
  field("cause", &CommittedDiagnosis::cause);
  field("culprit", &CommittedDiagnosis::culprit);
  field("line", &CommittedDiagnosis::line);
  field("by", &CommittedDiagnosis::by);
  field("at_ms", &CommittedDiagnosis::at_ms);
  field("seconds", &CommittedDiagnosis::seconds);
}

void stored_fields(std::type_identity<Grade> /*type*/, const auto& field) {
  field("scenario", &Grade::scenario);
  field("cause", &Grade::cause);
  field("points", &Grade::points);
  field("has_second_stage", &Grade::has_second_stage);
}

void stored_fields(std::type_identity<Activity> /*type*/, const auto& field) {
  field("by", &Activity::by);
  field("what", &Activity::what);
  field("at_ms", &Activity::at_ms);
}

void stored_fields(std::type_identity<NodeCommand> /*type*/, const auto& field) {
  field("text", &NodeCommand::text);
  field("by", &NodeCommand::by);
  field("done", &NodeCommand::done);
}

void stored_fields(std::type_identity<TeamAttempt> /*type*/, const auto& field) {
  field("began_ms", &TeamAttempt::began_ms);
  field("hints_seen", &TeamAttempt::hints_seen);
  field("hints_paid", &TeamAttempt::hints_paid);
  field("answer", &TeamAttempt::answer);
  field("fixes", &TeamAttempt::fixes);
  field("repaired_by_hand", &TeamAttempt::repaired_by_hand);
  field("follow_up_answers", &TeamAttempt::follow_up_answers);
  field("revealed", &TeamAttempt::revealed);
  field("grade", &TeamAttempt::grade);
  field("incident", &TeamAttempt::incident);
  field("round", &TeamAttempt::round);
  field("part", &TeamAttempt::part);
  field("players", &TeamAttempt::players);
  field("runs", &TeamAttempt::runs);
  field("looks", &TeamAttempt::activity);
  field("looked", &TeamAttempt::activity_count);
  field("probes", &TeamAttempt::commands);
}

void stored_fields(std::type_identity<Member> /*type*/, const auto& field) {
  field("name", &Member::name);
  field("token", &Member::token);
  field("awaited", &Member::awaited);
  field("rejoined", &Member::rejoined);
}

void stored_fields(std::type_identity<Team> /*type*/, const auto& field) {
  field("number", &Team::number);
  field("name", &Team::name);
  field("code", &Team::code);
  field("members", &Team::members);
  field("roll", &Team::roll);
  field("round", &Team::round);
  field("work", &Team::work);
}

struct IgnoreField {
  void operator()(const char* /*name*/, auto /*member*/) const {}
};

template <class T>
concept StoredStruct = requires {
  stored_fields(std::type_identity<T>(), IgnoreField());
};

// On one line. Logs can hold bytes that are not UTF-8, and those are replaced.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace rankdrill::room

// The library's own macro would take an unknown name for the first.
template <rankdrill::room::StoredEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(nlohmann::json& name, Enum value) {
    name = rankdrill::room::stored_names<Enum>().at(static_cast<int>(value));
  }
  static void from_json(const nlohmann::json& name, Enum& value) {
    value = static_cast<Enum>(
        rankdrill::choose("value", name.get<std::string>(), rankdrill::room::stored_names<Enum>()));
  }
};

template <rankdrill::room::StoredStruct T>
struct nlohmann::adl_serializer<T> {
  static void to_json(nlohmann::json& object, const T& value) {
    rankdrill::room::stored_fields(std::type_identity<T>(), [&](const char* name, auto member) {
      object[name] = value.*member;
    });
  }
  static void from_json(const nlohmann::json& object, T& value) {
    rankdrill::room::stored_fields(std::type_identity<T>(), [&](const char* name, auto member) {
      value.*member = object.value(name, value.*member);  // It throws unless this is an object.
    });
  }
};
