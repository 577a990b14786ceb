// Where Slurm's files are on the nodes. These are the packages' own defaults, under a root that has
// none of the host's, so no program there can find a site's Slurm or its key.
#pragma once

#include <array>

namespace rankdrill::slurm_path {

inline constexpr const char* kConfigs = "/etc/slurm";
inline constexpr const char* kLogs = "/var/log/slurm";
inline constexpr const char* kMunge = "/run/munge";
inline constexpr std::array kOnEveryNode = {kConfigs, kLogs, kMunge};

// For each node, how its shell starts: NODE.sh before it reads job.env, and NODE.env after.
inline constexpr const char* kShells = "/etc/slurm/shells";
inline constexpr const char* kTaskProlog = "/etc/slurm/task-prolog";
inline constexpr const char* kEpilog = "/etc/slurm/epilog";
inline constexpr const char* kControllerLog = "/var/log/slurm/slurmctld.log";
inline constexpr const char* kHistory = "/var/log/slurm/jobs.log";  // A line as each job ends.
inline constexpr const char* kJobScript = "/shared/job.sbatch";

}  // namespace rankdrill::slurm_path
