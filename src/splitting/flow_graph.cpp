#include "src/splitting/flow_graph.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace cli::splitting {
namespace {

using edges = std::vector<std::vector<std::size_t>>;

constexpr std::size_t none = SIZE_MAX;

/// The nodes that `start` leads to and that are not yet seen, each after all that it leads to.
std::vector<std::size_t> postorder(const edges& next, std::size_t start,
                                   std::vector<bool>& is_seen) {
  std::vector<std::size_t> order;
  is_seen[start] = true;
  for (std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}}; !path.empty();) {
    const std::size_t node = path.back().first;
    const std::size_t edge = path.back().second++;
    if (edge == next[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (!is_seen[next[node][edge]]) {
      is_seen[next[node][edge]] = true;
      path.emplace_back(next[node][edge], 0);
    }
  }
  return order;
}

edges predecessors_in(const flow_graph& graph) {
  edges before(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const flow_edge& edge : graph[node].edges) before[edge.to].push_back(node);
  }
  return before;
}

/// `index` is scratch space, which holds `none` for each node of the graph.
loop loop_of(const flow_graph& graph, const std::vector<std::size_t>& members,
             std::vector<std::size_t>& index) {
  for (std::size_t i = 0; i < members.size(); ++i) index[members[i]] = i;
  loop made{flow_graph(members.size()), std::vector<bool>(members.size())};
  for (std::size_t i = 0; i < members.size(); ++i) {
    made.nodes[i].instruction = graph[members[i]].instruction;
    for (const flow_edge& edge : graph[members[i]].edges) {
      if (index[edge.to] != none) made.nodes[i].edges.push_back({index[edge.to], edge.is_jump});
      if (index[edge.to] == none) made.may_leave[i] = true;
    }
  }
  for (const std::size_t member : members) index[member] = none;
  return made;
}

}  // namespace

// Kosaraju's algorithm. It finds each component from the node at which a thread first enters it.
std::vector<loop> outer_loops(const flow_graph& graph) {
  edges after(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const flow_edge& edge : graph[node].edges) after[node].push_back(edge.to);
  }
  std::vector<bool> is_seen(graph.size());
  const std::vector<std::size_t> order = postorder(after, 0, is_seen);

  const edges before = predecessors_in(graph);
  is_seen.flip();
  is_seen[0] = true;
  std::vector<std::size_t> index(graph.size(), none);
  std::vector<loop> loops;
  for (auto start = order.rbegin(); start != order.rend(); ++start) {
    if (is_seen[*start]) continue;
    std::vector<std::size_t> members = postorder(before, *start, is_seen);
    std::reverse(members.begin(), members.end());
    if (members.size() > 1 || std::count(after[*start].begin(), after[*start].end(), *start) != 0)
      loops.push_back(loop_of(graph, members, index));
  }
  return loops;
}

// Post-dominators, by the method of Cooper, Harvey and Kennedy.
std::vector<std::size_t> joins_in(const loop& within) {
  const flow_graph& nodes = within.nodes;
  std::vector<bool> is_seen(nodes.size());
  const std::vector<std::size_t> order = postorder(predecessors_in(nodes), 0, is_seen);
  std::vector<std::size_t> rank(nodes.size());
  for (std::size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;

  std::vector<std::size_t> joins(nodes.size(), none);
  const auto is_settled = [&](std::size_t node) { return node == 0 || joins[node] != none; };
  const auto meet = [&](std::size_t a, std::size_t b) {
    while (a != b) rank[a] < rank[b] ? a = joins[a] : b = joins[b];
    return a;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      std::size_t join = none;
      for (const flow_edge& edge : nodes[*node].edges) {
        if (is_settled(edge.to)) join = join == none ? edge.to : meet(join, edge.to);
      }
      has_changed = std::exchange(joins[*node], join) != join || has_changed;
    }
  }
  return joins;
}

}  // namespace cli::splitting
