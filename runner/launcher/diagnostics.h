// The commands whose output is saved under evidence/ while the job is still up.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faults/capability.h"

namespace rankdrill {

struct Diagnostic {
  enum Trait : unsigned {
    kProbe = 1,  // It sends packets or opens a GPU, which the other diagnostics must not see.
    kNeedsCommunicator = 2,  // A RAS query crashes a rank whose ncclCommInitRank has failed.
    kAsksEveryRank = 4,  // Its cost grows with the job, so a large job runs it on some nodes only.
    kOnMasterOnly = 8,
    kReading = 16,      // It only reads the hardware, so it can run beside others of its kind.
    kOnLoginNode = 32,  // It runs there alone, once the job has ended or is left hanging.
  };

  std::string_view name;     // Of its file, and of the drill's command that shows it.
  std::string_view command;  // For expand_command().
  std::string_view shows;
  Capabilities needs;
  unsigned traits = 0;

  bool is(Trait trait) const { return (traits & trait) != 0; }
};

// Some names have two forms.
std::span<const Diagnostic> all_diagnostics();
// Of each name, the first form whose needs are offered.
std::vector<Diagnostic> diagnostics(Capabilities offers);

// What "{root}", "{peer}" and "{port}" stand for: the node's folder, another node's address and a
// port there.
struct CommandValues {
  std::string root, peer;
  int port = 0;
};
std::string expand_command(std::string_view command, const CommandValues& values);

}  // namespace rankdrill
