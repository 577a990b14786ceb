#include "runner/node/node_tests/all_reduce/socket_rate.h"

#include <asm/byteorder.h>
#include <linux/socket.h>
#include <linux/types.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "base/files.h"
#include "base/text.h"
#include "runner/node/network.h"
#include "sim/node_paths.h"

// libc has an older tcp_info of the same name, without the counters that are read here.
namespace linux_abi {
#include <linux/tcp.h>
}

namespace rankdrill::all_reduce {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();
// An estimate of how long a connection stalls for each segment that it loses.
constexpr double kSecondsPerLoss = 0.005;
// On a busy machine TCP resends a few segments that were only late, and is slow to learn that.
constexpr std::int64_t kFewestLosses = 12;
constexpr double kLeastShareLost = 0.005;

double shaper_gbps() {
  // A node without namespaces has its shaper in a file.
  if (const fs::path file = node_path::here(node_path::kShaper); fs::exists(file)) {
    const std::int64_t mbit = to_integer(trim(read_file(file))).value_or(0);
    return mbit > 0 ? static_cast<double>(mbit) / 1000 : kNoLimit;
  }
  constexpr const char* kCommand = "PATH=/usr/sbin:/sbin tc -json qdisc show";
  // NOLINTNEXTLINE(bugprone-command-processor): it has no variable part.
  const std::unique_ptr<FILE, int (*)(FILE*)> tc(popen(kCommand, "re"), pclose);
  checked(tc ? 0 : -1, kCommand);
  double gbps = kNoLimit;
  for (const nlohmann::json& queue : nlohmann::json::parse(read_all(fileno(tc.get()), kCommand))) {
    if (queue.at("kind") == "tbf")
      gbps = std::min(gbps, 8 * queue.at("options").at("rate").get<double>() / 1e9);
  }
  return gbps;
}

// A receiver that gets a segment twice says so, and then the first was not lost.
double lossy_gbps() {
  std::int64_t bytes = 0;
  std::int64_t segments = 0;
  std::int64_t lost = 0;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    linux_abi::tcp_info info{};
    socklen_t size = sizeof info;
    if (getsockopt(std::stoi(entry.path().filename()), IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
      continue;
    bytes += static_cast<std::int64_t>(info.tcpi_bytes_acked);
    segments += info.tcpi_data_segs_out;
    lost += std::int64_t{info.tcpi_total_retrans} - info.tcpi_dsack_dups;
  }
  const auto losses = static_cast<double>(lost);
  if (lost < kFewestLosses || losses < kLeastShareLost * static_cast<double>(segments))
    return kNoLimit;
  return 8 * static_cast<double>(bytes) / (losses * kSecondsPerLoss) / 1e9;
}

}  // namespace

double socket_limit_gbps() {
  static const double shaped = shaper_gbps();
  return std::min(shaped, lossy_gbps());
}

}  // namespace rankdrill::all_reduce
