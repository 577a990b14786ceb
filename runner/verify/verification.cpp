#include "runner/verify/verification.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "runner/catalogue/availability.h"
#include "runner/evidence/findings.h"
#include "runner/files/folders.h"
#include "runner/process/command_pool.h"
#include "runner/run/pruning.h"
#include "runner/run/run_folder.h"
#include "runner/verify/journal.h"

namespace rankdrill {
namespace {

struct Claim {
  std::string text;
  std::string inputs;
  std::function<Strings(Outcome, const Evidence&)> check;
};

// One run can check several claims: its own scenario's, and those of scenarios that offer its
// cause.
struct PlannedRun {
  Strings arguments;
  std::vector<Claim> claims;
};

// Changes whenever rankdrill or the job is rebuilt.
std::string build_stamp() {
  const auto changed = [](const fs::path& file) {
    return fs::last_write_time(file).time_since_epoch().count();
  };
  return fmt::format("{} {}", changed(own_program()), changed(libexec_folder()));
}

class Verifier {
 public:
  Verifier(const Platform& platform, const VerifyOptions& options,
           const std::function<void(const CheckResult&)>& on_result)
      : platform_(platform), options_(options), on_result_(on_result) {}

  void add(const Scenario& scenario, Seed seed) {
    const Plan& plan = plans_.emplace_back(plan_of(scenario, seed));
    if (const auto reason = why_unavailable(plan, platform_)) {
      return on_result_({CheckResult::kSkipped, about(plan, "is unavailable"), {*reason}});
    }
    claim(scenario, plan, "", "goes as planned",
          [&plan](Outcome outcome, const Evidence& evidence) {
            return with_secrecy(check_reproduced(plan, outcome, evidence), plan, evidence);
          });
    // A compound's stages are scenarios, and checked as such.
    if (!plan.next && !options_.cures_only && platform_.offers(Capability::kSettings))
      add_fairness(plan);
    if (options_.faults_only) return;
    add_fixes(scenario, plan);
    if (plan.next) add_fixes(scenario, *plan.next);
  }

  void run_all() {
    std::vector<Task> tasks;
    for (const PlannedRun& run : runs_) {
      const fs::path folder = lease_.folder() / std::to_string(tasks.size() + 1);
      Task& task = tasks.emplace_back(Task{.command = {run.arguments}});
      Strings& arguments = task.command.arguments;
      arguments.insert(arguments.begin() + 2, "--out=" + folder.string());
      if (!platform_.hardware->spec().visible.empty()) {
        task.command.environment = own_environment();
        (*task.command.environment)["CUDA_VISIBLE_DEVICES"] =
            fmt::to_string(fmt::join(platform_.hardware->spec().visible, ","));
      }
      platform_.share_with(task.command);
      task.on_exit = [this, &run, folder](ExitStatus status, const std::string& output) {
        judge(run, folder, status, output);
      };
    }
    CommandPool::run(
        std::move(tasks),
        {.at_once = options_.jobs, .each = std::chrono::minutes(30), .all = options_.deadline});
  }

 private:
  using Check = decltype(Claim::check);

  Plan plan_of(const Scenario& scenario, Seed seed) const {
    return scenario.plan(seed, options_.layout, options_.level, platform_.workload->profile());
  }

  static std::string about(const Plan& plan, std::string_view claim) {
    return fmt::format("{} seed {}: {}", plan.scenario, plan.seed, claim);
  }

  static Strings with_secrecy(Strings problems, const Plan& plan, const Evidence& evidence) {
    std::ranges::move(check_secrecy(plan, evidence), std::back_inserter(problems));
    return problems;
  }

  void add_fixes(const Scenario& scenario, const Plan& plan) {
    for (const Fix& fix : plan.fixes) {
      if (options_.cures_only && &fix != &*std::ranges::find(plan.fixes, true, &Fix::cures))
        continue;
      const char* effect = plan.next ? "uncovers the second fault" : "cures";
      claim(scenario, plan, fix.id,
            fmt::format("fix {} {}", fix.id, fix.cures ? effect : "does not cure"),
            [&plan, &fix](Outcome outcome, const Evidence& evidence) {
              return with_secrecy(check_fix(plan, fix, outcome, evidence), plan, evidence);
            });
    }
  }

