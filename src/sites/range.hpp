// What is known of an integer: its bounds. They are doubles, for the sake of infinity.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "src/io/strings.hpp"

namespace cli::sites {

constexpr double unbounded = std::numeric_limits<double>::infinity();

struct range {
  double least = -unbounded;
  double most = unbounded;
  bool is_power_of_two = false;

  static range exactly(double value) {
    int exponent = 0;
    return {value, value, value >= 1 && std::frexp(value, &exponent) == 0.5};
  }
  /// Of what is never computed.
  static range none() { return {unbounded, -unbounded, true}; }
  static range truth(bool is_surely_true, bool is_surely_false) {
    return {is_surely_true ? 1. : 0., is_surely_false ? 0. : 1.};
  }

  bool operator==(const range& other) const {
    return least == other.least && most == other.most && is_power_of_two == other.is_power_of_two;
  }

  bool is_exact() const { return least == most; }
  bool is_none() const { return least > most; }
  bool is_false() const { return least == 0 && most == 0; }
  bool is_true() const { return !is_none() && !may_be(0); }
  bool may_be(double value) const {
    return least <= value && value <= most && (!is_power_of_two || exactly(value).is_power_of_two);
  }
};

inline range either(range a, range b) {
  return {std::min(a.least, b.least), std::max(a.most, b.most),
          a.is_power_of_two && b.is_power_of_two};
}

inline range both(range a, range b) {
  range common{std::max(a.least, b.least), std::min(a.most, b.most),
               a.is_power_of_two || b.is_power_of_two};
  if (common.is_none()) return range::none();
  if (common.is_power_of_two) {
    common.least = std::exp2(std::ceil(std::log2(common.least)));
    common.most = std::exp2(std::floor(std::log2(common.most)));
  }
  return common.is_none() ? range::none() : common;
}

/// Those values of `a` for which `a comparison b` may hold.
inline range where(range a, std::string_view comparison, range b) {
  if (comparison == "==") return both(a, b);
  if (comparison == "<") return both(a, {-unbounded, b.most - 1});
  if (comparison == "<=") return both(a, {-unbounded, b.most});
  if (comparison == ">") return both(a, {b.least + 1, unbounded});
  if (comparison == ">=") return both(a, {b.least, unbounded});
  if (comparison != "!=" || !b.is_exact()) return a;
  return either(both(a, {-unbounded, b.most - 1}), both(a, {b.least + 1, unbounded}));
}

/// Empty for any operator but a comparison.
inline std::string_view opposite_of(std::string_view comparison) {
  constexpr std::array<std::string_view, 6> pairs{"==", "!=", "<", ">=", ">", "<="};
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    if (pairs[index] == comparison) return pairs[index ^ 1];
  }
  return "";
}

/// For an operation that is monotonic in each operand.
template <class Operation>
range at_corners(range a, range b, Operation operation) {
  range result = range::none();
  for (const double left : {a.least, a.most}) {
    for (const double right : {b.least, b.most}) {
      const double corner = operation(left, right);
      if (std::isnan(corner)) return {};
      result = either(result, range::exactly(corner));
    }
  }
  result.is_power_of_two = result.is_power_of_two && result.is_exact();
  return std::isinf(result.least) && result.is_exact() ? range{} : result;
}

inline range apply_to_bits(std::string_view operation, range a, range b) {
  if (operation == "<<" || operation == ">>") {
    const double sign = operation == "<<" ? 1 : -1;
    range shifted = at_corners(a, both(b, {0, 63}), [&](double value, double bits) {
      return std::floor(value * std::exp2(sign * bits));
    });
    shifted.is_power_of_two = a.is_power_of_two && shifted.least >= 1;
    return shifted;
  }
  const auto is_small = [](range each) { return each.is_exact() && std::abs(each.most) < 1e15; };
  if (is_small(a) && is_small(b)) {
    const auto left = static_cast<std::int64_t>(a.most);
    const auto right = static_cast<std::int64_t>(b.most);
    if (operation == "&") return range::exactly(static_cast<double>(left & right));
    if (operation == "|") return range::exactly(static_cast<double>(left | right));
    if (operation == "^") return range::exactly(static_cast<double>(left ^ right));
  }
  if (operation == "&" && (a.least >= 0 || b.least >= 0))
    return {0, std::min(a.least >= 0 ? a.most : unbounded, b.least >= 0 ? b.most : unbounded)};
  return {};
}

