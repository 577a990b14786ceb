// A log of several attempts is judged by its last.
#include "tests/runner/triage/stories.h"

namespace rankdrill::triage::lines {
namespace {

TEST(JobAttempts, ALogOfSeveralIsJudgedByItsLast) {
  const std::string limit = cancelled("TIME LIMIT");
  const std::string will_restart =
      "[default] Worker group FAILED. 2/3 attempts left; will restart worker group\n";
  expect_causes({
      {"months apart",
       "time-limit",
       {rank(1, by("2026-01-04 02:11:40", kOutOfMemory)), rank(0, at("04 02:11:40", steps(12, 13))),
        limit}},
      {"weeks apart, with no steps",
       "time-limit",
       {at("01 02:00:00", kOutOfMemory), cancelled("TIME LIMIT", "2026-03-20T02:13:00")}},
      {"two errors days apart",
       "rank-exception",
       {at("01 02:00:00", kOutOfMemory), at("03 02:00:00", "loading\n"), kKeyError}},
      {"the steps go straight on",
       "rank-exception",
       {steps(1, 3), cancelled("NODE FAILURE"), steps(4, 5), rank(2, kKeyError)}},
      {"hours apart",
       "time-limit",
       {rank(1, at("03 22:11:40", kOutOfMemory)), rank(0, at("04 02:11:40", steps(12, 12))),
        limit}},
      {"times of day alone",
       "time-limit",
       {rank(1, by("10:00:00", kOutOfMemory)), rank(0, by("12:00:00", steps(12, 13))), limit}},
      {"requeued, with no dates",
       "time-limit",
       {steps(1, 3), rank(1, kOutOfMemory), cancelled("JOB REQUEUE"), kResume, steps(3, 4), limit}},
      {"requeued, with no start either",
       "time-limit",
       {rank(1, kOutOfMemory), kWorkerFailed, rank(0, steps(1200, 1201)), limit}},
      {"preempted, and then a hang",
       "rank-hang",
       {kStart, steps(1, 3), cancelled("PREEMPTION"), kStart, steps(4, 5), rank(0, kTimedOut)}},
      {"a lost node, and then a mistake",
       "rank-exception",
       {kStart, steps(1, 3), cancelled("NODE FAILURE"), kStart, rank(2, kKeyError), kWorkerFailed}},
      {"an elastic restart",
       "rank-exception",
       {rank(1, kOutOfMemory), kWorkerFailed, will_restart, "[default] Starting worker group\n",
        rank(2, kKeyError), kWorkerFailed}},
      {"an elastic restart that torchrun does not log",
       "rank-exception",
       {steps(1, 5), rank(1, kOutOfMemory), kWorkerFailed, steps(1, 2), rank(2, kKeyError),
        kWorkerFailed}},
      {"one rank fails twice before any step",
       "rank-exception",
       {rank(1, kDiskFull), kWorkerFailed, rank(1, kKeyError), kWorkerFailed}},
      {"a restarted pod that is well",
       "",
       {by("[pod/w-0/main]", kStart + steps(1, 3) + kOutOfMemory + kStart + steps(1, 5))}},
      {"a restart that finishes",
       "",
       {kStart, steps(1, 3), kDiskFull, kWorkerFailed, kStart, kResume, steps(3, 6), kFinished}},
      {"a NaN that the restart undid",
       "",
       {steps(1, 3), "step 4 loss nan\n", kResume, steps(3, 6)}},
      {"the third of three",
       "disk-full",
       {kStart, steps(1, 2), kOutOfMemory, kWorkerFailed, kStart, steps(1, 3), kKeyError,
        kWorkerFailed, kStart, steps(1, 2), kDiskFull, kWorkerFailed}},
      {"in a long log",
       "rank-exception",
       {long_start(), kStart, steps(1, 99), kOutOfMemory, kWorkerFailed, kStart, steps(80, 130),
        kKeyError}},
  });
}

TEST(JobAttempts, OneAttemptIsNotTakenForTwo) {
  const std::string culprit = kStart + steps(1, 30) + kOutOfMemory + kWorkerFailed;
  const std::string victim = kStart + steps(1, 31) + kPeerClosed + kWorkerFailed;
  expect_causes({
      {"two nodes' logs end to end", "gpu-oom", {culprit, victim}},
      {"the same, by pod",
       "gpu-oom",
       {by("[pod/w-0/main]", culprit), by("[pod/w-1/main]", victim)}},
      {"the second pod only hangs",
       "gpu-oom",
       {by("[pod/w-0/main]", culprit), by("[pod/w-1/main]", kStart + steps(1, 31))}},
      {"only the second node logs steps", "gpu-oom", {kStart, kOutOfMemory, kWorkerFailed, victim}},
      {"the second node's clock starts over",
       "gpu-oom",
       {at("04 10:00:00", kStart), at("04 11:00:00", kOutOfMemory), kWorkerFailed,
        at("04 10:00:01", kStart), at("04 10:59:00", steps(1, 30)), at("04 11:00:05", kKeyError)}},
      {"a slow node starts after a quick one has failed",
       "disk-full",
       {at("04 10:00:00", kStart), at("04 10:00:01", kDiskFull), kWorkerFailed,
        at("04 10:00:40", kStart), at("04 10:10:40", kTimedOut)}},
      {"the survivors step on, and hang until the limit",
       "gpu-oom",
       {rank(0, steps(1, 3)), rank(1, kOutOfMemory), kWorkerFailed, rank(0, steps(4, 5)),
        cancelled("TIME LIMIT")}},
      {"standard error, and then standard output",
       "gpu-oom",
       {kOutOfMemory, kWorkerFailed, kStart, steps(1, 30)}},
      {"a hang of two days",
       "gpu-oom",
       {at("01 02:00:00", kOutOfMemory), cancelled("TIME LIMIT", "2026-03-03T02:13:00")}},
      {"the log ends before the restart",
       "gpu-oom",
       {culprit, "[default] Worker group FAILED. 2/3 attempts left; will restart worker group\n"}},
      {"a step in the grace period",
       "preempted",
       {steps(1, 3), cancelled("PREEMPTION"), steps(4, 5)}},
      {"the launcher's summary names the rank again",
       "illegal-memory-access",
       {rank(1, "RuntimeError: CUDA error: an illegal memory access was encountered\n"),
        kWorkerFailed, "rank : 1 (local_rank: 1)\nexitcode : -11 (pid: 4412)\n"}},
  });
}

TEST(JobAttempts, FilesAreToldApartByTheirDatesOrNames) {
  const std::string first = kStart + steps(1, 3) + kOutOfMemory + kWorkerFailed;
  const std::string last = kStart + steps(3, 6) + kKeyError + kWorkerFailed;
  const std::vector<std::map<std::string, std::string>> restarts = {
      {{"z.log", at("04 10:00:00", first)}, {"a.log", at("04 10:02:00", last)}},
      {{"z.log", at("01 10:00:00", steps(1, 3)) + kOutOfMemory},
       {"a.log", at("04 09:00:00", last)}},
      {{"attempt_9/1/stderr.log", first}, {"attempt_10/0/stderr.log", last}},
      {{"pods/ml_w-0_77/main/0.log", first}, {"pods/ml_w-0_77/main/1.log", last}},
      {{"slurm-99.out", first}, {"slurm-100.out", last}},
      {{"rank-0.log", kStart + steps(1, 3) + kPeerClosed + last},
       {"rank-1.log", std::string(kStart) + kOutOfMemory + kStart + kPeerClosed}},
      {{"job.log", at("04 10:00:00", first) + at("04 10:05:00", last)},
       {"syslog", "Mar  4 10:00:00 gpu1 kernel: Out of memory: Killed process 7 (python3)\n"}},
  };
  for (const auto& files : restarts) {
    const Report report = triage_of_files(files);
    EXPECT_THAT(verdicts_of(report), ElementsAre("rank-exception high")) << files.begin()->first;
    EXPECT_THAT(report.harmless.at(0).says, HasSubstr("earlier attempt"));
    EXPECT_THAT(report.first_error->text, HasSubstr("KeyError"));
  }
  const std::vector<std::map<std::string, std::string>> one_attempt = {
      {{"rank-1.log", at("04 10:00:00", first)}, {"rank-0.log", at("04 10:10:00", kTimedOut)}},
      {{"rank-1.log", at("04 10:00:00", first)},
       {"rank-0.log", at("04 18:00:00", kStart + steps(1, 3) + kPeerClosed)}},
      {{"job.log", at("04 10:00:00", first)}, {"nccl-test.log", at("04 12:00:00", kStart)}},
      {{"node1/attempt_0/stderr.log", first}, {"node2/attempt_1/stderr.log", kPeerClosed}},
      {{"slurm-99.out", first}, {"slurm-100.out", "\n"}},
  };
  for (const auto& files : one_attempt)
    EXPECT_EQ(cause_of(triage_of_files(files)), "gpu-oom") << files.rbegin()->second;
}

TEST(JobAttempts, OneThatHasOnlyStartedReplacesNothing) {
  const std::string failed = kStart + steps(1, 9) + rank(1, kDiskFull) + cancelled("JOB REQUEUE");
  EXPECT_EQ(cause_of(triage_of(failed + kStart)), "disk-full");
  EXPECT_EQ(cause_of(triage_of(failed + kStart + kResume)), "disk-full");
  EXPECT_EQ(cause_of(triage_of_files({{"slurm-7.out", failed}, {"slurm-8.out", kStart}})),
            "disk-full");
  // Unless it trains in another node's log.
  const Report report = triage_of_files(
      {{"a.log", failed + kStart},
       {"b.log", kStart + steps(1, 9) + cancelled("JOB REQUEUE") + kStart + steps(9, 30)}});
  EXPECT_THAT(verdicts_of(report), IsEmpty());
}

TEST(JobAttempts, OneThatMadeNoStepKeepsTheFailureBeforeItAsACandidate) {
  const std::string full = kStart + steps(1, 9) + kDiskFull + kWorkerFailed;
  const std::string broken = std::string(kStart) + kResume + kKeyError + kWorkerFailed;
  const std::string older = kStart + steps(1, 3) + kBadAccess + kWorkerFailed;
  const std::string many = older + full + broken + broken;
  for (const Report& report : {triage_of(full + broken), triage_of(many),
                               triage_of_files({{"slurm-7.out", full}, {"slurm-8.out", broken}})}) {
    ASSERT_THAT(verdicts_of(report), ElementsAre("rank-exception medium", "disk-full medium"));
    EXPECT_THAT(report.findings[1].evidence.at(0).says, HasSubstr("earlier attempt"));
    EXPECT_THAT(report.harmless, IsEmpty());
  }
  for (const std::string& log :
       {broken + broken, at("01 02:00:00", full) + at("09 02:00:00", broken)})
    EXPECT_THAT(verdicts_of(triage_of(log)), ElementsAre("rank-exception high")) << log;
}

TEST(JobAttempts, ARankIsOnTheNodeOfTheLast) {
  const auto start_on = [](const std::string& node) {
    return node + ":70:70 [0] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 0\n";
  };
  const std::string first = start_on("old1") + steps(1, 3) + cancelled("JOB REQUEUE") + kStart;
  EXPECT_EQ(triage_of(first + start_on("new1") + rank(1, kDiskFull)).findings.at(0).node, "new1");
  EXPECT_EQ(triage_of(first + rank(1, kDiskFull)).findings.at(0).node, "");
}

}  // namespace
}  // namespace rankdrill::triage::lines
