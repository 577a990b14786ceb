#include "sim/train/corpus.h"

#include "base/provisional.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

class Corpus : public testing::Test {
 protected:
  Corpus() { write_corpus(folder.path(), Settings{}, 1); }
  static constexpr int kPerShard = 20;
  TempFolder folder;
};

TEST_F(Corpus, TargetsAreTheNextTokens) {
  const Batch batch = CorpusReader(folder.path(), {}).read(kPerShard - 1, 2, 8);
  ASSERT_EQ(batch.tokens.size(), 16);
  for (const int i : {0, 6, 8, 14}) EXPECT_EQ(batch.targets[i], batch.tokens[i + 1]);
}

TEST_F(Corpus, FollowsItsSeedAndRepeatsEachEpoch) {
  CorpusReader reader(folder.path(), {});
  EXPECT_EQ(reader.read(3, 1, 32).tokens, reader.read(3 + kShardCount * kPerShard, 1, 32).tokens);
  const TempFolder other;
  write_corpus(other.path(), Settings{}, 1);
  EXPECT_EQ(read_file(other / shard_name(5)), read_file(folder / shard_name(5)));
  write_corpus(other.path(), Settings{.data_seed = 2}, 1);
  EXPECT_NE(read_file(other / shard_name(5)), read_file(folder / shard_name(5)));
}

TEST_F(Corpus, SmallFilesHoldTheSameSamplesAndCostAnOpenEach) {
  const Settings packed{.storage_open_ms = 10};
  const Settings loose{.data_layout = "files", .storage_open_ms = 10};
  const TempFolder other;
  write_corpus(other.path(), loose, 1);
  CorpusReader shards(folder.path(), packed);
  CorpusReader files(other.path(), loose);
  EXPECT_EQ(files.read(0, 8, 32).tokens, shards.read(0, 8, 32).tokens);
  EXPECT_NEAR(shards.take_modelled_ms(), 10, 1);
  EXPECT_NEAR(files.take_modelled_ms(), 80, 1);
}

TEST_F(Corpus, PromptsAreNotLabelsAndASampleWithoutAnyIsNaNUnlessSkipped) {
  Settings settings{.prompt_tokens = 20};
  write_corpus(folder.path(), settings, 1, {.unlabelled = {1}});
  EXPECT_EQ(CorpusReader(folder.path(), settings).read(0, 1, 32).labels, 12);
  EXPECT_EQ(CorpusReader(folder.path(), settings).read(0, 1, 16).labels, 0);
  EXPECT_THAT(CorpusReader(folder.path(), settings).read(1, 1, 32).weights,
              testing::Each(testing::IsNan()));
  settings.skip_unlabelled = true;
  EXPECT_THAT(CorpusReader(folder.path(), settings).read(1, 1, 32).weights, testing::Each(0));
}

TEST_F(Corpus, ABadShardFailsOnlyWhenItIsReached) {
  fs::remove(folder / shard_name(1));
  fs::resize_file(folder / shard_name(2), 100);
  CorpusReader reader(folder.path(), {});
  EXPECT_EQ(reader.read(0, kPerShard, 32).sequences, kPerShard);
  const auto error_at = [&](int sample) {
    return message_of<std::runtime_error>([&] { reader.read(sample, 1, 32); });
  };
  EXPECT_THAT(error_at(kPerShard), HasSubstr("shard-00001.bin: No such file"));
  EXPECT_THAT(error_at(2 * kPerShard), HasSubstr("shard-00002.bin does not hold"));
}

}  // namespace
}  // namespace rankdrill
