// Hosts and addresses get stand-ins that keep them apart.
#include <rapidcheck.h>

#include <bit>
#include <set>

#include "runner/import/scrubbing/host_lists.h"
#include "runner/import/scrubbing/host_prefixes.h"
#include "tests/runner/import/scrubbed.h"

namespace rankdrill::importing {
namespace {

TEST(HostPrefixes, AreToldFromProgramsAndMetrics) {
  EXPECT_THAT(hosts_in_prefixes({"rook: step 1", "tern: [rank4]: lost", "rook: step 2", "wren: a"}),
              ElementsAre("rook", "tern"));
  Strings lines;
  for (const char* each : {"loading data", "building model", "first step", "saving now"}) {
    for (const char* name : {"rook", "srun", "wandb", "warning"})
      lines.push_back(fmt::format("{}: {}", name, each));
    lines.push_back(fmt::format("bleu: {} at step 1", lines.size()));
  }
  EXPECT_THAT(hosts_in_prefixes(lines), ElementsAre("rook"));
}

TEST(Scrubber, TellsAVersionFromAnAddress) {
  for (const char* line : {
           "nvidia-cudnn-cu12         9.1.0.70",
           "nvidia-curand-cu12        10.3.2.106",
           "[conda] libcublas         12.1.0.26       0    nvidia",
           "ii  libcudnn9-cuda-12  9.1.0.70-1  amd64",
           "libcudnn8=8.9.2.26-1+cuda12.1",
           "nvidia_cudnn_cu12-9.1.0.70.dist-info",
           "MLNX_OFED_LINUX-5.8-1.0.1.1",
           "cuDNN 9.1.0.70, firmware 2.42.50.1",
       })
    EXPECT_EQ(scrubbed_text(line), line);
  for (const char* line : {
           "lost driver 10.44.8.17",
           "lost driver 52.44.8.17:7077",
           "DHCP release 192.168.8.17",
           "addr==172.20.8.17",
           "rack-cu12 10.44.8.17",
           "build-cudnn        10.44.8.17",
           "cudnn@10.44.8.17",
           "cuDNN 9.1.0.70 10.44.8.17",
       })
    EXPECT_THAT(scrubbed_text(line), HasSubstr("10.0.0.17")) << line;
}

TEST(Scrubber, ReplacesTheGuidInAGid) {
  const Cases cases = {
      {"localGid fe80::b83f:d203:7:91c2 remoteGids fe80::b83f:d203:7:91c3",
       "localGid fe80::a000:1 remoteGids fe80::a000:2"},
      {"fe80:0000:0000:0000:b83f:d203:0007:91c2 FE80::B83F:D203:7:91C2",
       "fe80::a000:1 fe80::a000:1"},
      {"GID fec0::b83f:d203:7:91c2", "GID 2001:db8:1::a000:1"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(scrubbed_text(before), after);
}

TEST(HostLists, AreReadAndWritten) {
  EXPECT_THAT(hosts_in_list("g[08-10,7]"), ElementsAre("g08", "g09", "g10", "g7"));
  EXPECT_THAT(hosts_in_list("g[0-999999999]"), IsEmpty());
  EXPECT_EQ(list_of_hosts({"node1", "node2", "node7", "host0"}), "node[1-2,7],host[0]");
}

TEST(Scrubber, GivesEachHostOneStandInOfItsOwnAndLeavesNoneBehind) {
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::apply(
        [](const std::string& stem, int number) { return stem + std::to_string(number); },
        rc::gen::element<std::string>("node", "host", "gpu", "dgx-", "r1n", "user"),
        rc::gen::inRange(1, 30));
    const auto unique = *rc::gen::nonEmpty(
        rc::gen::container<std::set<std::string>>(*rc::gen::inRange<std::size_t>(1, 8), name));
    const Strings hosts(unique.begin(), unique.end());
    Strings lines;
    for (const std::string& host : hosts) {
      const std::size_t cut = *rc::gen::inRange<std::size_t>(0, host.size());
      lines.push_back(fmt::format("{}\033[32m{} is down", host.substr(0, cut), host.substr(cut)));
      lines.push_back(host + ":7:7 [0] NCCL INFO up");
    }
    const Strings after = scrubbed_lines(lines, {}, {hosts.front()});
    std::set<std::string> stand_ins;
    for (std::size_t i = 0; i < after.size(); i += 2) {
      const std::string stand_in = split_words(after[i])[0];
      RC_ASSERT(after[i + 1] == stand_in + ":7:7 [0] NCCL INFO up");
      RC_ASSERT(!unique.contains(stand_in));
      RC_ASSERT(stand_ins.insert(stand_in).second);
    }
  }));
}

TEST(Scrubber, KeepsWhichAddressesShareASubnet) {
  EXPECT_TRUE(rc::check([] {
    const auto any = [] {
      return (*rc::gen::element(0x0a00U, 0x0a01U, 0xc0a9U) << 16U) | *rc::gen::inRange(0U, 65536U);
    };
    const auto text_of = [](std::uint32_t n) {
      return fmt::format("{}.{}.{}.{}", n >> 24U, (n >> 16U) & 255U, (n >> 8U) & 255U, n & 255U);
    };
    const auto number_of = [](const std::string& text) {
      std::uint32_t n = 0;
      for (const std::string& octet : split_at(text, '.')) n = (n << 8U) | std::stoi(octet);
      return n;
    };
    // The length of the common prefix, where that is a subnet's.
    const auto shared = [](std::uint32_t a, std::uint32_t b) {
      return std::max(std::countl_zero(a ^ b), 15);
    };
    const std::uint32_t a = any();
    const std::uint32_t b = any();
    const Strings after = scrubbed_lines({text_of(a), text_of(b)});
    RC_ASSERT(shared(number_of(after[0]), number_of(after[1])) == shared(a, b));
    for (const std::string& each : after) RC_ASSERT(each != text_of(a) && each != text_of(b));
  }));
}

}  // namespace
}  // namespace rankdrill::importing
