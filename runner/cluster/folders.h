// Where rankdrill finds its own parts, and where it keeps a user's data.
#pragma once

#include "base/files.h"

namespace rankdrill {

// The folder of helper programs, and that of scenarios.
fs::path libexec_folder();
fs::path scenario_folder();

// $RANKDRILL_HOME, or rankdrill's folder under the XDG data folder.
fs::path data_home();

}  // namespace rankdrill
