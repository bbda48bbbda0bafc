// It runs the loop on unknown values, along every path, with a memory that only this
// thread changes.
#include "src/splitting/retry_loop.hpp"

#include "src/splitting/thread_state.hpp"

namespace cli::splitting {
namespace {

constexpr int max_steps_in_loop = 20000;

using variable_values = std::vector<value>;

bool are_same(const variable_values& a, const variable_values& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const value& x, const value& y) { return x.equals(y); });
}

struct path {
  thread_state thread;
  std::size_t node = 0;
  int rounds = 0;
  variable_values address;   ///< Of the latest watching access,
  variable_values contents;  ///< and what is known to be there, by words. Empty if nothing is.
};

class lone_thread {
 public:
  lone_thread(const program& kernel, const loop& body, const std::vector<bool>& watches)
      : kernel_(kernel), body_(body), watches_(watches) {}

  bool ends() {
    paths_.push_back({thread_state(kernel_, algebra_, {})});
    for (int steps = 0; !paths_.empty(); ++steps) {
      path here = std::move(paths_.back());
      paths_.pop_back();
      here.rounds += here.node == 0 ? 1 : 0;
      if (steps == max_steps_in_loop || here.rounds > 2) return false;
      take_step(std::move(here));
    }
    return true;
  }

 private:
  static variable_values evaluate(path& here, const expressions& all) {
    variable_values found;
    for (const expression& each : all) found.push_back(here.thread.evaluate(each));
    return found;
  }

  void take_step(path here) {
    const instruction& step = kernel_.code[body_.nodes[here.node].instruction];
    const std::optional<integer> guard = here.thread.begin(step).as_constant();
    if (guard == 1 && watches_[here.node]) {
      read_memory(step, here);
    } else if (guard != 0) {
      here.thread.assign(step.comparisons.empty() ? step.assignments : step.comparisons);
      if (step.memory == access::store || watches_[here.node]) here.contents.clear();
    }
    go_on(std::move(here), guard);
  }

  void read_memory(const instruction& step, path& here) {
    std::vector<std::size_t> words;
    for (const instruction::assignment& each : step.assignments) {
      if (kernel_.variable_bits[each.variable] > 1) words.push_back(each.variable);
    }
    const variable_values address = evaluate(here, step.address);
    const variable_values expected = evaluate(here, step.expected);
    if (!are_same(address, here.address) || here.contents.size() != words.size()) {
      here.address = address;
      here.contents.clear();
      for (const std::size_t word : words)
        here.contents.push_back(algebra_.unknown(kernel_.variable_bits[word], 0));
    }
    here.thread.assign(step.assignments);
    for (std::size_t i = 0; i < words.size(); ++i) here.thread.write(words[i], here.contents[i]);

    const bool may_swap =
        step.memory == access::compare_and_swap && expected.size() == words.size();
    if (may_swap && !are_same(expected, here.contents)) {
      // This path is the one where it fails. On another, it finds what it expects after all.
      path swapped = here;
      for (std::size_t i = 0; i < words.size(); ++i) swapped.thread.write(words[i], expected[i]);
      swapped.contents.clear();
      go_on(std::move(swapped), 1);
    } else if (step.memory == access::compare_and_swap || step.memory == access::atomic) {
      here.contents.clear();
    }
  }

  void go_on(path here, std::optional<integer> guard) {
    const flow_node& node = body_.nodes[here.node];
    const bool may_jump = kernel_.code[node.instruction].then != flow::next;
    for (const flow_edge& edge : node.edges) {
      if (may_jump && guard == (edge.is_jump ? 0 : 1)) continue;
      here.node = edge.to;
      paths_.push_back(here);
    }
  }

  const program& kernel_;
  const loop& body_;
  const std::vector<bool>& watches_;
  algebra algebra_;
  std::vector<path> paths_;
};

}  // namespace

bool ends_if_left_alone(const program& kernel, const loop& body, const std::vector<bool>& watches) {
  return lone_thread(kernel, body, watches).ends();
}

}  // namespace cli::splitting
