#include "src/splitting/waiting.hpp"

#include <algorithm>
#include <set>

#include "src/splitting/retry_loop.hpp"

namespace cli::splitting {
namespace {

/// Nodes times variables.
constexpr std::size_t max_bits = std::size_t{1} << 29U;
constexpr int max_nesting = 64;

/// Which of a loop's instructions may see a write that another thread makes while it runs.
class loop_survey {
 public:
  loop_survey(const program& kernel, const loop& body) : is_written_(kernel.variable_bits.size()) {
    for (const flow_node& node : body.nodes) {
      const instruction& step = kernel.code[node.instruction];
      kinds_.insert(step.memory);
      for (const instruction::assignment& each : step.assignments)
        is_written_[each.variable] = true;
    }
  }

  bool has(access wanted) const { return kinds_.count(wanted) != 0; }

  bool keeps_its_address(const instruction& step) const {
    const auto changes = [&](std::size_t variable) { return is_written_[variable]; };
    return !any_variable(step.address, changes);
  }

  /// A plain load is read again after a fence. And where a loop stores nothing, a compiler reads
  /// one address only once, unless it was told that another thread writes there.
  bool watches(const instruction& step) const {
    if (step.memory != access::load) return sees_other_threads(step.memory);
    return has(access::fence) || (!has(access::store) && keeps_its_address(step));
  }

 private:
  std::set<access> kinds_;
  std::vector<bool> is_written_;
};

/// Follows what the watching instructions read, through values, memory and branches.
class influence {
 public:
  influence(const program& kernel, const loop& body, const std::vector<bool>& watches)
      : kernel_(kernel),
        body_(body),
        watches_(watches),
        memory_(kernel.variable_bits.size()),
        joins_(joins_in(body)),
        is_controlled_(body.nodes.size()),
        has_spread_(body.nodes.size()) {
    if (body.nodes.size() * (memory_ + 1) > max_bits)
      throw not_splittable(split_obstacle::too_large);
    before_.assign(body.nodes.size(), variables(memory_ / word_bits + 1));
    for (std::size_t node = 0; node < watches.size(); ++node) {
      if (watches[node]) pending_.push_back(node);
    }
  }

  bool decides_when_it_ends() {
    while (!pending_.empty()) {
      const std::size_t node = pending_.back();
      pending_.pop_back();
      if (follow(node)) return true;
    }
    return false;
  }

 private:
  using variables = std::vector<std::uint64_t>;
  static constexpr std::size_t word_bits = 64;

  static bool has(const variables& set, std::size_t variable) {
    return (set[variable / word_bits] >> variable % word_bits) % 2 != 0;
  }
  static void put(variables& set, std::size_t variable, bool is_in) {
    if (has(set, variable) != is_in)
      set[variable / word_bits] ^= std::uint64_t{1} << variable % word_bits;
  }

  const instruction& at(std::size_t node) const {
    return kernel_.code[body_.nodes[node].instruction];
  }
  bool may_leave(std::size_t node) const {
    return body_.may_leave[node] || at(node).then == flow::exit;
  }

  /// Returns whether the loop may end, or not, by what was read.
  bool follow(std::size_t node) {
    const instruction& step = at(node);
    const variables& before = before_[node];
    const auto is_influenced = [&](std::size_t variable) { return has(before, variable); };
    const bool is_guarded = step.guard && any_variable(*step.guard, is_influenced);
    const bool is_chosen = is_guarded || is_controlled_[node];
    const bool observes = any_variable(step.observed, is_influenced);
    const bool loads = step.memory == access::load || step.memory == access::private_load;
    const bool is_source = watches_[node] || (loads && has(before, memory_));

    variables after = before;
    for (const instruction::assignment& each : step.assignments) {
      const bool keeps_old = step.guard && is_influenced(each.variable);
      // An atomic's predicate tells only which kind of memory its address is in.
      const bool is_read = is_source && kernel_.variable_bits[each.variable] > 1;
      put(after, each.variable,
          is_read || is_chosen || observes || keeps_old || any_variable(each.value, is_influenced));
    }
    if (step.memory == access::store && (is_chosen || observes)) put(after, memory_, true);
    for (const flow_edge& edge : body_.nodes[node].edges) merge_into(edge.to, after);
    return step.then != flow::next && (is_guarded || observes) && spread_control(node);
  }

  void merge_into(std::size_t node, const variables& more) {
    bool has_grown = false;
    for (std::size_t word = 0; word < more.size(); ++word) {
      has_grown = has_grown || (more[word] & ~before_[node][word]) != 0;
      before_[node][word] |= more[word];
    }
    if (has_grown) pending_.push_back(node);
  }

  /// Marks what runs only on some ways out of a branch. Returns whether the loop can end there.
  bool spread_control(std::size_t branch) {
    if (has_spread_[branch]) return false;
    has_spread_[branch] = true;
    std::set<std::size_t> seen{joins_[branch]};
    for (std::vector<std::size_t> reached{branch}; !reached.empty();) {
      const std::size_t node = reached.back();
      reached.pop_back();
      if (may_leave(node)) return true;
      for (const flow_edge& edge : body_.nodes[node].edges) {
        if (!seen.insert(edge.to).second) continue;
        is_controlled_[edge.to] = true;
        reached.push_back(edge.to);
        pending_.push_back(edge.to);
      }
    }
    return false;
  }

  const program& kernel_;
  const loop& body_;
  const std::vector<bool>& watches_;
  std::size_t memory_;  ///< One more variable, for all that the thread has stored.
  std::vector<std::size_t> joins_;
  std::vector<variables> before_;
  std::vector<bool> is_controlled_;
  std::vector<bool> has_spread_;
  std::vector<std::size_t> pending_;
};

bool waits_itself(const program& kernel, const loop& body) {
  const loop_survey survey(kernel, body);
  std::vector<bool> watches;
  for (const flow_node& node : body.nodes) {
    const instruction& step = kernel.code[node.instruction];
    watches.push_back(!step.assignments.empty() && survey.watches(step));
    // To read one flag again and again is to wait for it, even for a fixed number of rounds.
    if (step.memory == access::coherent_load && survey.keeps_its_address(step) &&
        !survey.has(access::compare_and_swap))
      return true;
  }
  if (std::count(watches.begin(), watches.end(), true) == 0) return false;
  return influence(kernel, body, watches).decides_when_it_ends() &&
         !(survey.has(access::compare_and_swap) && ends_if_left_alone(kernel, body, watches));
}

}  // namespace

bool may_wait(const program& kernel, const flow_graph& graph) {
  std::vector<loop> loops = outer_loops(graph);
  for (int depth = 0; !loops.empty(); ++depth) {
    if (depth == max_nesting) throw not_splittable(split_obstacle::too_large);
    std::vector<loop> inner;
    for (const loop& each : loops) {
      if (waits_itself(kernel, each)) return true;
      for (loop& within : outer_loops(each.nodes)) inner.push_back(std::move(within));
    }
    loops = std::move(inner);
  }
  return false;
}

}  // namespace cli::splitting
