#include "src/splitting/engine.hpp"

#include <optional>
#include <set>

#include "src/splitting/thread_state.hpp"
#include "src/splitting/waiting.hpp"

namespace cli::splitting {
namespace {

constexpr std::size_t max_markers = 48;
constexpr std::size_t max_steps = 3000000;
constexpr std::size_t max_facts = 3000000;
constexpr int max_revisions = 16;

/// What the engine needs to know of the code before it follows it.
struct outline {
  std::vector<bool> is_target;  ///< Where paths can meet.
  std::vector<bool> lives_on;   ///< Variables that may be read after such a place.
  std::set<int> axes_read;

  explicit outline(const program& kernel)
      : is_target(kernel.code.size() + 1), lives_on(kernel.variable_bits.size()) {
    for (std::size_t at = 0; at < kernel.code.size(); ++at) {
      if (kernel.code[at].then == flow::call || kernel.code[at].then == flow::mark)
        is_target[at + 1] = true;
      for (const std::string& name : kernel.code[at].targets) {
        if (kernel.labels.count(name) != 0) is_target[kernel.labels.at(name)] = true;
      }
    }
    for (std::size_t at = 0; at < kernel.code.size(); ++at) {
      const instruction& step = kernel.code[at];
      if (is_target[at]) written_.clear();
      if (step.guard) note_reads(*step.guard);
      for (const expression& each : step.observed) note_reads(each);
      for (const instruction::assignment& each : step.assignments) note_reads(each.value);
      if (step.guard) continue;
      for (const instruction::assignment& each : step.assignments) written_.insert(each.variable);
    }
  }

 private:
  void note_reads(const expression& what) {  // NOLINT(misc-no-recursion)
    const auto number = static_cast<std::size_t>(what->number);
    if (what->what == expression::kind::variable && written_.count(number) == 0)
      lives_on[number] = true;
    if (what->what == expression::kind::place) axes_read.insert(static_cast<int>(number % 3));
    for (const expression& operand : what->operands) note_reads(operand);
  }

  std::set<std::size_t> written_;
};

split_obstacle obstacle_of(dependence on, int axis) {
  split_obstacle obstacle{split_obstacle::block_dependence};
  for (const std::string name : {"threadIdx.", "blockIdx.", "blockDim.", "gridDim."}) {
    if (on % 2 != 0) obstacle.names.push_back(name + "xyz"[axis]);
    on /= 2;
  }
  return obstacle;
}

class explorer {
 public:
  explorer(const program& kernel, const outline& shape, shape_change change, bool is_quick)
      : kernel_(kernel), outline_(shape), is_quick_(is_quick), algebra_(change) {}

  /// What first made something observed differ, or 0. Throws what rules out every axis, and the
  /// quick pass goes on after a difference to find that, since a barrier explains more than its
  /// index does.
  dependence run() {
    arrive({0, {}}, {}, {});
    while (!pending_.empty() && (is_quick_ || difference_ == 0)) {
      const position start = *pending_.begin();
      pending_.erase(pending_.begin());
      follow(start);
    }
    return difference_;
  }

  bool has_seen_warp() const { return has_seen_warp_; }

  /// Every way that `run` found a thread may go.
  flow_graph graph() const {
    flow_graph nodes;
    std::map<position, std::size_t> indices;
    const auto node_at = [&](const position& where) {
      const auto [known, is_new] = indices.try_emplace(where, nodes.size());
      if (is_new) nodes.push_back({where.at, {}});
      return known->second;
    };
    for (const auto& [start, met] : meetings_) {
      std::size_t last = node_at(start);
      for (position here = start; here.at < met.last_reached;) {
        ++here.at;
        const std::size_t next = node_at(here);
        nodes[std::exchange(last, next)].edges.push_back({next, false});
      }
      for (const auto& way : met.latest) {
        if (!way.first) continue;
        const std::size_t from = node_at(*way.first);
        const std::size_t to = node_at(start);
        nodes[from].edges.push_back({to, true});
      }
    }
    return nodes;
  }

 private:
  /// A function is followed once for each chain of calls that leads to it.
  struct position {
    std::size_t at;
    std::vector<std::pair<marker, std::size_t>> markers;

    bool operator<(const position& other) const {
      return std::tie(at, markers) < std::tie(other.at, other.markers);
    }
  };

  /// A jump's own position, or none for the way in from the instruction before.
  using way_in = std::optional<position>;

  /// Where paths meet.
  struct meeting {
    merger paths;
    fact_table known;  ///< Covers all that is in `latest`.
    std::map<way_in, fact_table> latest;
    int revisions = 0;
    std::size_t last_reached = 0;  ///< From here, without a jump.

    /// A later round of a loop takes the place of the one before: to merge the two would lose a
    /// product that is begun before a branch and ended after it. Merging is what makes the search
    /// end, though, so it sets in after some rounds. Returns whether `known` has changed.
    bool take(const way_in& from, const fact_table& arriving) {
      if (latest.empty()) known = arriving;
      const bool is_new_way = latest.insert_or_assign(from, arriving).second;
      if (is_new_way || ++revisions > max_revisions) return paths.widen(known, arriving);
      fact_table merged = arriving;
      for (const auto& each : latest) paths.widen(merged, each.second);
      known.swap(merged);
      return !are_equal(known, merged);
    }
  };

