// A job and the nodes that it will run on. Faults and fixes edit this; runner/cluster then builds
// exactly what it says, and the job fails, or does not, by itself.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/settings.h"

namespace rankdrill {

using Environment = std::map<std::string, std::string>;

// Decides the fate of new TCP connections between nodes, by destination port.
struct PortRule {
  enum Direction { kIncoming, kOutgoing };
  enum Verdict { kAccept, kDrop, kReset, kProhibit };
  Direction direction;
  int first_port, last_port;
  Verdict verdict;
};

struct Node {
  std::string name;
  std::string address;
  int first_rank;
  Environment environment;            // Shared by the node's ranks.
  std::vector<PortRule> firewall;     // The first rule that matches decides.
  std::set<std::string> absent_data;  // Files of the corpus that this node lacks.
};

struct Layout {
  static constexpr int kMostNodes = 128, kMostGpusPerNode = 16, kMostRanks = 256;
  int nodes = 2;
  int gpus_per_node = 2;

  int world_size() const { return nodes * gpus_per_node; }
  // Throws BadInput past the limits.
  void check() const;
};

struct World {
  // A job with nothing wrong. The seed picks its addresses, its port and its data.
  World(Layout layout, std::uint64_t seed);

  const Node& master() const { return nodes.front(); }
  const Node& node_of(int rank) const { return nodes.at(rank / layout.gpus_per_node); }

  // Gives each node this many ranks, in order.
  void number_ranks(int gpus_per_node);
  // Multiplies every deadline, for a machine on which a sound job is that much slower.
  void stretch_deadlines(int factor);

  Layout layout;
  Settings settings;
  std::vector<Node> nodes;
  std::set<std::int64_t> unlabelled_samples;
  int master_port;
  std::string unused_address;  // On the nodes' subnet.
};

// Nodes take their addresses from this /24, which is reserved for documentation.
inline constexpr std::string_view kSubnetPrefix = "192.0.2.";

}  // namespace rankdrill
