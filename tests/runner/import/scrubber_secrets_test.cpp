// Tokens, keys and passwords are replaced, however they are written.
#include "tests/runner/import/scrubbed.h"

namespace rankdrill::importing {
namespace {

TEST(Scrubber, ReplacesASecretHoweverItIsAnnounced) {
  for (const char* form : {
           "SMTP_PASSWORD_STAGING={}",
           "client_secret_v2: {}",
           "GITLAB_TOKEN_CI={}",
           "MYSQL_PWD={}",
           "ldap_pw: {}",
           "Server=(local);Pwd={};",
           "PGPASSWORD={}",
           "curl -sS -u root:{} -O",
           "podman login --tls-verify -p {} -v",
           "sshpass -p {} true",
           "train.py --comet-key {} --lr 3",
           "set aws_session_token {}",
           "  comet_api_token ......... {}",
           "X-Authorization: {}",
           "{{'token': '{}'}}",
       }) {
    EXPECT_EQ(scrubbed_text(fmt::format(fmt::runtime(form), "plum7tart42")),
              fmt::format(fmt::runtime(form), "secret0"));
  }
  const Cases cases = {
      {"DB_PASSWORD=$up3rb DB_PASSWORD=$FROM_VAULT", "DB_PASSWORD=secret0 DB_PASSWORD=$FROM_VAULT"},
      {"Cookie: lang=en; sid=plum", "Cookie: secret0; sid=secret1"},
      {"Set-Cookie: sid=plum7; Path=/; Secure", "Set-Cookie: secret0; Path=/; Secure"},
      {"mysql -N -pplum7tart42 -e", "mysql -N -secret0 -e"},
      {"default login root password plum", "default login secret0"},
      {"Authorization: SSWS plum7", "Authorization: secret0"},
      {"DB_PASSWORD=memory leak timeout --lr 3", "DB_PASSWORD=secret0 --lr 3"},
      {"- name: NCCL_DEBUG\n  value: INFO", "- name: NCCL_DEBUG\n  value: INFO"},
      {"token=wxyz.klmn.5678.qrst", "token=secret0"},
      {"sshpass -p 'two words' true", "sshpass -p 'secret0' true"},
      {"curl --user ines:plum", "curl --user user0:secret0"},
      {"amqp://:a(b)[c]#d@rook:5672/", "amqp://secret0@host0:5672/"},
      {"mysql://etl:9x/y?z@w@rook/ledger\ntried 9x/y?z@w",
       "mysql://secret0@host0/path0\ntried secret1"},
      {"http://rook:8080/img@sha256", "http://host0:8080/path0"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, ReplacesTokensThatNoKeyAnnounces) {
  const std::string part = random_token(1, 36);
  for (const std::string& token :
       {"hf_" + std::string(34, 'a'), "ghp_" + part, "AKIA" + std::string(16, 'Q'),
        fmt::format("eyJ{0}.eyJ{0}.{0}", part), std::string(20, 'a') + std::string(20, '7'),
        fmt::format("{}/{}", part, random_token(2, 9)), part})
    EXPECT_EQ(scrubbed_text(fmt::format("got {} here", token)), "got secret0 here") << token;

  const std::string fence = "-----{} PRIVATE KEY-----";
  const Strings block = {fmt::format(fmt::runtime(fence), "BEGIN"), "0: " + random_token(3, 64),
                         "0: abcdefg=", fmt::format(fmt::runtime(fence), "END"), "done"};
  EXPECT_THAT(scrubbed_lines(block),
              ElementsAre(block[0], "0: secret0", "0: secret1=", block[3], "done"));
}

TEST(Scrubber, TellsAModelsTokenFromASecret) {
  for (const char* line : {
           "{'loss': 0.9, 'mean_token_accuracy': 0.64, 'epoch': 0.5}",
           R"({"token_accuracy":0.64,"token_throughput":41234.5,"epoch":2})",
           "{'token_accuracy': tensor(0.64, device='cuda:0'), 'token_rate': nan, 'step': 2}",
           "pass_rate: 0.64, step 5",
           "{'token': None, 'epoch': 2}",
           "the token is invalid",
           "access token expired",
           "the pad token is 128",
           "using token type ids",
       })
    EXPECT_EQ(scrubbed_text(line), line);
  const Cases cases = {
      {"{'token': 48213, 'epoch': 2}", "{'token': secret0, 'epoch': 2}"},
      {R"({"pin":48213,"epoch":2})", R"({"pin":"secret0","epoch":2})"},
      {"HF_TOKEN=4821.3977", "HF_TOKEN=secret0"},
      {"Using token bridge", "Using token secret0"},
      {"the API key is 482.", "the API key is secret0"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, JudgesAWrappedTokenWhole) {
  const Cases cases = {
      {"RuntimeError: CUDA error: uncorrec\ntable ECC error",
       "RuntimeError: CUDA error: uncorrec\ntable ECC error"},
      {"got x9Kq2mZ7vB4n\n47 for rank 1", "got secret0\nsecret1 for rank 1"},
      {"got at\nx9Kq2mZ7vB4n", "got secret0\nsecret1"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(Scrubber, ShowsNoMoreThanTheStartOfASecret) {
  const Strings lines = {"A_TOKEN=" + random_token(4, 30), "PASSWORD=hunter2 PASSWORD=hunter2"};
  Scrubber scrubber({}, triage::built_in_signatures());
  scrubber.study(lines);
  scrubber.scrub(lines);
  Strings shown;
  for (const Change& each : scrubber.changes())
    shown.push_back(fmt::format("{} {}", each.count, each.before));
  EXPECT_THAT(shown, ElementsAre("2 … (7 characters)",
                                 fmt::format("1 {}… (30 characters)", random_token(4, 4))));
}

}  // namespace
}  // namespace rankdrill::importing
