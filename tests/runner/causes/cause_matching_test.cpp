#include "runner/causes/cause_matching.h"

#include "base/files.h"
#include "base/text.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

Strings ids_listed_for(std::string_view typed) {
  Strings ids;
  for (const Cause* cause : likeliest_causes(typed)) ids.emplace_back(cause->id);
  return ids;
}

TEST(CauseMatching, AnIdOrATitleIsItsCauseAlone) {
  for (const Cause& cause : all_causes()) {
    EXPECT_THAT(ids_listed_for(cause.id), ElementsAre(cause.id));
    EXPECT_THAT(ids_listed_for(" " + lowercase(cause.title)), ElementsAre(cause.id));
    std::string spaced(cause.id);
    std::ranges::replace(spaced, '-', ' ');
    EXPECT_EQ(ids_listed_for(spaced).at(0), cause.id);
  }
}

TEST(CauseMatching, PutsWhatAnEngineerMeansFirst) {
  for (const auto& [typed, id] : std::vector<std::pair<std::string, std::string>>{
           {"MASTER_ADDR is wrong on node1", "wrong-master-addr"},
           {"the nodes disagree on MASTER_PORT", "wrong-master-port"},
           {"CUDA_VISIBLE_DEVICES", "invalid-device-ordinal"},
           {"the OOM killer got rank 2", "host-oom-kill"},
           {"rank 3 deadlocked", "rank-hang"},
           {"node 3 is down", "node-lost"},
           {"eth0 went down on node3", "link-down"},
           {"the IB cable of node1 died in step 6", "ib-completion-error"},
           {"node1's HCA had a fatal error", "ib-adapter-lost"},
           {"opensm is not running", "ib-port-down"},
           {"the infiniband port on node1 is disabled", "ib-port-down"},
           {"the GID index points at RoCE v1", "roce-gid"},
           {"ulimit -l is 64", "memlock-limit"},
           {"Xid 79", "gpu-off-bus"},
           {"/dev/shm is too small", "shm-too-small"},
           {"checkpiont is corrupted", "corrupt-checkpoint"},
           {"a firewall is blocking the master port", "firewall-master-port"}}) {
    EXPECT_EQ(ids_listed_for(typed).at(0), id) << typed;
  }
}

TEST(CauseMatching, WordsThatFitSeveralListThem) {
  EXPECT_THAT(ids_listed_for("the batch is too small"),
              testing::IsSupersetOf({"batch-too-small", "noisy-gradients"}));
  EXPECT_THAT(ids_listed_for("mtu or dns"),
              testing::UnorderedElementsAre("unresolvable-master", "mtu-blackhole"));
}

// The phrasings are model-labelled, and were written without sight of the synonyms under causes/.
// They stay a fair measure only while those are not tuned to them. For the causes that need
// PyTorch, and the three ways to stop a healthy job, they are a weaker one: one model wrote both.
TEST(CauseMatching, ListsTheMeantCauseFor95PercentOfUnseenPhrasings) {
  const Strings rows = split_lines(read_file(RANKDRILL_SOURCE_DIR "/tests/data/typed-causes.tsv"));
  const auto total = std::ssize(rows) - 1;
  ASSERT_GE(total, 200);
  int listed = 0;
  int first = 0;
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    const Strings cells = split_at(*row, '\t');
    const Strings ids = ids_listed_for(cells.at(0));
    ASSERT_LE(ids.size(), 3);
    listed += static_cast<int>(std::ranges::count(ids, find_cause(cells.at(1)).id));
    first += !ids.empty() && ids[0] == cells[1] ? 1 : 0;
  }
  std::printf("of %td phrasings, %d listed and %d first\n", total, listed, first);
  EXPECT_GE(100 * listed, 95 * total);
}

TEST(CauseMatching, UnknownWordsListNothingAndAreNeverSyntax) {
  for (const char* typed : {"", "the", "gremlins", "\"", "* OR (", "ø", "\xff\xfe", "NEAR(a"})
    EXPECT_THAT(ids_listed_for(typed), IsEmpty()) << typed;
  EXPECT_EQ(ids_listed_for("\"mtu\" AND* ^(").at(0), "mtu-blackhole");
}

}  // namespace
}  // namespace rankdrill