/// A binary operator of C++, or "min" or "max".
inline range apply(std::string_view operation, range a, range b) {
  if (operation == "&&")
    return range::truth(a.is_true() && b.is_true(), a.is_false() || b.is_false());
  if (operation == "||")
    return range::truth(a.is_true() || b.is_true(), a.is_false() && b.is_false());
  if (a.is_none() || b.is_none()) return range::none();
  if (!opposite_of(operation).empty()) {
    return range::truth(where(a, opposite_of(operation), b).is_none(),
                        where(a, operation, b).is_none());
  }
  const bool are_powers = a.is_power_of_two && b.is_power_of_two;
  if (operation == "min") return {std::min(a.least, b.least), std::min(a.most, b.most), are_powers};
  if (operation == "max") return {std::max(a.least, b.least), std::max(a.most, b.most), are_powers};
  if (operation == "+") return at_corners(a, b, [](double x, double y) { return x + y; });
  if (operation == "-") return at_corners(a, b, [](double x, double y) { return x - y; });
  if (operation == "*")
    return at_corners(a, b, [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; });
  if (operation != "/" && operation != "%") return apply_to_bits(operation, a, b);

  // A divisor of which nothing is known may be a fraction.
  if (b.least < 0) return {};
  b = {std::max(b.least, 1.), std::max(b.most, 1.)};
  if (operation == "/")
    return at_corners(a, b, [](double x, double y) { return std::trunc(x / y); });
  if (a.is_exact() && b.is_exact()) return range::exactly(std::fmod(a.most, b.most));
  return {a.least < 0 ? 1 - b.most : 0, b.most - 1};
}

inline range apply(std::string_view operation, range a) {
  if (operation == "!") return range::truth(a.is_false(), a.is_true());
  if (operation == "~") return apply("-", range::exactly(-1), a);
  return operation == "-" || operation == "+" ? apply(operation, range::exactly(0), a) : range{};
}

/// Nothing is known of a literal that is no integer.
inline range value_of_literal(std::string_view literal) {
  if (literal == "true" || literal == "false") return range::exactly(literal == "true" ? 1 : 0);
  std::string digits = lower_case(std::string(literal));
  digits.erase(std::remove(digits.begin(), digits.end(), '\''), digits.end());
  const bool is_negative = starts_with(digits, "-");
  const char* const start = digits.c_str() + (is_negative ? 1 : 0);
  const bool is_binary = starts_with(start, "0b");
  char* end = nullptr;
  const auto value =
      static_cast<double>(std::strtoull(start + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0));
  if (end == start || std::string_view(end).find_first_not_of("ulz") != std::string_view::npos)
    return {};
  return range::exactly(is_negative ? -value : value);
}

/// A dim3. An integer is one whose y and z are 1.
struct shape {
  std::array<range, 3> axes;

  shape() = default;
  shape(range x, range y = range::exactly(1), range z = range::exactly(1)) : axes{x, y, z} {}
  static shape none() { return {range::none(), range::none(), range::none()}; }

  range x() const { return axes[0]; }
  bool is_exact() const { return axes[0].is_exact() && axes[1].is_exact() && axes[2].is_exact(); }
};

inline shape either(const shape& a, const shape& b) {
  if (a.x().is_none() || b.x().is_none()) return a.x().is_none() ? b : a;
  return {either(a.axes[0], b.axes[0]), either(a.axes[1], b.axes[1]), either(a.axes[2], b.axes[2])};
}

}  // namespace cli::sites
