// What an instruction computes, as arithmetic on whole numbers that never overflow. The readers of
// PTX and of machine code say where a result is cut to a register's width.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "src/remedy/split_obstacle.hpp"

namespace cli::splitting {

__extension__ typedef __int128 integer;  // NOLINT(modernize-use-using): `using` takes no keyword.

constexpr integer power_of_two(int exponent) { return integer{1} << exponent; }

enum class place { thread_index, block_index, block_size, grid_size };

class expression {
 public:
  enum class kind {
    constant,
    variable,
    place,
    sum,
    product,
    shift_right,
    low_bits,
    bitwise_or,
    zero_test,
    unmodelled,
    lookup,
    refusal,
  };

  struct node {
    kind what;
    integer number = 0;  ///< The constant, the variable, a count of bits, or 3 * place + axis.
    std::vector<expression> operands;
    std::shared_ptr<const split_obstacle> obstacle;  ///< Of a refusal.
  };

  expression(integer constant) : expression(node{kind::constant, constant}) {}
  explicit expression(node made) : node_(std::make_shared<const node>(std::move(made))) {}

  const node* operator->() const { return node_.get(); }
  const node& operator*() const { return *node_; }
  bool is_constant() const { return node_->what == kind::constant; }

 private:
  std::shared_ptr<const node> node_;
};

using expressions = std::vector<expression>;

inline expression combine(expression::kind what, integer number, expressions operands = {}) {
  return expression(expression::node{what, number, std::move(operands)});
}

inline expression operator+(const expression& a, const expression& b) {
  return combine(expression::kind::sum, 0, {a, b});
}
inline expression operator*(const expression& a, const expression& b) {
  return combine(expression::kind::product, 0, {a, b});
}
inline expression operator-(const expression& a, const expression& b) { return a + b * -1; }
inline expression operator<<(const expression& a, int bits) { return a * power_of_two(bits); }

/// Rounds down.
inline expression operator>>(const expression& a, int bits) {
  return combine(expression::kind::shift_right, bits, {a});
}

/// From 0 to 2^bits - 1.
inline expression low_bits(const expression& a, int bits) {
  return combine(expression::kind::low_bits, bits, {a});
}

/// The low bits, read as two's complement.
inline expression as_signed(const expression& a, int bits) {
  return low_bits(a + power_of_two(bits - 1), bits) - power_of_two(bits - 1);
}

/// threadIdx, blockIdx, blockDim or gridDim.
inline expression read_place(place which, int axis) {
  return combine(expression::kind::place, 3 * static_cast<int>(which) + axis);
}

/// Some function of these inputs: it is the same in two shapes if they all are.
inline expression unmodelled(expressions inputs = {}) {
  return combine(expression::kind::unmodelled, 0, std::move(inputs));
}

inline expression operator|(const expression& a, const expression& b) {
  return combine(expression::kind::bitwise_or, 0, {a, b});
}

/// Some function of whether it is 0.
inline expression zero_test(const expression& a) {
  return combine(expression::kind::zero_test, 0, {a});
}

/// Exact if the mask is one run of ones.
inline expression masked(const expression& a, integer mask) {
  int first = 0;
  while (first < 64 && (mask >> first) % 2 == 0) ++first;
  int end = first;
  while (end < 64 && (mask >> end) % 2 != 0) ++end;
  return mask >> end == 0 ? low_bits(a, end) - low_bits(a, first) : unmodelled({a});
}

/// `table[index - first]` if the index is known to be within it, and else `otherwise`.
inline expression lookup(const expression& index, integer first, expressions table,
                         const expression& otherwise) {
  table.insert(table.begin(), {index, otherwise});
  return combine(expression::kind::lookup, first, std::move(table));
}

// NOLINTBEGIN(misc-no-recursion): an expression is as deep as one instruction's arithmetic.
/// Whether it reads a variable of which that holds.
template <class Predicate>
bool any_variable(const expressions& all, const Predicate& holds_for);

template <class Predicate>
bool any_variable(const expression& what, const Predicate& holds_for) {
  return what->what == expression::kind::variable
             ? holds_for(static_cast<std::size_t>(what->number))
             : any_variable(what->operands, holds_for);
}

template <class Predicate>
bool any_variable(const expressions& all, const Predicate& holds_for) {
  return std::any_of(all.begin(), all.end(),
                     [&](const expression& each) { return any_variable(each, holds_for); });
}
// NOLINTEND(misc-no-recursion)

/// A thread that evaluates this makes the kernel unsplittable.
inline expression refusal(split_obstacle why) {
  return expression(expression::node{
      expression::kind::refusal, 0, {}, std::make_shared<const split_obstacle>(std::move(why))});
}

}  // namespace cli::splitting
