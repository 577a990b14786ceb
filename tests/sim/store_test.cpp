#include "sim/comm/store.h"

#include <future>

#include "sim/comm/rendezvous.h"
#include "tests/support/matchers.h"

namespace rankdrill {
namespace {

constexpr Milliseconds kPatient{30'000};

class Store : public testing::Test {
 protected:
  StoreClient client() const { return {"127.0.0.1", server.port(), kPatient}; }
  StoreServer server{"127.0.0.1", 0};
};

TEST_F(Store, GetWaitsForSet) {
  auto first = std::async([&] { return client().get("id"); });
  auto second = std::async([&] { return client().get("id"); });
  client().set("other", "no");
  EXPECT_EQ(first.wait_for(Milliseconds(0)), std::future_status::timeout);
  client().set("id", "42");
  EXPECT_EQ(first.get(), "42");
  EXPECT_EQ(second.get(), "42");
}

TEST_F(Store, DropsAClientThatTalksNonsenseAndServesTheRest) {
  EXPECT_THROW(client().set("too many", "words"), std::runtime_error);
  EXPECT_THROW(client().set("key", std::string(10'000, 'x')), std::runtime_error);
  client().set("key", "value");
  EXPECT_EQ(client().get("key"), "value");
}

TEST_F(Store, ARankSaysWhenWhatItIsHandedIsNoNcclId) {
  Watchdog watchdog([](const Trouble& trouble) { FAIL() << trouble.message; });
  const Peers peers{
      .rank = 1, .world_size = 2, .master_addr = "127.0.0.1", .master_port = server.port()};
  const auto meet = [&] { StoreRendezvous().meet({}, peers, watchdog, kPatient); };
  for (const std::string& id : {std::string("00"), std::string(2 * sizeof(ncclUniqueId), 'x')}) {
    client().set("nccl-id", id);
    EXPECT_THAT(message_of<std::runtime_error>(meet), HasSubstr("holds no valid NCCL id"));
  }
}

TEST_F(Store, SaysWhenItsPortIsTaken) {
  EXPECT_THAT(message_of<std::runtime_error>([&] { StoreServer("127.0.0.1", server.port()); }),
              HasSubstr("Address already in use (errno 98)"));
}

TEST_F(Store, AClientsWillIsSetOnceItIsGone) {
  client().set_when_gone("rank-1", "gone");
  EXPECT_EQ(client().get("rank-1"), "gone");
}

}  // namespace
}  // namespace rankdrill
