// A chosen platform as JSON, so that another process can run on it without choosing again.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runner/platform/platform.h"

namespace rankdrill {

// The remark, the fallback and the other workload are left out.
void to_json(nlohmann::json& json, const Platform& platform);
void from_json(const nlohmann::json& json, Platform& platform);

}  // namespace rankdrill
