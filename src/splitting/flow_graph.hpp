// Where a thread can go, and the loops in that.
#pragma once

#include <cstddef>
#include <vector>

namespace cli::splitting {

struct flow_edge {
  std::size_t to = 0;
  bool is_jump = false;  ///< It is taken if the instruction's guard holds.
};

/// An instruction, as reached by one chain of calls. A thread starts at node 0.
struct flow_node {
  std::size_t instruction = 0;
  std::vector<flow_edge> edges;
};

using flow_graph = std::vector<flow_node>;

/// A loop as a graph of its own. It starts at node 0, and an edge to that is the next round.
struct loop {
  flow_graph nodes;
  std::vector<bool> may_leave;
};

/// Those that no other loop of the graph holds. Edges to node 0 are left aside, so that given a
/// loop's nodes it finds the loops within it.
std::vector<loop> outer_loops(const flow_graph& graph);

/// For each node, the first that every path from it to the next round passes; or 0.
std::vector<std::size_t> joins_in(const loop& within);

}  // namespace cli::splitting
