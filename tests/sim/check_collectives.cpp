// One rank of collectives_test.cpp. Usage: check-collectives LIBNCCL, with a rank's environment.
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "sim/comm/communicator.h"
#include "sim/comm/rendezvous.h"
#include "sim/log.h"

namespace rankdrill {
namespace {

// Around the edges of a grain, a slice, a chunk and a round of chunks.
constexpr std::array kCounts = {1,    2,      3,      7,       129,     1031,
                                2049, 32'767, 65'537, 131'072, 131'073, 1'100'003};
constexpr Milliseconds kPatient{120'000};

// Whole numbers, so that a sum is exact in any order, and all but unique to their rank and place.
std::vector<float> values_of(int rank, int count) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i)
    values[i] = static_cast<float>((i * 7 + rank * 7919 + count) % 1'000'003);
  return values;
}

[[noreturn]] void finish(const std::string& verdict, int code) {
  fmt::print("{}\n", verdict);
  std::fflush(stdout);
  _exit(code);
}

void check(Communicator& comm, DeviceMemory& memory, int count) {
  const auto expect = [&](const Buffer<float>& result, const std::vector<float>& expected,
                          const char* what) {
    if (result.download() != expected) finish(fmt::format("wrong {} of {}", what, count), 1);
  };
  std::vector<float> sums(count);
  std::vector<float> gathered;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const std::vector<float> values = values_of(rank, count);
    for (int i = 0; i < count; ++i) sums[i] += values[i];
    gathered.insert(gathered.end(), values.begin(), values.end());
  }

  Buffer<float> own(memory, count, {"a test"});
  Buffer<float> all(memory, std::ssize(gathered), {"a test"});
  own.upload(values_of(comm.rank(), count));
  comm.all_gather(own, all);
  expect(all, gathered, "all-gather");

  // A broadcast moves the ring on by single steps, which the next collective must round up.
  const int root = count % comm.size();
  comm.broadcast(own, root);
  expect(own, values_of(root, count), "broadcast");

  own.upload(values_of(comm.rank(), count));
  comm.all_reduce(own);
  expect(own, sums, "all-reduce");
}

[[noreturn]] void run(const fs::path& library) {
  const Peers peers = Peers::from_environment();
  log::start(peers.rank);
  const auto device = open_device(peers.local_rank);
  const NcclApi nccl = device->load_nccl(library);
  DeviceMemory memory(*device, std::size_t{1} << 30U);
  Watchdog watchdog([](const Trouble& trouble) { finish(trouble.message, 1); });
  StoreRendezvous store;
  Communicator comm(nccl, *device, watchdog, peers, kPatient);
  comm.connect(store.meet(nccl, peers, watchdog, kPatient), kPatient);
  for (const int count : kCounts) check(comm, memory, count);
  comm.close();
  finish(fmt::format("all exact on NCCL {}", nccl.version_text()), 0);
}

}  // namespace
}  // namespace rankdrill

int main(int argc, char** argv) {
  try {
    rankdrill::run(argc == 2 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
