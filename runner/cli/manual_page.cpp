#include "runner/cli/manual_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace rankdrill {
namespace {

constexpr const char* kManualOpening =
    ".TH RANKDRILL 1 \"\" \"rankdrill " RANKDRILL_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
rankdrill \- practise troubleshooting distributed training jobs
.SH SYNOPSIS
.B rankdrill
.RI [ COMMAND ]
.RI [ FLAG ...]
.br
.B rankdrill
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
.B rankdrill
starts a real multi-node NCCL training job and breaks it on purpose.
You find the cause from the logs and pick a fix.
It runs your fix, and then explains what it broke.
It needs no GPU and no root: by default the job runs on a
.IR "virtual GPU" ,
which uses host memory and the CPU.
.PP
One such exercise is a
.IR drill ,
and a
.I scenario
is the TOML file that defines a drill.
With no command, rankdrill picks a drill and plays it.
.PP
.B rankdrill doctor
checks what this machine can run, and
.B rankdrill get\-nccl
downloads NCCL if the machine has none.
.PP
.B rankdrill get\-pytorch
downloads PyTorch.
From then on,
.B serve
and a
.B drill
in a terminal break a training script on stock PyTorch, under torchrun.
Until then they break a small built-in job, which
.BR run ,
.B verify
and a
.B drill
with piped input go on using.
.B \-\-workload
chooses either.
.PP
You can also break your own PyTorch job.
Give your command after
.BR \-\- :
.PP
.RS
rankdrill drill \-\-device virtual \-\- torchrun train.py
.RE
.SH COMMANDS
)";

constexpr const char* kManualClosing = R"(.SH ENVIRONMENT
.TP
.B RANKDRILL_HOME
The data folder, which holds your runs, your past answers, your own scenarios and any NCCL or
PyTorch that rankdrill downloaded.
By default it is
.I $XDG_DATA_HOME/rankdrill
or
.IR \(ti/.local/share/rankdrill .
.TP
.BR CUDA_HOME ", " CONDA_PREFIX ", " VIRTUAL_ENV ", " LD_LIBRARY_PATH
Some of the places where rankdrill looks for NCCL, unless
.B \-\-nccl
names one.
.TP
.B RANKDRILL_PYTHON
A Python interpreter that has PyTorch.
It runs the PyTorch job, and your own job on the virtual GPU, unless
.B \-\-python
names another.
.TP
.B RANKDRILL_RUNS_MIB
The oldest runs are deleted once all the runs take more than this many MiB.
The default is 1024, and
.B off
keeps every run.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
.TP
.B 0
Success. That includes a job that failed as its scenario intends.
.TP
.B 1
The job did not fail as intended, a check found a problem, or you cancelled an import.
.TP
.B 2
Bad input.
.TP
.B 3
This machine cannot do what you asked. The message says what is needed.
.TP
.B 70
A bug in rankdrill.
.TP
.BI "128 + " N
Ended by signal
.IR N ,
after cleaning up.
.SH EXAMPLES
.TP
.B rankdrill drill \-\-difficulty hard
Play your next drill, and type the cause instead of choosing it from a list.
.TP
.B rankdrill serve
Serve drills to a browser, and print the link to open.
.TP
.B rankdrill triage slurm\-1234.out
Name the likely cause of a real failure.
.SH SEE ALSO
The manual starts at
.I share/doc/rankdrill/README.md
under the prefix where rankdrill is installed.
)";

// As text that roff prints unchanged.
std::string roff(std::string_view text) {
  const std::map<char, const char*> escapes = {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}};
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char each : text) {
    escaped += escapes.contains(each) ? escapes.at(each) : std::string(1, each);
  }
  return escaped;
}

std::string manual_entry(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return fmt::format(".TP\n\\f{}{}\\fR{}\n{}.\n", option.get_positional() ? 'I' : 'B',
                     roff(option.get_name()), type.empty() ? "" : " \\fI" + roff(type) + "\\fR",
                     roff(option.get_description()));
}

// Flags under a heading of their own, which several commands take.
struct SharedFlags {
  Strings commands;
  std::string entries;
};

}  // namespace

Strings manual_page(const CLI::App& app) {
  std::string page = kManualOpening;
  std::map<std::string, SharedFlags> shared;
  for (const CLI::App* command : app.get_subcommands({})) {
    std::string usage = "rankdrill " + roff(command->get_name());
    std::map<std::string, std::string> entries;
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      entries[option->get_group()] += manual_entry(*option);
      if (option->get_positional())
        usage +=
            fmt::format(" [{}{}]", option->get_name(), option->get_allow_extra_args() ? "..." : "");
    }
    page +=
        fmt::format(".SS {}\n{}.\n{}", usage, roff(command->get_description()), entries["Options"]);
    entries.erase("Options");
    for (const auto& [heading, text] : entries) {
      shared[heading].commands.push_back(fmt::format("\\fB{}\\fR", roff(command->get_name())));
      shared[heading].entries = text;
    }
  }
  page += ".SH FURTHER FLAGS\n";
  for (const auto& [heading, flags] : shared) {
    page += fmt::format(".SS {}\nThese flags work with {}.\n{}", roff(heading),
                        fmt::join(flags.commands, ", "), flags.entries);
  }
  return split_lines(page + kManualClosing);
}

}  // namespace rankdrill