  // The same seed gives the other cause the same addresses, ports and, as a rule, victim.
  void add_fairness(const Plan& plan) {
    for (const Option& option : plan.options) {
      if (option.cause == plan.cause) continue;
      const std::string& id = option.cause->id;
      const std::string text = "is told apart from " + id;
      if (!other_causes_.contains(id)) other_causes_[id] = builtin_scenario(id);
      const std::optional<Scenario>& other = other_causes_[id];
      std::optional<std::string> reason = "no scenario for it runs on this layout";
      if (other && other->fits(plan.seed, options_.layout)) {
        reason = why_unavailable(plan_of(*other, plan.seed), platform_);
      }
      if (reason) {
        on_result_({CheckResult::kSkipped, about(plan, text), {*reason}});
        continue;
      }
      claim(*other, plan, "", text, [&plan](Outcome /*outcome*/, const Evidence& evidence) {
        return check_told_apart(plan, evidence);
      });
    }
  }

  // Adds a claim about `plan`, to be checked against a run of `scenario` with this fix.
  void claim(const Scenario& scenario, const Plan& plan, const std::string& fix,
             std::string_view text, Check check) {
    Strings arguments = {own_program(),
                         "run",
                         fs::weakly_canonical(fs::absolute(scenario.file)),
                         fmt::format("--seed={}", plan.seed),
                         fmt::format("--nodes={}", options_.layout.nodes),
                         fmt::format("--gpus-per-node={}", options_.layout.gpus_per_node),
                         "--difficulty=" + name_of(options_.level)};
    if (const auto fabric = options_.layout.fabric)
      arguments.push_back("--fabric=" + name_of(*fabric));
    if (const auto scheduler = options_.layout.scheduler)
      arguments.push_back("--scheduler=" + name_of(*scheduler));
    if (!fix.empty()) arguments.push_back("--fix=" + fix);
    const Platform& platform = suited_to(plan_of(scenario, plan.seed), platform_);
    // The GPUs were free when verify began. Now its own runs are on them.
    if (platform.hardware->job_uses_driver() &&
        (options_.jobs > 1 || platform.hardware->spec().shared))
      arguments.emplace_back("--share-gpus");
    std::ranges::move(platform.arguments(), std::back_inserter(arguments));
    const std::string inputs = fmt::format("{} {} {} {} {}", fmt::join(arguments, " "), text,
                                           stamp_, scenario.text(), plan.source);
    if (journal_.has(inputs)) return on_result_({CheckResult::kPassedBefore, about(plan, text)});

    PlannedRun*& run = by_arguments_[arguments];
    if (run == nullptr) run = &runs_.emplace_back(PlannedRun{arguments});
    run->claims.push_back({about(plan, text), inputs, std::move(check)});
  }

  void judge(const PlannedRun& run, const fs::path& folder, ExitStatus status,
             const std::string& output) {
    constexpr std::string_view kPrefix = "rankdrill: ";
    const std::size_t message = output.rfind(kPrefix);
    if (status.code == kExitCannotRun && message != std::string::npos) {
      throw CannotRun(std::string(trim(output.substr(message + kPrefix.size()))));
    }
    const RunPaths paths{folder};
    std::optional<Evidence> evidence;
    if (fs::exists(paths.summary())) evidence.emplace(paths, read_address_map(paths));

    bool all_hold = true;
    for (const Claim& each : run.claims) {
      const Strings problems =
          evidence ? each.check(read_outcome(paths), *evidence)
                   : Strings{fmt::format("the run ended in {}: {}", status.text(), trim(output))};
      if (problems.empty()) journal_.add(each.inputs);
      all_hold = all_hold && problems.empty();
      on_result_({problems.empty() ? CheckResult::kPassed : CheckResult::kFailed, each.text,
                  problems, folder});
    }
    if (all_hold) fs::remove_all(folder);
  }

  const Platform& platform_;
  const VerifyOptions& options_;
  const std::function<void(const CheckResult&)>& on_result_;
  RunLease lease_;
  const std::string stamp_ = build_stamp();
  Journal journal_{data_home() / "verified.txt", options_.resume};
  std::deque<Plan> plans_;
  std::map<std::string, std::optional<Scenario>> other_causes_;
  std::deque<PlannedRun> runs_;
  std::map<Strings, PlannedRun*> by_arguments_;
};

}  // namespace

void verify(const std::vector<Scenario>& scenarios, const Platform& platform,
            const VerifyOptions& options,
            const std::function<void(const CheckResult&)>& on_result) {
  Verifier verifier(platform, options, on_result);
  for (const Scenario& scenario : scenarios) {
    const int seeds = options.seeds.value_or(scenario.variants);
    // If one variant is to stand for the scenario, it is one that runs here.
    const Seed first =
        seeds == 1 ? first_available_seed(scenario, options.first_seed, options.layout, platform)
                   : options.first_seed;
    for (int i = 0; i < seeds; ++i) verifier.add(scenario, first + i);
  }
  verifier.run_all();
}

}  // namespace rankdrill
