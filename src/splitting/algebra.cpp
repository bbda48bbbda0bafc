#include "src/splitting/algebra.hpp"

#include <algorithm>
#include <launchfit/model/device_limits.hpp>

namespace cli::splitting {
namespace {

// Beyond these a value is given up as inexact. They keep every step within 128 bits.
constexpr std::size_t max_terms = 64;
constexpr int max_exponent = 8;
constexpr integer largest = power_of_two(120);

bool is_small(integer number) { return number < largest && number > -largest; }

/// Something too large for `is_small`, if it overflows.
integer times(integer a, integer b) {
  const auto size = [](integer number) { return number < 0 ? -number : number; };
  return a != 0 && size(b) > largest / size(a) ? largest : a * b;
}

/// False if the coefficient grew too large.
bool add_term(polynomial& to, const monomial& term, integer coefficient) {
  const integer sum = to[term] += coefficient;
  if (sum == 0) to.erase(term);
  return is_small(coefficient) && is_small(sum);
}

/// Of terms that are not all 0. Returns how many it removed.
int remove_factors_of_two(polynomial& terms) {
  integer used_bits = 0;
  for (const auto& term : terms) used_bits |= term.second;
  int count = 0;
  while ((used_bits >> count) % 2 == 0) ++count;
  for (auto& term : terms) term.second >>= count;
  return count;
}

dependence bit_of(place which) { return 1U << static_cast<unsigned>(which); }

}  // namespace

value value::constant(integer number) {
  return {number == 0 ? polynomial() : polynomial{{monomial(), number}}, number, number, 0};
}

std::optional<integer> value::as_constant() const {
  if (exact && exact->empty()) return 0;
  if (exact && exact->size() == 1 && exact->begin()->first.empty()) return exact->begin()->second;
  return {};
}

algebra::algebra(shape_change change) : split_axis_(change.axis) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_split = axis == split_axis_;
    const auto define = [&](place which, const polynomial& terms, integer least, integer most) {
      places_[{which, axis}] = change.is_flat && axis != 0
                                   ? value::constant(least)
                                   : value{terms, least, most, is_split ? bit_of(which) : 0};
    };
    // Where x is cut between warps, the unknown counts warps.
    const integer unit = is_split && axis == 0 && change.keeps_warps ? launchfit::warp_size : 1;
    const std::size_t g = unknowns_.size();
    const std::size_t t = g + 1;
    const std::size_t b = g + 2;
    const std::size_t n = g + 3;
    const int threads = launchfit::detail::max_block_threads_on(axis);
    const integer blocks = launchfit::detail::max_grid_blocks_on(axis);
    unknowns_.insert(unknowns_.end(), {{false, blocks * threads},
                                       {false, blocks * threads},
                                       {is_split, blocks - 1},
                                       {is_split, threads / unit}});

    define(place::block_index, {{monomial{{b, 1}}, 1}}, 0, blocks - 1);
    define(place::block_size, {{monomial{{n, 1}}, unit}}, 1, threads);
    define(place::thread_index, {{monomial{{g, 1}}, 1}, {monomial{{b, 1}, {n, 1}}, -unit}}, 0,
           threads - 1);
    define(place::grid_size, {{monomial{{t, 1}, {n, -1}}, 1}}, 1, blocks);
  }
  either_index_ = unknown(31, bit_of(place::thread_index) | bit_of(place::block_index));
}

value algebra::read(place which, int axis) const { return places_.at({which, axis}); }

polynomial algebra::new_unknown(unknown_facts facts) {
  unknowns_.push_back(std::move(facts));
  return {{monomial{{unknowns_.size() - 1, 1}}, 1}};
}

value algebra::unknown(int bits, dependence on, int same_low_bits) {
  const auto part = [&](int size, dependence of_part) -> value {
    return {new_unknown({of_part != 0, power_of_two(size) - 1}), 0, power_of_two(size) - 1,
            of_part};
  };
  if (on == 0 || same_low_bits == 0 || same_low_bits >= bits) return part(bits, on);
  const value high =
      multiply(part(bits - same_low_bits, on), value::constant(power_of_two(same_low_bits)));
  return add(high, part(same_low_bits, 0));
}

bool algebra::varies(const monomial& term) const {
  return std::any_of(term.begin(), term.end(),
                     [&](const auto& factor) { return unknowns_[factor.first].varies; });
}

bool algebra::varies(const polynomial& terms) const {
  return std::any_of(terms.begin(), terms.end(),
                     [this](const polynomial::value_type& term) { return varies(term.first); });
}

/// For coefficients that are not negative. `largest` stands for no bound.
integer algebra::upper_bound_of(const polynomial& terms) const {
  integer sum = 0;
  for (auto [term, product] : terms) {
    for (const auto& [factor, exponent] : term) {
      for (int i = 0; i < exponent; ++i) product = times(product, unknowns_[factor].most);
    }
    sum = std::min(sum + product, largest);
  }
  return sum;
}

value algebra::finish(polynomial terms, integer least, integer most, dependence on) const {
  integer varying_bits = 0;
  for (const auto& [term, coefficient] : terms) varying_bits |= varies(term) ? coefficient : 0;
  if (varying_bits == 0) on = 0;
  if (terms.size() > max_terms || !is_small(least) || !is_small(most)) return value::inexact(on);
  value result{std::move(terms), least, most, on};
  while (on != 0 && (varying_bits >> result.same_low_bits) % 2 == 0) ++result.same_low_bits;
  const std::optional<integer> known = least == most ? least : result.as_constant();
  if (known) return value::constant(*known);
  return result;
}

