#include "runner/causes/cause_library.h"

#include <re2/re2.h>

#include <set>

#include "base/errors.h"
#include "base/spelling.h"
#include "base/temporary_path.h"
#include "runner/causes/look_alikes.h"
#include "tests/runner/causes/sample_cause.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

Strings ids_in(const CauseGroup& group) {
  Strings ids;
  for (const Cause* cause : group) ids.push_back(cause->id);
  return ids;
}

class CauseLibraryTest : public testing::Test {
 protected:
  CauseLibrary library_with(const std::string& text) const {
    write_file(site / "mine.toml", text);
    return {built_in_cause_folder(), site.path()};
  }

  TempFolder site;
};

TEST(BuiltInCauses, EachIsOneFileThatIsNamedForIt) {
  const CauseLibrary library(built_in_cause_folder(), std::nullopt);
  std::set<std::string> titles;
  for (const Cause* cause : library.known_to_triage) {
    EXPECT_EQ(cause->file, built_in_cause_folder() / cause->family / (cause->id + ".toml"));
    EXPECT_TRUE(titles.insert(lowercase(cause->title)).second) << cause->title;
    EXPECT_EQ(cause->also_called.empty(), cause->triage_only) << cause->id;
  }
}

// A seed picks a group by its position, so a drill code depends on this order.
TEST(BuiltInCauses, KeepTheOrderOfTheirGroups) {
  EXPECT_EQ(all_causes().front().id, "wrong-master-addr");
  const std::vector<CauseGroup> groups = wide_groups_of(find_cause("node-lost"));
  ASSERT_THAT(groups, SizeIs(2));
  EXPECT_THAT(ids_in(groups[0]),
              ElementsAre("host-oom-kill", "time-limit", "rank-segfault", "node-lost"));
  EXPECT_THAT(ids_in(groups[1]),
              ElementsAre("link-down", "node-lost", "rank-hang", "storage-stall"));
  EXPECT_THAT(close_groups_of(find_cause("node-lost")), ElementsAre(groups[1]));
}

TEST(BuiltInCauses, MissingOnesAreTheInstallationsFault) {
  EXPECT_THROW(CauseLibrary(TempFolder().path(), std::nullopt), CannotRun);
}

TEST(StoredCause, ThatIsNoLongerKnownIsCalledByItsId) {
  EXPECT_THROW(find_cause("long-gone"), BadInput);
  EXPECT_EQ(stored_cause("long-gone").title, "long-gone");
  EXPECT_EQ(&stored_cause("long-gone"), &stored_cause("long-gone"));
  EXPECT_EQ(&stored_cause("gpu-oom"), &find_cause("gpu-oom"));
}

TEST_F(CauseLibraryTest, ASiteFileReadsTheSameHoweverItWasSaved) {
  std::string windows = sample_cause();
  RE2::GlobalReplace(&windows, "\n", "\r\n");
  for (const std::string& text :
       {sample_cause(), windows, "\xEF\xBB\xBF" + windows,
        sample_cause({{"\"A node", "\"  A node"}, {"system\"\nl", "system \"\nl"}})}) {
    const CauseLibrary library = library_with(text);
    EXPECT_THAT(library.site_mistakes, IsEmpty());
    const Cause& cause = library.catalogue.back();
    EXPECT_EQ(cause.title, kSampleCauseTitle);
    EXPECT_EQ(cause.notes.shows, "It shows as files that vanish on one node.");
    EXPECT_THAT(ids_in(cause.look_alikes),
                ElementsAre("scratch-evicted", "storage-stall", "disk-full"));
    EXPECT_THAT(cause.advice.explains, ElementsAre("missing-data"));
    EXPECT_FALSE(cause.is_built_in);
  }
}

TEST_F(CauseLibraryTest, AMistakeIsReportedWithItsLine) {
  struct Case {
    std::string from, to, line, message;
  };
  for (const auto& [from, to, line, message] : std::vector<Case>{
           {"format = 1", "format = 2", "1", "needs a newer one"},
           {"id = ", "id ", "2", "expected '='"},
           {"scratch-evicted", "gpu-oom", "2", "memory/gpu-oom.toml also has the id 'gpu-oom'"},
           {"scratch-evicted", "Scratch Evicted", "2", "lower-case letters"},
           {"scratch-evicted", "b", "2", "2 to 64"},
           {"parallel-file-system", "<b>", "3", "a family is"},
           {"title", "titel", "4", "did you mean 'title'"},
           {kSampleCauseTitle, "the CHECKPOINT volume is full", "4", "has the same title"},
           {kSampleCauseTitle, "gpu-oom", "4", "has the same title or id"},
           {kSampleCauseTitle, "\\u001b[2J", "4", "plain characters"},
           {kSampleCauseTitle, std::string(81, 'x'), "4", "up to 80"},
           {"storage-stall", "storage-stal", "5", "did you mean 'storage-stall'"},
           {"storage-stall", "disk-full", "5", "listed twice"},
           {"storage-stall", "peer-died", "5", "only triage knows"},
           {"\"storage-stall\", ", "", "5", "at least two"},
           {"link-down", "disk-full", "6", "already one of the look-alikes"},
           {"shows", "hints = ['One.']\nshows", "8", "two hints"},
           {"shows", "trap", "1", "has no 'shows'"},
           {"missing-data", "missing-date", "16", "did you mean 'missing-data'"}}) {
    const CauseLibrary library = library_with(sample_cause({{from, to}}));
    EXPECT_THAT(library.site_mistakes,
                ElementsAre(AllOf(HasSubstr("mine.toml:" + line + ": "), HasSubstr(message))))
        << to;
    EXPECT_TRUE(find_named("cause", "gpu-oom", library.catalogue, &Cause::id).is_built_in);
  }
}

TEST_F(CauseLibraryTest, SiteCausesCanNameEachOtherAndOutliveEachOther) {
  write_file(site / "zz.toml",
             sample_cause({{"scratch-evicted", "quota-hit"}, {"A node", "None"}}));
  const std::string text = sample_cause({{"disk-full", "quota-hit"}});
  EXPECT_THAT(library_with(text).site_mistakes, IsEmpty());
  fs::remove(site / "zz.toml");
  const CauseLibrary library = library_with(text);
  EXPECT_THAT(library.site_mistakes, ElementsAre(HasSubstr("unknown cause 'quota-hit'")));
  EXPECT_EQ(library.catalogue.back().id, "scratch-evicted");
}

TEST_F(CauseLibraryTest, ASiteCanMakeDrillsOfACauseThatOnlyTriageKnew) {
  const CauseLibrary library = library_with(sample_cause({{"scratch-evicted", "peer-died"}}));
  EXPECT_THAT(library.site_mistakes, IsEmpty());
  EXPECT_EQ(library.catalogue.back().id, "peer-died");
}

TEST_F(CauseLibraryTest, ASitesCauseKeepsAnIdThatALaterReleaseHasTaken) {
  const CauseLibrary library = library_with(sample_cause({{"scratch-evicted", "nvlink-error"}}));
  EXPECT_THAT(library.site_mistakes, IsEmpty());
  EXPECT_EQ(std::ranges::count(library.catalogue, "nvlink-error", &Cause::id), 1);
  EXPECT_EQ(library.catalogue.back().id, "nvlink-error");
  EXPECT_FALSE(library.catalogue.back().is_built_in);
}

}  // namespace
}  // namespace rankdrill
