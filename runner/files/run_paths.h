// Where things are in a run folder. docs/run-folder.md describes each.
#pragma once

#include <string>

#include "base/files.h"

namespace rankdrill {

struct RunPaths {
  fs::path root;

  fs::path logs() const { return root / "logs"; }
  fs::path launcher_log(const std::string& node) const { return logs() / node / "launcher.log"; }
  fs::path kernel_log(const std::string& node) const { return logs() / node / "kernel.log"; }
  // Slurm's own lines of the job's output, under --scheduler slurm.
  fs::path slurm_log() const { return logs() / "login/slurm.log"; }
  // When the lines of a rank's or a command's log reached the launcher.
  fs::path arrivals() const { return root / "arrivals"; }
  fs::path arrivals_of(const fs::path& log) const {
    return arrivals() / log.parent_path().filename() / (log.stem().string() + ".txt");
  }
  fs::path evidence() const { return root / "evidence"; }
  fs::path settings() const { return root / "settings.txt"; }
  fs::path metrics() const { return root / "metrics.jsonl"; }
  fs::path trace() const { return root / "trace.json"; }
  // What PyTorch's Flight Recorder, torch.profiler and Nsight Systems wrote.
  fs::path dumps() const { return root / "dumps"; }
  fs::path profiles() const { return root / "profiles"; }
  fs::path nsight() const { return root / "nsight"; }
  fs::path summary() const { return root / "run.json"; }
  fs::path answer() const { return root / "answer.json"; }
};

}  // namespace rankdrill
