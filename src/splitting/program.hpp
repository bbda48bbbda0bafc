// A kernel and the functions that it calls, in the one form that the engine follows.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "src/splitting/expression.hpp"

namespace cli::splitting {

/// Where a thread may later resume. Before sm_70 the hardware keeps all four kinds on one stack.
enum class marker { return_point, join_point, loop_exit, loop_start };

enum class flow {
  next,
  jump,  ///< To any of the targets.
  exit,
  call,    ///< Marks the next instruction as the return point, and jumps.
  mark,    ///< Marks the target, and goes on.
  resume,  ///< At the latest marker of its kind.
};

enum class access {
  none,
  private_load,   ///< Of the thread's own memory, or of what nobody writes while the kernel runs.
  load,           ///< It may be served from a cache.
  coherent_load,  ///< Volatile or atomic, or past the SM's cache.
  store,
  atomic,
  compare_and_swap,
  fence,
};

inline bool sees_other_threads(access kind) {
  return kind == access::coherent_load || kind == access::atomic ||
         kind == access::compare_and_swap;
}

struct instruction {
  struct assignment {
    std::size_t variable;
    expression value;
  };

  std::optional<expression> guard;  ///< 0 or 1.
  /// What must be the same in both shapes: addresses, stored values, and what other lanes see.
  expressions observed;
  std::vector<assignment> assignments;  ///< All read before any is written.
  flow then = flow::next;
  marker mark = marker::return_point;
  std::vector<std::string> targets;
  /// It reads its lane's number, or exchanges with other lanes, or waits for them.
  bool involves_warp = false;

  // For the search for loops that wait.
  access memory = access::none;
  expressions address;
  expressions expected;  ///< By a compare-and-swap, in words.
  /// Unless empty, the assignments again, with what is known of comparing a value with itself.
  std::vector<assignment> comparisons;

  /// Lanes may also count on running in step, and talk through memory.
  bool may_see_warp() const {
    return involves_warp || memory == access::coherent_load || memory == access::fence;
  }

  /// Says that of one result.
  void compare(std::size_t variable, const expression& result) {
    if (comparisons.empty()) comparisons = assignments;
    for (assignment& each : comparisons) {
      if (each.variable == variable) each.value = result;
    }
  }
};

/// Thrown by a reader for one instruction. It matters only if a thread can get there.
struct not_splittable : std::exception {
  explicit not_splittable(split_obstacle obstacle) : why(std::move(obstacle)) {}
  explicit not_splittable(split_obstacle::kind_type kind) : why{kind} {}

  split_obstacle why;
};

/// Names in damaged code may be of any length.
inline not_splittable because_of(split_obstacle::kind_type kind, const std::string& name) {
  return not_splittable({kind, {name.substr(0, 60)}});
}

inline not_splittable unknown_instruction(const std::string& name) {
  return because_of(split_obstacle::unknown_instruction, name);
}

/// It starts at its first instruction.
struct program {
  std::vector<instruction> code;
  std::map<std::string, std::size_t> labels;
  std::vector<int> variable_bits;

  /// A register, a flag or a parameter, which is made when it is first named.
  std::size_t variable(const std::string& name, int bits) {
    const auto [found, is_new] = variables_.try_emplace(name, variable_bits.size());
    if (is_new) variable_bits.push_back(bits);
    return found->second;
  }

  expression read(const std::string& name, int bits) {
    return combine(expression::kind::variable, static_cast<integer>(variable(name, bits)));
  }

  /// `translate` fills in an instruction. If it throws, only the guard that it set is kept.
  template <class Translate>
  void add(Translate translate) {
    constexpr std::size_t max_instructions = 200000;
    if (code.size() == max_instructions) throw not_splittable(split_obstacle::too_large);
    instruction made;
    try {
      translate(made);
    } catch (const not_splittable& refused) {
      made = {made.guard, {refusal(refused.why)}, {}, flow::exit};
    }
    code.push_back(std::move(made));
  }

  void end_function() {
    add([](instruction&) { throw not_splittable(split_obstacle::unended_code); });
  }

 private:
  std::unordered_map<std::string, std::size_t> variables_;
};

}  // namespace cli::splitting
