#include <fcntl.h>

#include "runner/catalogue/scenario.h"
#include "runner/record/history.h"
#include "tests/runner/record/sample_record.h"
#include "tests/support/cli.h"

namespace rankdrill {
namespace {

class ProgressTest : public CliTest {
 protected:
  static nlohmann::json progress(const std::string& learner = "") {
    const Result result = rankdrill({"progress", "--json", "--learner", learner});
    EXPECT_TRUE(result.status.ok()) << result.err;
    return nlohmann::json::parse(result.out);
  }

  static nlohmann::json row(const nlohmann::json& rows, const char* key, const char* value) {
    return *std::ranges::find_if(rows, [&](const auto& each) { return each[key] == value; });
  }

  // A saved run is played without running a job.
  const Strings saved_drill = {"drill", RANKDRILL_SOURCE_DIR "/tests/data/run-format-1"};
  const fs::path file = Database::usual_file();
};

TEST_F(ProgressTest, AnEmptyRecordIsNoError) {
  EXPECT_THAT(rankdrill({"progress"}).out, HasSubstr("no attempts yet"));
  const nlohmann::json json = progress();
  EXPECT_EQ(json["attempts"], 0);
  EXPECT_EQ(json["causes"].size(), all_causes().size());
  EXPECT_EQ(json["families"][0]["mastery"], 0);
  for (const char* list : {"learners", "confusions", "recent"})
    EXPECT_EQ(json[list], nlohmann::json::array());
}

TEST_F(ProgressTest, TheJsonAddsUpTheAttempts) {
  write_sample_record(file);
  const nlohmann::json json = progress();
  EXPECT_EQ(json["learners"], R"(["Ada"])"_json);
  EXPECT_EQ(json["attempts"], 6);
  EXPECT_EQ(json["right"], 2);
  EXPECT_EQ(row(json["families"], "family", "storage"),
            R"({"family": "storage", "causes": 6, "seen": 1, "mastered": 1,
                "mastery": 0.16666666666666666, "attempts": 2, "right": 2})"_json);
  EXPECT_EQ(row(json["causes"], "cause", "gpu-oom"),
            R"({"cause": "gpu-oom", "title": "The micro batch does not fit in GPU memory",
                "family": "memory", "attempts": 2, "right": 0, "box": 1, "due": true,
                "needs_pytorch": false})"_json);
  ASSERT_EQ(json["confusions"].size(), 2);
  EXPECT_EQ(json["confusions"][0]["taken_for"]["id"], "gpu-memory-leak");
  EXPECT_EQ(json["confusions"][0]["count"], 2);
  EXPECT_EQ(json["recent"][0]["cause"], R"({"id": "cosmic-ray", "title": "cosmic-ray"})"_json);
  EXPECT_EQ(json["recent"][1]["said"], nullptr);
  EXPECT_EQ(progress("Ada")["recent"][0]["front"], "room");
}

TEST_F(ProgressTest, TheTextShowsMasteryAndConfusions) {
  write_sample_record(file);
  EXPECT_THAT(rankdrill({"progress"}).out,
              AllOf(HasSubstr("2 right in 6 attempts"), ContainsRegex("storage .* 17% +1/6 +1/6"),
                    HasSubstr("2 × The micro batch"), HasSubstr("in a room: Ada.")));
  const Result unknown = rankdrill({"progress", "--learner", "Adda"});
  EXPECT_EQ(unknown.status.code, 2);
  EXPECT_THAT(unknown.err, HasSubstr("did you mean 'Ada'?"));
}

TEST_F(ProgressTest, GivingUpIsAMissAndLeavingIsNothing) {
  rankdrill(saved_drill, "diagnose\na\nquit\n");
  EXPECT_EQ(progress()["attempts"], 0);
  rankdrill(saved_drill, "reveal\n");
  rankdrill(saved_drill, "hint\ndiagnose\nmissing-data\njob\nskip\n");
  const nlohmann::json recent = progress()["recent"];
  ASSERT_EQ(recent.size(), 2);
  EXPECT_EQ(recent[0]["right"], true);
  EXPECT_EQ(recent[0]["points"], 35);
  EXPECT_EQ(recent[0]["front"], "terminal");
  EXPECT_TRUE(recent[0]["seconds"].is_number());
  EXPECT_EQ(recent[1]["right"], false);
  EXPECT_EQ(recent[1]["seconds"], nullptr);
}

TEST_F(ProgressTest, ACommittedDiagnosisOutlivesAKill) {
  const Pipe input = make_pipe();
  const Descriptor out = create_file(temp / "out");
  Command drill = command(saved_drill);
  drill.descriptors = {{0, input.read.get()}, {1, out.get()}};
  Process process = spawn(drill);
  write_all(input.write.get(), "diagnose\ngpu-oom\njob\nskip\n", "the input");
  ASSERT_TRUE(eventually(
      [&] { return read_file(temp / "out").find("What do you do") != std::string::npos; }));
  process.signal(SIGKILL);
  process.wait();
  EXPECT_EQ(progress()["recent"][0]["said"]["id"], "gpu-oom");
}

TEST_F(ProgressTest, BothStagesOfACompoundIncidentAreRecorded) {
  const Plan plan = builtin_scenario("batch-then-ecc").value().plan(1, {});
  const std::string cure = std::ranges::find_if(plan.fixes, &Fix::cures)->text;
  rankdrill({"drill", "batch-then-ecc", "--seed", "1"},
            "diagnose\ngpu-oom\njob\nskip\n" + cure + "\nreveal\n");
  Database database(file);
  const std::vector<HistoryEntry> attempts = history_of(database, "");
  ASSERT_EQ(attempts.size(), 2);
  EXPECT_TRUE(attempts[0].is_right());
  EXPECT_GE(attempts[0].points, 65);  // With the fix, which came after the first write.
  EXPECT_EQ(attempts[1].scenario, "batch-then-ecc");
  EXPECT_EQ(attempts[1].cause, "ecc-error");
}

TEST_F(ProgressTest, ADrillPlaysWhenTheRecordIsUnusable) {
  fs::create_directories(file.parent_path());
  write_file(file, "not a database");
  const Result result = rankdrill(saved_drill, "diagnose\nmissing-data\njob\nskip\n");
  EXPECT_TRUE(result.status.ok());
  EXPECT_THAT(result.out, HasSubstr("Score: 45/100"));
  EXPECT_THAT(split_lines(result.err),
              ElementsAre(AllOf(HasSubstr("not recorded"), HasSubstr("is damaged"))));
  EXPECT_EQ(read_file(file), "not a database");
}

}  // namespace
}  // namespace rankdrill
