#include "runner/run/repair_costs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "runner/node/firewall_file.h"

namespace rankdrill {
namespace {

class RepairCosts {
 public:
  RepairCosts(const Plan& plan, const RunResult& first, const RunResult& repaired)
      : plan_(plan), first_(first), repaired_(repaired) {}

  Strings all(bool has_edited_code) {
    firewall();
    transports();
    checkpoints();
    timeout();
    if (!has_edited_code) leak();
    return costs_;
  }

 private:
  using NodeNames = std::set<std::string>;

  static NodeNames nodes_with(const RunResult& result, std::string_view diagnostic,
                              const RE2& pattern) {
    NodeNames nodes;
    for (const Line& line : result.evidence.lines()) {
      if (line.source->name == diagnostic && RE2::PartialMatch(line.text, pattern))
        nodes.insert(line.source->node);
    }
    return nodes;
  }

  // Those whose diagnostic has such a line in the one run and not in the other.
  static NodeNames only_in(const RunResult& one, const RunResult& other,
                           std::string_view diagnostic, const std::string& pattern) {
    NodeNames nodes = nodes_with(one, diagnostic, pattern);
    for (const std::string& node : nodes_with(other, diagnostic, pattern)) nodes.erase(node);
    return nodes;
  }

  void firewall() {
    NodeNames opened = only_in(repaired_, first_, "firewall",
                               R"(^\s*(counter packets \d+ bytes \d+ )?accept\s*$)");
    for (const PortRule& rule : kSiteRules) {
      if (rule.verdict == PortRule::kAccept) continue;
      opened.merge(only_in(first_, repaired_, "firewall",
                           fmt::format("(dport|incoming|outgoing) +{} ", ports_of(rule))));
    }
    if (opened.empty()) return;
    costs_.push_back(fmt::format(
        "The site's own firewall rules no longer hold on {}. A real node is then open on every "
        "port that they kept shut, and flushing the whole ruleset also removes the NAT rules that "
        "Docker and Kubernetes keep there. Delete the one rule that is in the way, or put one that "
        "accepts the job's ports before it.",
        fmt::join(opened, ", ")));
  }

  void transports() {
    for (const auto& [variable, loss] :
         {std::pair{"NCCL_SHM_DISABLE",
                    "GPUs of one node that cannot reach each other directly then talk through the "
                    "network stack"},
          {"NCCL_P2P_DISABLE", "GPUs of one node then stop using NVLink and direct PCIe"},
          {"NCCL_IB_DISABLE", "Traffic between nodes then leaves InfiniBand for TCP sockets"}}) {
      if (only_in(repaired_, first_, "env", fmt::format("^{}=1$", variable)).empty()) continue;
      costs_.push_back(
          fmt::format("You set {}=1. {}, which is far slower, and the job pays that in every step.",
                      variable, loss));
    }
  }

  void checkpoints() {
    const std::vector<StepMetrics>& steps = repaired_.evidence.metrics();
    if (plan_.world.earlier_run && !steps.empty() && steps.front().step == 1) {
      costs_.push_back(fmt::format(
          "The job began again at step 1, though the checkpoint of step {} was intact. On a real "
          "job that is all the GPU time up to there. Move aside only the damaged one.",
          plan_.world.earlier_run->steps / 2));
    }
    if (before_.checkpoint_every > 0 && after_.checkpoint_every > before_.checkpoint_every) {
      costs_.push_back(fmt::format(
          "The job now saves a checkpoint every {} steps instead of every {}, so the next failure "
          "loses that much more work.",
          after_.checkpoint_every, before_.checkpoint_every));
    }
  }

  void timeout() {
    if (after_.collective_timeout_ms <= before_.collective_timeout_ms) return;
    costs_.push_back(fmt::format(
        "The collectives' timeout is now {} ms instead of {}. A real hang holds every GPU of the "
        "job for that long before anyone hears of it, so raise it no further than the job needs.",
        after_.collective_timeout_ms, before_.collective_timeout_ms));
  }

  void leak() {
    const auto is_the_cause = [&](const Patch& each) { return each.hook.name == plan_.cause->id; };
    if (plan_.cause->family != "memory" || std::ranges::none_of(plan_.world.patches, is_the_cause))
      return;
    costs_.emplace_back(
        "The leak is still in the training code. This short job now ends before it reaches the "
        "limit, and a real one, of thousands of steps, would only fail later.");
  }

  const Plan& plan_;
  const RunResult &first_, &repaired_;
  const Settings &before_ = first_.world.settings, &after_ = repaired_.world.settings;
  Strings costs_;
};

}  // namespace

Strings costs_of_repair(const Plan& plan, const RunResult& first, const RunResult& repaired,
                        bool has_edited_code) {
  return RepairCosts(plan, first, repaired).all(has_edited_code);
}

}  // namespace rankdrill
