#include "runner/cli/command_line.h"

#include <fmt/format.h>

#include "base/spelling.h"
#include "runner/cli/commands.h"
#include "runner/files/folders.h"
#include "runner/machine/frameworks.h"
#include "runner/machine/nccl_wheels.h"
#include "runner/machine/pytorch_wheels.h"
#include "runner/record/tracks.h"

namespace rankdrill {
namespace {

// Adds one command and its flags. Values are checked by our own parsers, for their messages.
class CommandBuilder {
 public:
  CommandBuilder(CLI::App& app, Request& request, const std::string& name,
                 const std::string& purpose, Request::Handler handler)
      : command_(*app.add_subcommand(name, purpose)), request_(request) {
    command_.allow_extras()->callback([&request, handler] { request.handler = handler; });
  }

  CommandBuilder& scenarios(int most, const std::string& help) {
    command_.add_option("SCENARIO", request_.scenarios, help)
        ->expected(1, most)
        ->type_name("")
        ->allow_extra_args(most > 1);
    return *this;
  }

  CommandBuilder& release(std::string_view product, std::string_view usual) {
    command_
        .add_option("RELEASE", request_.release,
                    fmt::format("The release of {} to download (default {})", product, usual))
        ->type_name("");
    return *this;
  }

  CommandBuilder& value(const std::string& flag, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& take) {
    const auto named = [=](const std::string& text) {
      try {
        take(text);
      } catch (const BadInput& error) {
        throw BadInput(fmt::format("{}: {}", flag, error.what()));
      }
    };
    command_.add_option(flag, help)
        ->type_name(type)
        ->expected(1)
        ->take_all()
        ->each(named)
        ->group(group_);
    return *this;
  }

  CommandBuilder& text(const std::string& flag, const std::string& type, const std::string& help,
                       std::optional<std::string>& target) {
    return value(flag, type, help, [&target](const std::string& text) { target = text; });
  }

  CommandBuilder& texts(const std::string& flag, const std::string& type, const std::string& help,
                        Strings& target) {
    return value(flag, type, help + "; can be repeated", [&target](const std::string& text) {
      if (trim(text).empty()) throw BadInput("the value must not be empty");
      target.push_back(text);
    });
  }

  template <class Target>
  CommandBuilder& count(const std::string& flag, const std::string& help, int most,
                        Target& target) {
    return value(flag, "N", help, [&target, most](const std::string& text) {
      target = parse_integer("the value", text, 1, most);
    });
  }

  CommandBuilder& choice(const std::string& flag, const Strings& valid, const std::string& help,
                         std::string& target) {
    return value(flag, CLI::detail::join(valid, "|"), help,
                 [&target, valid](const std::string& text) {
                   target = valid[choose("value", text, valid)];
                 });
  }

  CommandBuilder& flag(const std::string& name, const std::string& help, bool& target) {
    command_.add_flag(name, target, help);
    return *this;
  }

  CommandBuilder& seed(const std::string& help) {
    return value("--seed", "N", help, [&request = request_](const std::string& text) {
      const auto seed = to_integer(text);
      if (!seed || *seed < 0 || std::cmp_greater(*seed, UINT32_MAX)) {
        throw BadInput(fmt::format("the value must be a whole number from 0 to {}, not '{}'",
                                   UINT32_MAX, text));
      }
      request.seed = static_cast<Seed>(*seed);
    });
  }

  CommandBuilder& nccl() {
    return value("--nccl", "PATH", "The libnccl.so.2 to use, or its folder",
                 [&request = request_](const std::string& path) { request.platform.nccl = path; });
  }

  CommandBuilder& python() {
    return value(
        "--python", "PATH", "A Python that has PyTorch, instead of the one from get-pytorch",
        [&request = request_](const std::string& path) { request.platform.python = path; });
  }

  // It comes after --workload, so that it has the last word on `auto`.
  CommandBuilder& framework(const std::string& help) {
    const Strings names = names_of(all_frameworks(), &Framework::name);
    return value("--framework", CLI::detail::join(names, "|"), help,
                 [&platform = request_.platform](const std::string& name) {
                   platform.framework = framework_named(name).name;
                   if (platform.workload == "auto") platform.workload = "pytorch";
                 });
  }

