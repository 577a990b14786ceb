// A run in sentences and tables, which every front end shows alike.
#pragma once

#include "runner/run/run.h"

namespace rankdrill {

// The first row is the header.
using Table = std::vector<Strings>;

// What every front end labels a recording with.
inline constexpr const char* kRecordingLabel =
    "A recording of a real incident. Nothing is running, and names in it have been replaced.";
// "1204 lines, from 2 nodes and 16 ranks."
std::string recording_sentence(const Plan& plan, const Evidence& evidence);

// "starting", "connecting", "training", "stopping" or "ended".
std::string activity_of(const RankState& rank);
// "The job failed (2.1 s)."
std::string outcome_sentence(const RunResult& result);
// What the job's dashboard would show, which is nothing of any one rank: "It finished 6 of its
// 24 steps, and its last loss was 3.214." Empty for a job that reports no steps.
std::string progress_sentence(const RunResult& result);
Strings goal_sentences(const Plan& plan, const RunResult& result);
// If the job's real GPUs are kept off their fast networks, a sentence that says so.
std::optional<std::string> sockets_note(const Platform& platform, const World& world);
// Says what a user's command does differently on the virtual GPU, if that is where it runs.
std::optional<std::string> compiled_code_note(const Platform& platform);

// Of each GPU, in bytes.
std::int64_t capacity_of(const RunResult& result);

struct OperationTime {
  std::string name;
  int calls = 0;
  double ms = 0;
};
// Summed by name, longest first.
std::vector<OperationTime> longest_operations(const StepTrace& step);

Table comparison_table(const Plan& plan, const RunResult& before, const RunResult& after);
// Beside the run's own peak.
Table at_scale_table(const FullSizeTable& table, const RunResult& result);
inline constexpr const char* kAtScaleNote =
    "One formula gives every row. It is exact for the built-in job. A real framework adds its own "
    "buffers, and a fused attention kernel keeps less for long sequences.";

}  // namespace rankdrill
