// Exact arithmetic on a thread's values, which shows whether they depend on the block's size.
//
// On the axis that is split, let g be the thread's index in the whole grid, and t the grid's
// threads. Splitting keeps both. With b for blockIdx and n for blockDim, which it changes,
//
//   threadIdx = g - b * n        gridDim = t / n
//
// A value is a polynomial in these and in other unknowns. It is the same in every shape if b and n
// have cancelled. That is a proof, where trying a few shapes would not be.
//
// Shifts, carries and overflow all come down to floor(p / 2^k), which is one more unknown. It is
// written in a normal form, so the pieces of a wide multiplication cancel as they should.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "src/splitting/expression.hpp"

namespace cli::splitting {

using monomial = std::map<std::size_t, int>;  ///< Each unknown's exponent.
using polynomial = std::map<monomial, integer>;

/// A bit for each `place` that makes a value depend on the shape. 0 if it is the same in all.
using dependence = unsigned;

struct value {
  std::optional<polynomial> exact;  ///< Without it, only the dependence is known.
  integer least = 0;
  integer most = 0;
  dependence depends_on = 0;
  int same_low_bits = 0;  ///< If it depends on the shape, the bits that do not all the same.

  static value constant(integer number);
  static value inexact(dependence on) { return {{}, 0, 0, on}; }

  std::optional<integer> as_constant() const;
  bool equals(const value& other) const { return exact && exact == other.exact; }
};

/// The shapes in which a value is compared.
struct shape_change {
  int axis = -1;  ///< With -1, nothing varies.
  /// Otherwise a block's x is any number, and not a number of warps.
  bool keeps_warps = true;
  bool is_flat = false;  ///< Neither the grid nor the block has a y or a z.
};

class algebra {
 public:
  explicit algebra(shape_change change = {});

  value read(place which, int axis) const;

  /// A new unknown from 0 to 2^bits - 1.
  value unknown(int bits, dependence on, int same_low_bits = 0);

  value add(const value& a, const value& b) const;
  value multiply(const value& a, const value& b) const;
  value shift_right(const value& a, int bits);
  value low_bits(const value& a, int bits);

  /// Compilers test for the grid's first thread with `(blockIdx | threadIdx) == 0`.
  value bitwise_or(const value& a, const value& b) const;
  value zero_test(const value& a) const;

  /// The terms that depend on the shape, modulo 2^bits. `a` is exact.
  polynomial varying_part(const value& a, int bits) const;
  /// The low bits of those terms, plus `rest`.
  value with_varying_part(polynomial terms, dependence on, const value& rest, int bits);

 private:
  struct unknown_facts {
    bool varies;
    integer most;        ///< None is negative.
    int floor_bits = 0;  ///< Unless 0, it stands for floor(dividend / 2^floor_bits).
    polynomial dividend;
  };

  polynomial new_unknown(unknown_facts facts);
  bool varies(const monomial& term) const;
  bool varies(const polynomial& terms) const;
  integer upper_bound_of(const polynomial& terms) const;
  value finish(polynomial terms, integer least, integer most, dependence on) const;
  std::optional<polynomial> floor_of(polynomial dividend, int bits);

  std::vector<unknown_facts> unknowns_;
  std::map<std::pair<int, polynomial>, polynomial> floors_;
  std::map<std::pair<place, int>, value> places_;
  int split_axis_;
  value either_index_;  ///< blockIdx | threadIdx
};

}  // namespace cli::splitting