  CommandBuilder& own_folder(const std::string& help = "A folder of your own scenarios") {
    return value("--scenarios", "DIR", help, [&request = request_](const std::string& path) {
      request.scenario_folder = path;
    });
  }

  CommandBuilder& logs() {
    command_
        .add_option("PATH", request_.paths,
                    "Log files (plain or gzip) or folders; - is standard input")
        ->type_name("");
    return value(
        "--signatures", "DIR", "A folder of TOML files that describe your site's log lines",
        [&request = request_](const std::string& path) { request.signature_folder = path; });
  }

  CommandBuilder& layout_flags() {
    count("--nodes", "The number of nodes (default 2)", Layout::kMostNodes, request_.layout.nodes);
    count("--gpus-per-node", "The number of ranks on each node (default 2)",
          Layout::kMostGpusPerNode, request_.layout.gpus_per_node);
    Strings fabrics = fabric_names();
    fabrics.insert(fabrics.begin(), "auto");
    value("--fabric", CLI::detail::join(fabrics, "|"),
          "The network that NCCL uses between nodes (default auto: the scenario's choice)",
          [&layout = request_.layout, fabrics](const std::string& text) {
            const std::size_t chosen = choose("value", text, fabrics);
            if (chosen > 0) layout.fabric = static_cast<Fabric>(chosen - 1);
          });
    Strings schedulers = scheduler_names();
    schedulers.insert(schedulers.begin(), "auto");
    value("--scheduler", CLI::detail::join(schedulers, "|"),
          "Whether a private Slurm runs the job (default auto: the scenario's choice)",
          [&layout = request_.layout, schedulers](const std::string& text) {
            const std::size_t chosen = choose("value", text, schedulers);
            if (chosen > 0) layout.scheduler = static_cast<Scheduler>(chosen - 1);
          });
    return *this;
  }

  CommandBuilder& job_flags() {
    own_folder();
    value("--difficulty", CLI::detail::join(difficulty_names(), "|"),
          "Medium adds a red herring; on hard you type the cause (default easy)",
          [&request = request_](const std::string& text) {
            request.difficulty = static_cast<Difficulty>(choose("value", text, difficulty_names()));
          });
    layout_flags();
    OwnCommand& own = request_.platform.command;
    group_ = "With your own job (-- COMMAND...)";
    text("--fire-on", "PATTERN",
         "Inject a mid-run fault at this output line (default: the first step)", own.fire_on);
    count("--fire-after", "Inject a mid-run fault after this many seconds (default 60)", 86'400,
          own.fire_after_seconds);
    count("--hang-after", "Treat this many seconds without output as a hang (default 60)", 86'400,
          own.hang_after_seconds);
    count("--gpu-memory-mib",
          fmt::format("The memory of each virtual GPU, in MiB (default {})", own.gpu_memory_mib),
          WorkloadProfile::kMostGpuMemoryMib, own.gpu_memory_mib);
    return platform_flags();
  }

  CommandBuilder& platform_flags() {
    SlurmRequest& slurm = request_.platform.slurm;
    group_ = "With --cluster slurm, outside an allocation";
    for (const std::string name :
         {"--partition", "--account", "--time", "--gres", "--qos", "--reservation"}) {
      value(name, "TEXT", "Passed to salloc", [&slurm, name](const std::string& text) {
        slurm.flags.push_back(fmt::format("{}={}", name, text));
      });
    }
    count("--queue-seconds", "Seconds to wait in Slurm's queue (default 600)", 604'800,
          slurm.wait_seconds);
    group_ = "Options";
    flag("--share-gpus", "Use real GPUs even if something else is running on them",
         request_.platform.shares_gpus);
    choice("--workload", PlatformRequest::workloads(),
           "The training job (default auto: PyTorch for play, if it is there)",
           request_.platform.workload);
    framework("Run the PyTorch job on this framework, for the fine-tuning drills");
    python();
    choice("--device", PlatformRequest::devices(),
           "Real GPUs, or virtual ones that compute on the CPU (default auto)",
           request_.platform.device);
    choice("--cluster", PlatformRequest::clusters(),
           "Nodes are namespaces, plain processes or Slurm hosts (default auto)",
           request_.platform.cluster);
    return nccl();
  }

