// The PyTorch job's Python files, and the bugs that faults put into them. The build embeds both, so
// that a node has nothing but its own copy to read.
#pragma once

#include <map>
#include <string_view>

namespace rankdrill {

using TextFiles = std::map<std::string_view, std::string_view>;  // By name.

TextFiles pytorch_job_files();    // sim/pytorch/*.py
TextFiles pytorch_job_patches();  // faults/*/*.patch

// The scripts and recipes in sim/frameworks.
TextFiles framework_job_files();

}  // namespace rankdrill
