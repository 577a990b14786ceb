// What differs when the PyTorch job runs on a framework. Its nodes get a script and a recipe from
// sim/frameworks, and a base model. The recipe is job.conf, and gives the settings under the
// framework's own names.
#pragma once

#include <string>

#include "runner/workload/workload.h"

namespace rankdrill {

// The PyTorch job's profile, with the framework's key and defaults.
WorkloadProfile on_framework(WorkloadProfile profile, const std::string& framework);

// What both the fork server and the nodes need. Most keep a framework from looking anything up, or
// reporting to anyone.
Environment framework_variables();

// Throws CannotRun for a setting or a fault that the framework's script has no form of.
void check_for_framework(const std::string& framework, const World& world);

// The text of job.conf, for a node that keeps its files under `root`.
std::string framework_recipe(const std::string& framework, const Settings& settings, int world_size,
                             const std::string& root);

// Writes the scripts, job.conf and the base model.
void install_framework_job(const WorkloadSpec& spec, const Installation& at);

}  // namespace rankdrill