 private:
  CLI::App& command_;
  Request& request_;
  std::string group_ = "Options";
};

}  // namespace

void define_command_line(CLI::App& app, Request& request) {
  app.name("rankdrill");
  app.description(
      "Practise troubleshooting distributed training. rankdrill breaks a real NCCL job, and you\n"
      "find the cause and fix it. One such exercise is a drill, and a scenario defines a drill.\n");
  app.set_version_flag("--version", "rankdrill " RANKDRILL_VERSION);
  app.require_subcommand(0, 1);

  const std::string any_seed = "Decides which node fails, when and how (default: random)";
  CommandBuilder(app, request, "drill", "Play one drill (the default command)", drill_command)
      .scenarios(1, "An id, TOML file, saved run or import (default: picked for you)")
      .text("--track", "ID", "Play a themed set of drills; 'list --tracks' shows the sets",
            request.track)
      .flag("--exam", "Take a timed exam, with the answers revealed at the end", request.exam)
      .count("--minutes",
             fmt::format("The length of the exam, in minutes (default {})", kExamMinutes),
             kMostExamMinutes, request.minutes)
      .count("--idle-seconds", "Shut the nodes down after this long without input (default 1800)",
             86'400, request.idle_seconds)
      .flag("--hold", "On Slurm, keep the allocation so that you can log in to its nodes",
            request.platform.slurm.hold)
      .text("--code", "CODE", "Play the drill for a code that an instructor gave you", request.code)
      .seed(any_seed)
      .job_flags();
  CommandBuilder(app, request, "list", "List the scenarios (their names give the answers away)",
                 list_command)
      .flag("--where", "Show which clusters and devices can run each scenario", request.where)
      .flag("--tracks", "List the tracks, which are themed sets of drills", request.tracks)
      .flag("--causes", "List the causes, and check the files of your own causes", request.causes)
      .flag("--json", "Print JSON", request.json)
      .own_folder();
  CommandBuilder(app, request, "progress",
                 "Show which causes you have mastered, and which you confuse", progress_command)
      .text("--learner", "NAME", "Show the progress of a learner who has played in a room",
            request.learner)
      .flag("--json", "Print JSON", request.json);
  CommandBuilder(app, request, "run",
                 "Run a scenario's job and save its logs, without playing the drill", run_command)
      .scenarios(1, "A scenario's id, or the path of its TOML file")
      .text("--out", "DIR", "Save the run in this folder, which must be new or empty", request.out)
      .text("--fix", "ID", "Apply one of the scenario's fixes", request.fix)
      .value("--set", "KEY=VALUE", "Change a job setting or environment variable; can be repeated",
             [&request](const std::string& text) {
               const Assignment& each = request.settings.emplace_back(Assignment::parse(text));
               if (!each.is_variable()) Settings().set(each.name, each.value);
             })
      .flag("--json", "Print the run's summary (run.json)", request.json)
      .seed(any_seed)
      .job_flags();
  CommandBuilder(app, request, "verify",
                 "Check that scenarios fail as intended, and only the right fixes work",
                 verify_command)
      .scenarios(10'000, "Scenario ids, files or folders (default: all)")
      .seed("The first seed (default 1)")
      .count("--seeds", "Seeds to try for each scenario (default: one for each variant)", 10'000,
             request.seeds)
      .count("--jobs", "Jobs to run at once (default: one for each core, up to 8)", 64,
             request.jobs)
      .flag("--faults-only", "Skip the fixes", request.faults_only)
      .flag("--cures-only", "Run only each fault and the first fix that cures it",
            request.cures_only)
      .flag("--resume", "Skip the checks that passed last time, if nothing has changed",
            request.resume)
      .job_flags();
  CommandBuilder(app, request, "serve", "Serve drills to a browser, for one learner or a class",
                 serve_command)
      .value("--port", "N", "The port to listen on (default 8750); 0 picks a free one",
             [&request](const std::string& text) {
               request.server.port = parse_integer("the value", text, 0, UINT16_MAX);
             })
      .value("--listen", "ADDRESS", "The address to listen on (default 127.0.0.1)",
             [&request](const std::string& text) { request.server.address = text; })
      .text("--public-url", "URL", "The URL that learners use, such as a reverse proxy's",
            request.server.public_url)
      .flag("--new-key", "Replace the instructor's key, so that earlier links stop working",
            request.server.new_key)
      .count("--jobs", "Jobs to run at once (default: as many as the cores allow, up to 8)", 64,
             request.jobs)
      .count("--queue", "Jobs that may wait in the queue (default 256)", 4096, request.server.queue)
      .value("--recordings", "DIR",
             "An imported incident, or a folder of them (default: your imports)",
             [&request](const std::string& text) { request.server.recordings = text; })
      .count("--live", "How many incidents may keep their nodes up (default 8)", 64,
             request.server.live)
      .count("--idle-seconds", "How long to keep idle nodes, and ended rooms' runs (default 1800)",
             86'400, request.idle_seconds)
      .own_folder()
      .layout_flags()
      .platform_flags();
  CommandBuilder(app, request, "triage", "Name the likely root cause in any job's logs",
                 triage_command)
      .logs()
      .flag("--json", "Print JSON", request.json);
  ImportRequest& wanted = request.importing;
  CommandBuilder(app, request, "import",
                 "Make a drill from a real incident's logs, with private data replaced",
                 import_command)
      .logs()
      .text("--out", "DIR", "Write to this new or empty folder (default: under your data folder)",
            request.out)
      .text("--cause", "ID", "The root cause (default: the one that triage finds)", wanted.cause)
      .text("--culprit", "WHERE",
            "The node, 'rank N' or 'job' at fault; separate several with commas", wanted.culprit)
      .text("--options", "ID,...", "The wrong causes to offer beside the right one", wanted.options)
      .texts("--evidence", "TEXT", "Text from a line that shows the cause", wanted.evidence)
      .text("--title", "TEXT", "The title that learners see", wanted.title)
      .text("--page", "TEXT", "The alert: what the on-call engineer was told", wanted.alert)
      .texts("--hide", "WORD", "Also replace this word in the logs", wanted.hide)
      .texts("--keep", "WORD", "Do not replace this word", wanted.keep)
      .flag("--yes", "Accept every suggestion; needs --cause if triage's confidence is low",
            wanted.yes)
      .flag("--json", "Work like --yes, and print JSON", request.json);
  CommandBuilder(app, request, "code",
                 "Print a code that lets learners play a drill without seeing its name",
                 code_command)
      .scenarios(1, "A scenario's id")
      .seed(any_seed)
      .own_folder();
  CommandBuilder(app, request, "new", "Write a commented scenario to start from", new_command)
      .scenarios(1, "The new scenario's id, or the path of its file (default my-drill)")
      .flag("--cause", "Write a new cause with this id, in place of a scenario", request.causes)
      .own_folder("The folder to write it in");
  CommandBuilder(app, request, "faults", "List the faults and repairs that a scenario can use",
                 faults_command)
      .flag("--json", "Print JSON", request.json);
  CommandBuilder(app, request, "doctor",
                 "Check what this machine can run, and say how to get what is missing",
                 doctor_command)
      .flag("--json", "Print JSON", request.json)
      .flag("--gpu-check", "Test this machine's GPUs; drills use them once the test has passed",
            request.gpu_check)
      .own_folder()
      .platform_flags();
  CommandBuilder(app, request, "get-nccl", "Download NVIDIA's NCCL into your data folder",
                 get_nccl_command)
      .release("NCCL", kUsualNccl);
  CommandBuilder(app, request, "get-pytorch",
                 "Download PyTorch for CUDA, for drills and for your own job", get_pytorch_command)
      .release("PyTorch", kUsualPyTorch)
      .framework("Also download this framework, for the fine-tuning drills");
}

}  // namespace rankdrill
