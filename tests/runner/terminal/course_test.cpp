#include "runner/terminal/course.h"

#include <fmt/format.h>

#include "tests/support/cli.h"

namespace rankdrill {
namespace {

// Courses made of tests/data/format-1.toml, whose job is short, are played in this process.
class CourseTest : public CliTest {
 protected:
  using Course = std::function<int(TerminalSession&, const std::vector<PlannedDrill>&)>;

  // The input never ends, so a course must be ended by a 'quit', its last drill or its clock.
  std::string play(int drills, const std::string& typed, const Course& course) {
    const Scenario scenario(sample_scenario() + kFollowUp, "sample", {});
    const Platform platform = choose_platform({.device = "virtual"});
    std::vector<PlannedDrill> planned;
    for (int seed = 1; seed <= drills; ++seed)
      planned.push_back({scenario.plan(seed, {2, 1}), platform});
    const Pipe input = make_pipe();
    write_all(input.write.get(), typed, "the input");
    EXPECT_NE(std::freopen(fmt::format("/proc/self/fd/{}", input.read.get()).c_str(), "r", stdin),
              nullptr);
    const Descriptor out = create_file(temp / "out");
    Screen screen(out.get());
    TerminalSession session{screen, std::chrono::minutes(30)};
    EXPECT_EQ(course(session, planned), kExitDone);
    return read_file(temp / "out");
  }

  static Course exam_of(Clock::duration limit) {
    return [=](TerminalSession& session, const auto& drills) {
      return sit_exam(session, drills, limit);
    };
  }

  static std::vector<HistoryEntry> recorded() { return AttemptRecorder().history(); }

  static constexpr const char* kFollowUp = R"(
[[question]]
text = "What next?"
option = [{ text = "This", right = true, why = "So." }, { text = "That", right = false, why = "No." }]
)";
  const std::string right = "diagnose\nmissing-data\nnode1\ncannot open\n";
};

TEST_F(CourseTest, AnExamHoldsEveryAnswerToTheEnd) {
  const std::string out = play(3,
                               "hint\nhelp\n" + right + "Copy the data again\n" +
                                   "diagnose\ngpu-oom\njob\nskip\nHalve the batch\nreveal\n",
                               exam_of(std::chrono::hours(1)));
  const std::size_t end = out.find("The exam is over.");
  ASSERT_NE(end, std::string::npos) << out;
  const std::string during = out.substr(0, end);
  EXPECT_THAT(during, AllOf(ContainsRegex(R"(\[[0-9]+:[0-9]{2} left\] drill> )"),
                            HasSubstr("an exam has no hints"), HasSubstr("Incident 3 of 3")));
  for (const char* secret : {"Score", "/100", "worked", "not work", "The explanation.", "Hint 1",
                             "three hints", "What next?", "sample-drill"})
    EXPECT_THAT(during, Not(HasSubstr(secret)));
  EXPECT_THAT(out.substr(end),
              AllOf(HasSubstr("Debrief of incident 3"), HasSubstr("Score: 100/100"),
                    HasSubstr("your first fix was wrong"), HasSubstr("Exam: 100/300"),
                    HasSubstr("1 of 3 causes right")));
  for (const auto& run : fs::directory_iterator(temp / "home/runs"))
    EXPECT_FALSE(fs::exists(run.path() / "reruns"));
  EXPECT_THAT(recorded(),
              AllOf(testing::SizeIs(3), testing::Each(testing::Field(&HistoryEntry::exam, true))));
}

TEST_F(CourseTest, AnExamEndsByItselfWhenTimeIsUp) {
  EXPECT_THAT(
      play(2, "", exam_of(Milliseconds(100))),
      AllOf(HasSubstr("Time is up."), Not(HasSubstr("Incident 2")), HasSubstr("Exam: 0/200"),
            HasSubstr("out of time"), HasSubstr("The explanation.")));
}

TEST_F(CourseTest, AnExamTakesNoLateAnswer) {
  EXPECT_THAT(play(1, right, exam_of(Clock::duration(1))), HasSubstr("Exam: 0/100"));
  EXPECT_THAT(recorded(), ElementsAre(testing::Field(&HistoryEntry::said, "")));
}

TEST_F(CourseTest, ATrackDebriefsEachDrillAndCanBeLeft) {
  const std::string out =
      play(3, "reveal\nquit\n", [](TerminalSession& session, const auto& drills) {
        return play_track(session, {.title = "Samples", .scenarios = {"a", "b", "c", "d"}}, drills);
      });
  EXPECT_LT(out.find("The explanation."), out.find("Drill 2 of 3"));
  EXPECT_THAT(out, AllOf(HasSubstr("3 of its 4 drills"), HasSubstr("stays hidden"),
                         Not(HasSubstr("Drill 3")), HasSubstr("Samples: 0/100")));
  EXPECT_EQ(recorded().size(), 1);
}

TEST_F(CourseTest, BothRunFromTheCommandLine) {
  const Result exam = rankdrill({"drill", "--exam", "--minutes", "5", "--seed", "1"});
  EXPECT_TRUE(exam.status.ok()) << exam.err;
  EXPECT_THAT(exam.out, AllOf(HasSubstr("8 incidents in 5 minutes"), HasSubstr("Exam: 0/800"),
                              Not(HasSubstr("Debrief"))));
  const Result track = rankdrill({"drill", "--track", "first-week", "--seed", "1"});
  EXPECT_TRUE(track.status.ok()) << track.err;
  EXPECT_THAT(track.out, AllOf(HasSubstr("First week on call"), HasSubstr("Drill 1 of")));
  EXPECT_THAT(recorded(), IsEmpty());
}

TEST_F(CourseTest, TracksAreListedWithoutTheirAnswers) {
  EXPECT_THAT(rankdrill({"list", "--tracks"}).out,
              AllOf(HasSubstr("First week on call (10 drills)"), Not(HasSubstr("gpu-oom"))));
  const auto json = nlohmann::json::parse(rankdrill({"list", "--tracks", "--json"}).out);
  EXPECT_EQ(json.size(), 7);
  EXPECT_EQ(json[0]["id"], "first-week");
}

TEST_F(CourseTest, FlagsThatConflictAreRefused) {
  const std::vector<std::pair<Strings, std::string>> cases = {
      {{"drill", "--track", "networkin"}, "did you mean 'networking'?"},
      {{"drill", "--track", "hardware", "--exam"}, "--track does not go with --exam"},
      {{"drill", "--exam", "--code", "A"}, "--code does not go with --exam"},
      {{"drill", "--track", "hardware", "--code", "A"}, "--code does not go with --track"},
      {{"drill", "gpu-oom", "--exam"}, "--exam picks its own drills"},
      {{"drill", "gpu-oom", "--track", "hardware"}, "--track picks its own drills"},
      {{"drill", "--minutes", "5"}, "--minutes needs --exam"},
      {{"drill", "--exam", "--minutes", "0"}, "from 1 to 1440"},
      {{"list", "--tracks", "--where"}, "--where does not go with --tracks"}};
  for (const auto& [arguments, message] : cases) {
    const Result result = rankdrill(arguments);
    EXPECT_EQ(result.status.code, 2) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace rankdrill
