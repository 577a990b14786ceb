// libFuzzer's way in. One program holds all the fuzzers, and the variable FUZZER picks one.
#include <csignal>
#include <cstdint>

#include "base/spelling.h"
#include "tests/fuzz/fuzzers.h"

namespace rankdrill::fuzz {
namespace {

struct Fuzzer {
  std::string name;
  void (*run)(std::string_view);
};

// libFuzzer times inputs with an alarm, which would otherwise fail a client's blocking call.
void resume_calls_after_alarms() {
  struct sigaction action {};
  sigaction(SIGALRM, nullptr, &action);
  action.sa_flags |= SA_RESTART;
  sigaction(SIGALRM, &action, nullptr);
}

Fuzzer start_chosen_fuzzer() {
  resume_calls_after_alarms();
  const std::vector<Fuzzer> all = {{"http", try_http},           {"line", try_line},
                                   {"recording", try_recording}, {"rendezvous", try_rendezvous},
                                   {"scenario", try_scenario},   {"scrubber", try_scrubber},
                                   {"store", try_store}};
  const char* name = std::getenv("FUZZER");
  return find_named("FUZZER", name != nullptr ? name : "", all, &Fuzzer::name);
}

}  // namespace
}  // namespace rankdrill::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const auto run = rankdrill::fuzz::start_chosen_fuzzer().run;
  run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
