// `rankdrill drill`: decides what is to be played, and plays it in the terminal.
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>

#include "base/spelling.h"
#include "runner/attempt/debrief.h"
#include "runner/catalogue/availability.h"
#include "runner/catalogue/catalogue.h"
#include "runner/cli/commands.h"
#include "runner/cli/planning.h"
#include "runner/files/folders.h"
#include "runner/import/recording_list.h"
#include "runner/import/recording_reader.h"
#include "runner/machine/nccl_search.h"
#include "runner/machine/pytorch.h"
#include "runner/record/mastery.h"
#include "runner/record/repetition.h"
#include "runner/run/pruning.h"
#include "runner/terminal/course.h"

namespace rankdrill {
namespace {

// Nothing if the learner is to get a surprise.
std::optional<Selection> named_drill(const Request& request, const Catalogue& catalogue) {
  if (request.code) {
    if (!request.scenarios.empty() || request.seed) {
      throw BadInput("--code already stands for a scenario and a seed, so give neither");
    }
    Selection selection = read_code(*request.code, catalogue.all());
    // The scenario's own complaint would name its file.
    if (!selection.scenario.fits(selection.seed, request.layout)) {
      throw BadInput(
          "this drill does not run on that layout; leave out --nodes, --gpus-per-node, "
          "--fabric and --scheduler");
    }
    return selection;
  }
  if (request.scenarios.empty()) return std::nullopt;
  return Selection{catalogue.find(request.scenarios[0]), request.seed.value_or(fresh_seed())};
}

// A seed picks among the drills that run without PyTorch, so that a whole class gets the same ones.
Platform platform_to_pick_for(const Request& request, const Platform& platform) {
  return request.seed && platform.other_workload ? *platform.other_workload : platform;
}

// A given seed always picks the same drill, whatever was played before.
Selection surprise_drill(const Request& request, const Catalogue& catalogue,
                         const Platform& platform, const std::vector<HistoryEntry>& history) {
  if (request.seed)
    return pick_next(catalogue.all(), *request.seed, request.layout,
                     platform_to_pick_for(request, platform));
  return next_drill(catalogue.all(), history, fresh_seed(), {request.layout, platform});
}

// A script cites lines of one job's logs, so a PyTorch that merely happens to be on PATH must not
// change its job.
Platform platform_to_drill_on(Screen& screen, const Request& request, bool is_for_pytorch = false) {
  offer_pytorch(screen, request.platform);
  offer_gpu_check(screen, request.platform);
  const bool is_script = isatty(STDIN_FILENO) == 0;
  return is_script && !is_for_pytorch && !request.platform.python && !has_been_given_pytorch()
             ? choose_platform(request.platform)
             : choose_platform_to_play(request.platform);
}

std::vector<PlannedDrill> plan_drills(Screen& screen, const std::vector<Selection>& drills,
                                      const Request& request, const Platform& platform) {
  const WorkloadProfile profile = measured_profile(screen, platform, request.layout);
  std::vector<PlannedDrill> planned;
  for (const Selection& drill : drills) {
    const Platform& chosen =
        workload_for_drill(drill.scenario, drill.seed, request.layout, platform);
    const Plan plan =
        plan_of(request, drill, &chosen == &platform ? profile : chosen.workload->profile());
    planned.push_back({plan, platform_for(plan, platform)});
  }
  return planned;
}

int play_and_debrief(TerminalDrill& drill) {
  drill.play();
  drill.debrief();
  return drill.exit_code();
}

int track_command(Screen& screen, const Request& request) {
  const std::vector<Track> tracks = all_tracks();
  const Track& track = find_named("track", *request.track, tracks, &Track::id);
  const Platform platform = platform_to_drill_on(screen, request, needs_pytorch(track));
  std::vector<Selection> drills =
      drills_of(track, request.seed.value_or(fresh_seed()), {request.layout, platform});
  TerminalSession session{screen, std::chrono::seconds(request.idle_seconds)};
  if (!request.seed) {  // So that a track can be played over several sessions.
    const Mastery mastery(session.recorder.history());
    std::ranges::stable_partition(drills, [&](const Selection& each) {
      return mastery.of(*each.scenario.cause).box < CauseMastery::kKnown;
    });
  }
  return play_track(session, track, plan_drills(screen, drills, request, platform));
}

int exam_command(Screen& screen, const Request& request) {
  const std::vector<Scenario> scenarios = Catalogue(request.scenario_folder, request.layout).all();
  const Platform platform = platform_to_drill_on(screen, request);
  const std::vector<Selection> drills =
      exam_drills(scenarios, request.seed.value_or(fresh_seed()),
                  {request.layout, platform_to_pick_for(request, platform)});
  TerminalSession session{screen, std::chrono::seconds(request.idle_seconds)};
  return sit_exam(session, plan_drills(screen, drills, request, platform),
                  std::chrono::minutes(request.minutes.value_or(kExamMinutes)));
}

int replay_command(Screen& screen, const Request& request) {
  if (request.seed || request.code)
    throw BadInput("a run folder already has its scenario and seed");
  keep_run(request.scenarios[0]);
  SavedRun recording = read_saved_run(request.scenarios[0], request.difficulty);
  const Plan plan = recording.plan;
  const std::string workload = recording.result.platform.workload->name();
  const bool has_command = !request.platform.command.words.empty();
  if (has_command && plan.world.job_offers(Capability::kSettings))
    throw BadInput(fmt::format("that run is of the {} job, so it takes no command", workload));
  PlatformRequest wanted = request.platform;
  if (wanted.workload != "auto" && wanted.workload != workload)
    throw BadInput(fmt::format("that run's workload is '{}', so leave out --workload", workload));
  if (plan.world.job_offers(Capability::kSettings)) wanted.workload = workload;
  wanted.framework = recording.result.platform.workload->spec().framework;
  if (const int mib = request.platform.command.gpu_memory_mib;
      mib != WorkloadProfile::kUsualGpuMemoryMib && mib != plan.world.workload.gpu_memory_mib)
    throw BadInput("a run folder already has the size of its GPUs, so leave out --gpu-memory-mib");
  // The platform is not chosen until a fix runs, which is too late to hear of a mistyped path.
  if (request.platform.nccl) named_nccl(*request.platform.nccl);
  const auto platform = [&] {
    if (!has_command && !plan.world.job_offers(Capability::kSettings))
      throw CannotRun("a saved run's command is never run unasked; give it after '--'");
    return platform_for(plan, choose_platform(wanted));
  };
  TerminalSession session{screen, std::chrono::seconds(request.idle_seconds)};
  TerminalDrill drill(session);
  drill.load(std::move(recording), platform);
  return play_and_debrief(drill);
}

int recording_command(Screen& screen, const Request& request, const fs::path& folder) {
  if (request.seed || request.code) throw BadInput("a recording takes no seed or code");
  if (!request.platform.command.words.empty())
    throw BadInput("a recording runs nothing, so it takes no command");
  TerminalSession session{screen, std::chrono::seconds(request.idle_seconds)};
  TerminalDrill replay(session);
  replay.load(importing::open_recording(folder, request.difficulty.value_or(Difficulty::kEasy)),
              {});
  play_and_debrief(replay);
  session.recorder.release();

  const std::optional<Scenario> live = live_drill_for(replay.drill().plan());
  if (!live || !replay.is_graded() || replay.was_left() || !session.prompt.is_interactive() ||
      !session.prompt.pause("Press Enter to start that drill, or type 'quit' to leave."))
    return kExitDone;
  const Platform platform = platform_to_drill_on(screen, request);
  const Plan plan = plan_on(screen, platform, request, {*live, fresh_seed()});
  TerminalDrill drill(session);
  drill.start({plan, platform_for(plan, platform)});
  return play_and_debrief(drill);
}

// By its path, or by its name among the user's own.
std::optional<fs::path> named_recording(const Request& request) {
  if (request.scenarios.empty() || builtin_scenario(request.scenarios[0])) return std::nullopt;
  const std::string& name = request.scenarios[0];
  if (importing::holds_a_recording(name)) return name;
  if (names_a_path(name)) return std::nullopt;
  const fs::path own = importing::recordings_folder() / name;
  return importing::holds_a_recording(own) ? std::optional(own) : std::nullopt;
}

// A bare word is a scenario's id, even if a folder here has that name, unless that holds a run.
bool names_a_run_folder(const Request& request) {
  std::error_code unreadable;
  if (request.scenarios.empty() || !fs::is_directory(request.scenarios[0], unreadable))
    return false;
  return names_a_path(request.scenarios[0]) ||
         (fs::exists(RunPaths{request.scenarios[0]}.summary(), unreadable) &&
          !builtin_scenario(request.scenarios[0]));
}

}  // namespace

int drill_command(const Request& request) {
  Screen screen(STDOUT_FILENO);
  if (const auto folder = named_recording(request))
    return recording_command(screen, request, *folder);
  if (names_a_run_folder(request)) return replay_command(screen, request);
  if (request.track) return track_command(screen, request);
  if (request.exam) return exam_command(screen, request);

  const Catalogue catalogue(request.scenario_folder, request.layout);
  const std::optional<Selection> named = named_drill(request, catalogue);
  if (named) plan_of(request, *named);  // Bad input comes before what the machine lacks.
  const Platform platform = platform_to_drill_on(
      screen, request, named && needs_pytorch(named->scenario, request.layout));
  TerminalSession session{screen, std::chrono::seconds(request.idle_seconds)};
  const Plan plan = plan_on(
      screen, platform, request,
      named ? *named : surprise_drill(request, catalogue, platform, session.recorder.history()));
  TerminalDrill drill(session);
  drill.start({plan, platform_for(plan, platform)}, request.started);
  return play_and_debrief(drill);
}

}  // namespace rankdrill
