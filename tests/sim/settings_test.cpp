#include "sim/settings.h"

#include "base/errors.h"
#include "base/files.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

TEST(Settings, SurviveTheirTextForm) {
  Settings settings;
  settings.set("learning_rate", "1.25e-5");
  settings.set("stop_on_nan", "true");
  settings.set("rendezvous", "nccl");
  const Settings copy = Settings::from_text(settings.to_text());
  EXPECT_EQ(copy.learning_rate, 1.25e-5);
  EXPECT_TRUE(copy.stop_on_nan);
  EXPECT_EQ(copy.to_text(), settings.to_text());
}

TEST(Settings, RefuseWhatCannotWork) {
  EXPECT_THROW(Settings().set("micro_batch", "0"), BadInput);
  EXPECT_THAT(message_of<BadInput>([] { Settings{.heads = 5}.check(1); }), HasSubstr("divide"));
  EXPECT_THROW((Settings{.parallelism = "tensor"}.check(3)), BadInput);
  EXPECT_THROW((Settings{.parallelism = "tensor", .lora_rank = 2}.check(2)), BadInput);
  EXPECT_THROW((Settings{.width = 1024, .pretrained = true}.check(1)), BadInput);
  EXPECT_THROW(Settings{.prompt_tokens = 32}.check(1), BadInput);
}

TEST(Settings, AreAllDocumentedWithTheirDefaults) {
  const std::string page = read_file(RANKDRILL_SOURCE_DIR "/docs/job.md");
  for (const std::string& name : Settings::names()) {
    EXPECT_THAT(page, HasSubstr("| `" + name + "` | " + Settings().get(name) + " |"));
  }
}

}  // namespace
}  // namespace rankdrill
