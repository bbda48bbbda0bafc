// What a comparison gives for a value and itself, for both readers.
#pragma once

#include "src/splitting/expression.hpp"
#include "src/splitting/opcode.hpp"

namespace cli::splitting {

/// 0 or 1.
inline expression unknown_truth() { return low_bits(unmodelled(), 1); }

inline expression if_equal(const expression& a, const expression& b, const expression& then,
                           const expression& otherwise = unknown_truth()) {
  return lookup(a - b, 0, {then}, otherwise);
}

/// `relation` is EQ or ltu, say. NaN is left aside.
inline expression truth_for_equals(const std::string& relation) {
  const std::string name = lower_case(relation);
  if (is_among(name, " eq le ge equ leu geu ls hs ")) return 1;
  return is_among(name, " ne lt gt neu ltu gtu lo hi ") ? 0 : unknown_truth();
}

/// `logic` is AND or or, say.
inline expression joined(const std::string& logic, const expression& a, const expression& b) {
  const std::string name = lower_case(logic);
  return name == "and" ? a * b : name == "or" ? a + b - a * b : unknown_truth();
}

}  // namespace cli::splitting
