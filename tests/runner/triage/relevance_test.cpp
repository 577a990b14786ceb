// What is no part of the job's failure is left out, and what only looks so is not.
#include "tests/runner/triage/stories.h"

namespace rankdrill::triage::lines {
namespace {

TEST(OtherPrograms, ANameThatIsNotKnownMayBeTheJobs) {
  for (const char* name : {"gpt2cu", "mosaic-run", "chromegen"}) {
    const std::string kill = fmt::format("Out of memory: Killed process 77 ({})\n", name);
    EXPECT_THAT(verdicts_of(triage_of(kill)), ElementsAre("host-oom-kill medium")) << name;
    EXPECT_EQ(cause_of(triage_of(kill + rank(3, kKeyError))), "rank-exception") << name;
    EXPECT_EQ(cause_of(triage_of(fmt::format(
                  "NVRM: Xid (PCI:0000:3b:00): 31, pid=77, name={}, Ch 00000008", name))),
              "illegal-memory-access")
        << name;
  }
}

TEST(OtherPrograms, TheirTroubleIsNotTheJobs) {
  const char* const asked_by_the_job =
      "[ 9120.100100] python3 invoked oom-killer: order=0\n"
      "[ 9120.100200] Out of memory: Killed process 9999 (chrome) total-vm:912340kB";
  for (const std::string line :
       {"[   912.774] (EE) Caught signal 11 (Segmentation fault). Server aborting",
        "[ 9120.100200] Out of memory: Killed process 9999 (updatedb) total-vm:912340kB",
        asked_by_the_job,
        "NVRM: Xid (PCI:0000:3b:00): 31, pid=2210, name=Xorg, Ch 00000008, MMU Fault",
        "Mar  2 04:10:11 gpu12 backupd[812]: Caught signal 11 (Segmentation fault)",
        "Mar  2 04:10:11 gpu12 sshd[812]: error: accept: Too many open files",
        "Mar  2 04:10:11 gpu12 systemd[1]: grafana-server.service: Failed with result 'oom-kill'.",
        "2025-03-02 04:10:11 UTC [70] LOG:  server process (PID 8) was terminated by signal 11",
        "run.sh: line 3: 4412 Segmentation fault      (core dumped) nvtop"}) {
    const Report alone = triage_of(line);
    EXPECT_THAT(verdicts_of(alone), IsEmpty()) << line;
    EXPECT_THAT(alone.harmless, SizeIs(1)) << line;
    EXPECT_EQ(cause_of(triage_of(line + "\n" + rank(3, kKeyError))), "rank-exception") << line;
  }
  EXPECT_THAT(triage_of("Mar  2 04:10:11 gpu12 sshd[812]: Accepted publickey").harmless, IsEmpty());
}

TEST(OtherPrograms, TheJobsOwnRecordsAndTheNodesStay) {
  expect_causes({
      {"a trainer",
       "rank-segfault",
       {"Mar  2 04:10:11 gpu12 python3[812]: Fatal Python error: Segmentation fault"}},
      {"its script",
       "rank-segfault",
       {"Mar  2 04:10:11 gpu12 start.sh[8]: Segmentation fault (core dumped)"}},
      {"its own program",
       "rank-segfault",
       {"run.sh: line 3: 4412 Segmentation fault (core dumped) ./gpt2cu"}},
      {"the card itself",
       "gpu-off-bus",
       {"NVRM: Xid (PCI:0000:3b:00): 79, pid=2210, name=Xorg, GPU has fallen off the bus."}},
      {"killed for another's request",
       "host-oom-kill",
       {"chrome invoked oom-killer: order=0\nOut of memory: Killed process 7 (pt_main_thread)"}},
  });
  EXPECT_EQ(verdicts_of(triage_of("Out of memory: Killed process 77 (java)\n"
                                  "failed (exitcode: -9) local_rank: 1 (pid: 77)\n"))
                .at(0),
            "host-oom-kill high");
}

TEST(OldRecords, AreLeftOutUnlessTheJobsErrorCouldBeTheirEffect) {
  const std::string xid = "NVRM: Xid (PCI:0000:3b:00): 48, An uncorrectable double bit error\n";
  const std::string job = at("04 10:00:00", kStart + steps(1, 3));
  expect_causes({
      {"the same day of another year", "", {by("[Tue Mar  4 10:00:00 2025]", xid), job}},
      {"hours before the start",
       "rank-exception",
       {by("Mar  4 04:00:00 gpu1 kernel:", xid), job, kKeyError}},
      {"days before the kernel's last line",
       "rank-exception",
       {by("[ 9000.000000]", xid), "[990000.000000] docker0: port 1 entered forwarding state\n",
        kKeyError}},
      {"perhaps in another time zone",
       "ecc-error",
       {by("Mar  4 04:00:00 gpu1 kernel:", xid), job, kBadAccess}},
      {"and with only a timeout",
       "ecc-error",
       {by("Mar  4 04:00:00 gpu1 kernel:", xid), job, kTimedOut}},
      {"during the job", "ecc-error", {by("Mar  4 10:00:30 gpu1 kernel:", xid), job, kKeyError}},
  });
}

TEST(Order, ALineWithNoTimeIsNotPutBeforeWhatItFollows) {
  const std::string quiet = at("04 09:00:00", "loading\n");
  const Report victim = triage_of_files(
      {{"rank-0.log", quiet + kPeerClosed}, {"rank-1.log", at("04 10:00:00", kDiskFull)}});
  EXPECT_EQ(victim.first_error->rank, 1);
  const Report both =
      triage_of_files({{"rank-0.log", quiet + kDiskFull + at("04 10:20:00", "bye\n")},
                       {"rank-1.log", at("04 10:00:00", kDiskFull)}});
  EXPECT_EQ(both.findings.at(0).rank, 1);
  const Report culprit = triage_of_files(
      {{"rank-0.log", at("04 10:00:00", kPeerClosed)}, {"rank-1.log", quiet + kDiskFull}});
  EXPECT_EQ(culprit.first_error->rank, 1);
  EXPECT_EQ(triage_of(kKeyError + at("04 10:00:00", kWorkerFailed)).first_error->line, 3);
  const Report reported = triage_of_files(
      {{"launcher.log", at("04 10:00:00", kWorkerFailed)}, {"rank-0.log", quiet + kPeerClosed}});
  EXPECT_EQ(reported.first_error->rank, 0);
  // The clocks can also settle it.
  const Report settled = triage_of_files(
      {{"rank-0.log", at("04 08:00:00", kPeerClosed)}, {"rank-1.log", quiet + kDiskFull}});
  EXPECT_EQ(settled.first_error->rank, 0);
}

}  // namespace
}  // namespace rankdrill::triage::lines
