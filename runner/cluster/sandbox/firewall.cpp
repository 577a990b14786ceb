#include "runner/cluster/sandbox/firewall.h"

#include <fmt/format.h>

#include <array>

#include "base/errors.h"
#include "runner/node/firewall_file.h"
#include "runner/process/process.h"

namespace rankdrill {
namespace {

std::string rule_text(const PortRule& rule) {
  constexpr std::array kVerdicts = {"accept", "drop", "reject with tcp reset",
                                    "reject with icmp type admin-prohibited"};
  // Matching only the first packet of a connection spares the kernel connection tracking. The
  // shorter "syn / syn,ack" is unknown to nft 0.9.
  return fmt::format("add rule ip filter {} tcp flags & (syn|ack) == syn tcp dport {} counter {}\n",
                     rule.direction == PortRule::kIncoming ? "input" : "output", ports_of(rule),
                     kVerdicts.at(rule.verdict));
}

// The program and not libnftables, whose licence would keep the packages from being passed on.
void run_nft(const std::string& script) {
  Pipe errors = make_pipe();
  Process nft = spawn({{"/usr/bin/env", "nft", script},
                       Environment{{"PATH", "/usr/sbin:/sbin:/usr/bin:/bin"}},
                       {{2, errors.write.get()}}});
  errors.write.close();
  const std::string complaint = read_all(errors.read.get(), "what nft printed");
  if (!nft.wait().ok()) {
    throw CannotRun(fmt::format("nft could not load the firewall's rules ({})",
                                complaint.substr(0, complaint.find('\n'))));
  }
}

}  // namespace

void load_firewall(const std::vector<PortRule>& rules, const Strings& trusted) {
  std::string script =
      "add table ip filter\n"
      "add chain ip filter input { type filter hook input priority filter; }\n"
      "add chain ip filter output { type filter hook output priority filter; }\n";
  for (const std::string& interface : trusted) {
    script += fmt::format(
        "add rule ip filter input iif {0} accept\nadd rule ip filter output oif {0} accept\n",
        interface);
  }
  for (const PortRule& rule : kSiteRules) script += rule_text(rule);
  for (const PortRule& rule : rules) script += rule_text(rule);
  run_nft(script);
}

// A lost SYN or SYN-ACK waits a whole second, and unlike TCP's other timeouts no setting shortens
// that. NCCL makes dozens of connections one after another as it starts.
void drop_at_random(const std::string& port, int percent) {
  run_nft(fmt::format(
      "add table bridge wear\n"
      "add chain bridge wear forward {{ type filter hook forward priority filter; }}\n"
      "add rule bridge wear forward tcp flags & syn == syn accept\n"
      "add rule bridge wear forward iifname {} ether type ip numgen random mod 100 < {} drop\n",
      port, percent));
}

}  // namespace rankdrill
