// The scheduler that runs a World's job, and the ways in which a healthy job is stopped from
// outside.
#pragma once

#include <string>

#include "base/text.h"

namespace rankdrill {

enum class Scheduler { kNone, kSlurm };
// In the order of the enum, as --scheduler, scenarios and run.json write them.
inline Strings scheduler_names() { return {"none", "slurm"}; }
inline std::string name_of(Scheduler scheduler) {
  return scheduler_names().at(static_cast<int>(scheduler));
}

// The node on which Slurm's controller runs, and from which jobs are submitted.
inline constexpr const char* kLoginNode = "login";

// All three partitions have every node. A job in the last preempts those in the first.
inline constexpr const char* kUsualPartition = "batch";
inline constexpr const char* kProtectedPartition = "reserved";
inline constexpr const char* kUrgentPartition = "urgent";

struct SchedulerPlan {
  Scheduler kind = Scheduler::kNone;
  // The drill is the same with no scheduler, and runs so where Slurm cannot be had.
  bool is_optional = false;
  int first_job_id = 1;  // The number by which the alert calls the job.
  // What the job's script asks for.
  std::string partition = kUsualPartition;
  bool requeues = false;
};

// Befalls every run of the job, once all its ranks have finished `step`.
struct Interruption {
  // All but the last are Slurm's doing.
  enum Kind { kPreemption, kJobCancelled, kStepCancelled, kTimeLimit, kHangup };
  Kind kind;
  int step;
  int node = 0;  // The index of the one whose terminal hangs up.
};

}  // namespace rankdrill
