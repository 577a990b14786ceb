// An error that the job outlived is not its cause.
#include "tests/runner/triage/stories.h"

namespace rankdrill::triage::lines {
namespace {

TEST(Survival, AnErrorAfterWhichTheJobTrainsOnIsNotItsCause) {
  const std::string driver =
      by("(Driver pid=700)", "step:41 - actor/pg_loss:0.010\nstep:42 - actor/pg_loss:0.011\n");
  expect_causes({
      {"another process of Ray's", "", {by("(RewardWorker pid=731)", kKeyError), driver}},
      {"the same rank steps on", "", {rank(2, steps(1, 3) + kOutOfMemory + steps(4, 5))}},
      {"the rank speaks again",
       "",
       {rank(0, steps(1, 3)), rank(2, kKeyError), rank(2, "sample 88 gets 0\n"),
        rank(0, steps(4, 5))}},
      {"the others make many steps",
       "",
       {rank(0, steps(1, 3)), rank(2, kDiskFull), rank(0, steps(4, 20))}},
      {"a failed upload",
       "",
       {"subprocess.CalledProcessError: Command 'rsync' returned non-zero exit status 23.\n",
        steps(4, 6)}},
      {"and then a hang",
       "rank-hang",
       {steps(1, 3), kKeyError, steps(4, 20), kTimedOut, kWorkerFailed}},
      {"and then a mistake",
       "rank-exception",
       {kOutOfMemory, steps(4, 6), kKeyError, kWorkerFailed}},
      {"and then a peer's death",
       "peer-died",
       {rank(0, kKeyError + steps(4, 6) + kPeerClosed), kWorkerFailed}},
      {"and then the time limit",
       "time-limit",
       {kOutOfMemory, steps(4, 6), cancelled("TIME LIMIT")}},
      {"again and again", "", {kKeyError, steps(1, 3), kKeyError, steps(4, 4)}},
      {"in a long log",
       "rank-hang",
       {long_start(), rank(0, steps(1, 99)), rank(2, kKeyError), rank(0, steps(100, 150)),
        kTimedOut}},
  });
  const Report report = triage_of_files(
      {{"job.err", at("04 10:00:00", kDiskFull)},
       {"job.out", at("04 09:00:00", steps(1, 2)) + at("04 11:00:00", steps(3, 4))}});
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_THAT(report.harmless.at(0).says, HasSubstr("went on training"));
}

TEST(Survival, StepsAfterAnErrorDoNotAlwaysExcuseIt) {
  expect_causes({
      {"the others make a few steps", "rank-exception", {rank(2, kKeyError), rank(0, steps(4, 7))}},
      {"and time out", "rank-exception", {kKeyError, steps(4, 7), kTimedOut}},
      {"eight ranks log one step each",
       "gpu-oom",
       {kOutOfMemory, steps(4, 4), steps(4, 4), steps(4, 4), steps(4, 4), steps(4, 4), steps(4, 4),
        steps(4, 4), steps(4, 4)}},
      {"one of Ray's trainers dies",
       "rank-exception",
       {by("(Worker pid=7)", steps(1, 3) + kKeyError), by("(Worker pid=8)", steps(4, 5))}},
      {"a buffer is flushed at the exit",
       "rank-exception",
       {kKeyError, steps(1, 90), "srun: error: gpu12: task 0: Exited with exit code 1\n"}},
      {"the steps are older than the error",
       "disk-full",
       {at("04 10:00:00", kDiskFull), at("04 09:59:00", steps(1, 30))}},
      {"a loss that was NaN",
       "learning-rate-too-high",
       {steps(1, 3), "step 4 loss nan\n", steps(5, 30)}},
      {"a hot card", "thermal-throttle", {"HW Thermal Slowdown : Active\n", steps(1, 30)}},
      {"the kernel's log is pasted first",
       "host-oom-kill",
       {"[81234.551200] Out of memory: Killed process 7 (python3)\n", steps(1, 30)}},
  });
}

TEST(Survival, StepsThatOnlyStandBelowAnErrorDoNotExcuseIt) {
  const std::string all = steps(1, 20);
  const std::string uncaught =
      "Traceback (most recent call last):\n"
      "  File \"<frozen runpy>\", line 198, in _run_module_as_main\n";
  expect_causes({
      {"standard error, and then standard output", "disk-full", {kDiskFull, steps(700, 740)}},
      {"the same, with an hour of steps",
       "disk-full",
       {kDiskFull, at("04 09:00:00", all), at("04 10:00:00", steps(21, 40))}},
      {"a buffer, and then the others' timeout",
       "gpu-oom",
       {rank(3, kOutOfMemory), all, rank(0, kTimedOut)}},
      {"a buffer with a collector's times", "disk-full", {at("04 10:00:00", kDiskFull + all)}},
      {"the rest of a module's buffer", "disk-full", {all, uncaught, kDiskFull, steps(21, 60)}},
      {"two ranks' buffers", "gpu-oom", {kOutOfMemory, all, kOutOfMemory, all}},
      {"ranks' logs end to end", "disk-full", {all, all, kDiskFull, all, all}},
      {"the next rank got a step further",
       "disk-full",
       {kStart, all, kDiskFull, kStart, steps(1, 21)}},
      {"a neighbour's last step, and then the next log",
       "disk-full",
       {all, rank(1, kDiskFull), steps(21, 21), all}},
      {"pods' logs end to end",
       "disk-full",
       {by("[pod/w-0/main]", all + kDiskFull), by("[pod/w-1/main]", all)}},
      {"long logs end to end", "disk-full", {long_start(), steps(1, 99), kDiskFull, steps(1, 99)}},
      {"a sticky error", "illegal-memory-access", {all, kBadAccess, steps(21, 60)}},
      {"a sticky error that was caught",
       "illegal-memory-access",
       {rank(1, all + kBadAccess + "skipping batch\n" + steps(21, 60))}},
  });
}

TEST(Survival, NumbersTimesOrTheJobsOwnWordShowThatItWentOn) {
  const auto trainer = [](int epoch) {
    return fmt::format("{{'loss': 1.8, 'epoch': {}.5}}\n", epoch);
  };
  const auto batch = [](int done) { return fmt::format("Epoch: [2][{}/90] Loss 1.8\n", done); };
  expect_causes({
      {"steps", "", {steps(1, 20), kDiskFull, steps(21, 40)}},
      {"epochs", "", {trainer(1), kDiskFull, trainer(2), trainer(3)}},
      {"batches", "", {batch(10), kDiskFull, batch(20), batch(30)}},
      {"times", "", {at("04 10:00:00", kDiskFull + steps(1, 1)), at("04 10:01:00", steps(2, 3))}},
      {"a retry", "", {steps(1, 2), kOutOfMemory, "retrying with 16 samples\n", steps(1, 20)}},
      {"the end", "", {kOutOfMemory, steps(1, 20), kFinished}},
      {"a kill of something else",
       "",
       {"[81234.551200] Out of memory: Killed process 7 (indexer)\n", steps(1, 20), kFinished}},
  });
}

}  // namespace
}  // namespace rankdrill::triage::lines