value algebra::add(const value& a, const value& b) const {
  const dependence on = a.depends_on | b.depends_on;
  if (!a.exact || !b.exact) return value::inexact(on);
  polynomial sum = *a.exact;
  for (const auto& [term, coefficient] : *b.exact) {
    if (!add_term(sum, term, coefficient)) return value::inexact(on);
  }
  return finish(std::move(sum), a.least + b.least, a.most + b.most, on);
}

value algebra::multiply(const value& a, const value& b) const {
  const dependence on = a.depends_on | b.depends_on;
  if (!a.exact || !b.exact) return value::inexact(on);
  polynomial product;
  for (const auto& [left, left_coefficient] : *a.exact) {
    for (const auto& [right, right_coefficient] : *b.exact) {
      monomial term = left;
      for (const auto& [factor, exponent] : right) {
        const int sum = term[factor] += exponent;
        if (sum == 0) term.erase(factor);
        if (std::abs(sum) > max_exponent) return value::inexact(on);
      }
      if (!add_term(product, term, times(left_coefficient, right_coefficient)))
        return value::inexact(on);
    }
  }
  const integer ends[] = {times(a.least, b.least), times(a.least, b.most), times(a.most, b.least),
                          times(a.most, b.most)};
  const auto [least, most] = std::minmax_element(std::begin(ends), std::end(ends));
  return finish(std::move(product), *least, *most, on);
}

std::optional<polynomial> algebra::floor_of(polynomial dividend, int bits) {
  polynomial quotient;
  for (;;) {
    // floor((2^k q + r) / 2^k) = q + floor(r / 2^k)
    polynomial rest;
    for (const auto& [term, coefficient] : dividend) {
      if (!add_term(quotient, term, coefficient >> bits)) return {};
      add_term(rest, term, coefficient & (power_of_two(bits) - 1));
    }
    const integer most = upper_bound_of(rest) == largest ? largest : upper_bound_of(rest) >> bits;
    if (most == 0) return quotient;
    bits -= remove_factors_of_two(rest);

    // floor((floor(p / 2^j) + q) / 2^k) = floor((p + 2^j q) / 2^(j + k))
    const auto inner = std::find_if(rest.rbegin(), rest.rend(), [&](const auto& term) {
      return term.second == 1 && term.first.size() == 1 && term.first.begin()->second == 1 &&
             unknowns_[term.first.begin()->first].floor_bits != 0;
    });
    if (inner == rest.rend()) {
      polynomial& known = floors_[{bits, rest}];
      if (known.empty()) known = new_unknown({varies(rest), most, bits, rest});
      if (!add_term(quotient, known.begin()->first, 1)) return {};
      return quotient;
    }
    const unknown_facts& nested = unknowns_[inner->first.begin()->first];
    bits += nested.floor_bits;
    if (bits > 112) return {};
    dividend = nested.dividend;
    for (const auto& [term, coefficient] : rest) {
      if (term != inner->first) add_term(dividend, term, coefficient << nested.floor_bits);
    }
  }
}

value algebra::shift_right(const value& a, int bits) {
  if (!a.exact) return value::inexact(a.depends_on);
  if (a.least >> bits == a.most >> bits) return value::constant(a.least >> bits);
  std::optional<polynomial> quotient = floor_of(*a.exact, bits);
  if (!quotient) return value::inexact(a.depends_on);
  return finish(std::move(*quotient), a.least >> bits, a.most >> bits, a.depends_on);
}

value algebra::low_bits(const value& a, int bits) {
  if (a.exact && a.least >= 0 && a.most < power_of_two(bits)) return a;
  const value high = multiply(shift_right(a, bits), value::constant(-power_of_two(bits)));
  const value low = add(a, high);
  if (!low.exact) return unknown(bits, a.depends_on);
  return finish(*low.exact, std::max<integer>(low.least, 0),
                std::min(low.most, power_of_two(bits) - 1), a.depends_on);
}

value algebra::bitwise_or(const value& a, const value& b) const {
  const auto are_indices = [&](const value& first, const value& second) {
    return split_axis_ >= 0 && first.equals(read(place::block_index, split_axis_)) &&
           second.equals(read(place::thread_index, split_axis_));
  };
  return are_indices(a, b) || are_indices(b, a) ? either_index_
                                                : value::inexact(a.depends_on | b.depends_on);
}

value algebra::zero_test(const value& a) const {
  return value::inexact(a.equals(either_index_) ? 0 : a.depends_on);
}

polynomial algebra::varying_part(const value& a, int bits) const {
  polynomial part;
  for (const auto& [term, coefficient] : a.exact.value_or(polynomial())) {
    const integer reduced = coefficient & (power_of_two(bits) - 1);
    if (reduced != 0 && varies(term)) part.emplace(term, reduced);
  }
  return part;
}

value algebra::with_varying_part(polynomial terms, dependence on, const value& rest, int bits) {
  // No bound is known of the terms, so these are wide enough to be of no use.
  return low_bits(add({std::move(terms), -largest / 4, largest / 4, on}, rest), bits);
}

}  // namespace cli::splitting
