// Live nodes that have a fabric, for tests of its tools.
#pragma once

#include <re2/re2.h>

#include <string>

#include "runner/platform/deployment.h"
#include "tests/support/matchers.h"

namespace rankdrill {

inline World world_with(Fabric fabric, Layout layout = {2, 1}, int adapters = 1) {
  World world(layout, 1);
  world.fabric = {.kind = fabric, .adapters_per_node = adapters};
  return world;
}

inline std::string output_on(const Cluster& cluster, int node, const std::string& script) {
  return cluster.execute(cluster.world().nodes.at(node), script).text;
}

// What the pattern's one group matches, or else all the text, for the message of a failure.
inline std::string field_in(const std::string& text, const std::string& pattern) {
  std::string value;
  return RE2::PartialMatch(text, pattern, &value) ? value : text;
}

// Runs one of perftest's programs from node 0 to node 1, and gives what the first prints.
inline std::string between_nodes(const Cluster& cluster, const std::string& command) {
  output_on(cluster, 1,
            "timeout 60 " + command + " >/dev/null 2>&1 & " +
                "while kill -0 $! && ! ss -Hltn | grep -q :18515; do sleep 0.02; done");
  return output_on(cluster, 0, "timeout 60 " + command + " node1");
}

}  // namespace rankdrill