  void arrive(const position& where, const way_in& from, const fact_table& arriving) {
    if (where.markers.size() > max_markers) throw not_splittable(split_obstacle::recursion);
    meeting& here = meetings_.try_emplace(where, meeting{{kernel_, algebra_}}).first->second;
    const bool is_first = here.latest.empty();
    const std::size_t size = arriving.size() + where.markers.size() + 2;
    steps_ += size / 16;
    facts_kept_ += (is_first ? size : 0) + (here.latest.count(from) == 0 ? size : 0);
    if (here.take(from, arriving) || is_first) pending_.insert(where);
  }

  void observe(const value& seen) {
    if (difference_ == 0) difference_ = seen.depends_on;
  }

  std::size_t find(const std::string& label) const {
    const auto found = kernel_.labels.find(label);
    if (found != kernel_.labels.end()) return found->second;
    throw not_splittable({split_obstacle::missing_callee, {label}});
  }

  static position resumed(position from, marker kind) {
    while (!from.markers.empty() && from.markers.back().first != kind) from.markers.pop_back();
    if (from.markers.empty()) throw not_splittable(split_obstacle::indirect_jump);
    from.at = from.markers.back().second;
    if (kind != marker::loop_start) from.markers.pop_back();
    return from;
  }

  void leave(const instruction& step, const position& from, const fact_table& known) {
    position to = from;
    if (step.then == flow::resume) arrive(resumed(from, step.mark), from, known);
    if (step.then == flow::call) to.markers.emplace_back(marker::return_point, from.at + 1);
    if (step.then == flow::mark) {
      to.markers.emplace_back(step.mark, find(step.targets.at(0)));
      arrive({from.at + 1, to.markers}, from, known);
      return;
    }
    for (const std::string& label : step.targets) arrive({find(label), to.markers}, from, known);
  }

  void follow(position here) {
    meeting& start = meetings_.at(here);
    thread_state thread(kernel_, algebra_, start.known, is_quick_);
    for (;;) {
      if (++steps_ > max_steps || facts_kept_ > max_facts)
        throw not_splittable(split_obstacle::too_large);
      const instruction& step = kernel_.code.at(here.at);
      const value guard = thread.begin(step);
      if (guard.as_constant() != 0) {
        if (step.then != flow::next || !step.observed.empty()) observe(guard);
        for (const expression& each : step.observed) {
          if (thread.may_differ(each)) observe(thread.evaluate(each));
        }
        has_seen_warp_ = has_seen_warp_ || step.may_see_warp();
        thread.assign(step.assignments);
        if (step.then != flow::next && step.then != flow::exit)
          leave(step, here, thread.facts_if(guard, outline_.lives_on));
        if (step.then != flow::next && guard.as_constant()) return;
      }
      start.last_reached = std::max(start.last_reached, ++here.at);
      if (!outline_.is_target[here.at]) continue;
      const value stayed = step.then == flow::next ? value::constant(1) : thread.negation_of(guard);
      arrive(here, {}, thread.facts_if(stayed, outline_.lives_on));
      return;
    }
  }

  const program& kernel_;
  const outline& outline_;
  bool is_quick_;
  algebra algebra_;
  std::map<position, meeting> meetings_;
  std::set<position> pending_;
  std::size_t steps_ = 0;
  std::size_t facts_kept_ = 0;
  dependence difference_ = 0;
  bool has_seen_warp_ = false;
};

/// For what widens a verdict that already stands, and so must not overturn it.
bool is_same_under(shape_change change, const program& kernel, const outline& shape) try {
  return explorer(kernel, shape, change, true).run() == 0 ||
         explorer(kernel, shape, change, false).run() == 0;
} catch (const not_splittable&) {
  return false;
}

}  // namespace

split_verdict judge(const program& kernel) {
  const outline shape(kernel);
  split_verdict verdict;
  try {
    // No other axis can differ, but whatever it reads, one pass must look for barriers and the
    // like.
    const std::set<int> axes = shape.axes_read.empty() ? std::set<int>{0} : shape.axes_read;
    for (const int axis : axes) {
      explorer quick(kernel, shape, {axis}, true);
      const dependence on = quick.run() != 0 ? explorer(kernel, shape, {axis}, false).run() : 0;
      if (on != 0) verdict.why_not[static_cast<std::size_t>(axis)] = obstacle_of(on, axis);
      if (axis == *axes.begin() && may_wait(kernel, quick.graph()))
        return split_verdict::never({split_obstacle::waiting_loop});
      if (quick.has_seen_warp()) verdict.ignores_warps = false;
    }
  } catch (const not_splittable& refused) {
    return split_verdict::never(refused.why);
  }
  verdict.allows_x_if_flat = !verdict.allows(0) && shape.axes_read.size() > 1 &&
                             is_same_under({0, true, true}, kernel, shape);
  if (verdict.ignores_warps && (verdict.allows(0) || verdict.allows_x_if_flat))
    verdict.ignores_warps = is_same_under({0, false, verdict.allows_x_if_flat}, kernel, shape);
  return verdict;
}

}  // namespace cli::splitting
