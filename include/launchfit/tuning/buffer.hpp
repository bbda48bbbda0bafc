// The GPU memory that a kernel under `verify` uses, and when two results in it count as the same.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <launchfit/model/text.hpp>
#include <string>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct buffer_facts {
  const char* data;
  std::int64_t count;
  std::size_t element_bytes;
  bool written;
  double (*value_of)(const char* element);  ///< Null for a type that is no number.
  double relative;
  double absolute;

  std::size_t bytes() const { return static_cast<std::size_t>(count) * element_bytes; }
};

template <class T>
double number_at(const char* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  return static_cast<double>(
      static_cast<std::conditional_t<std::is_arithmetic<T>::value, T, float>>(value));
}

template <class T, std::enable_if_t<std::is_constructible<float, T>::value, int> = 0>
constexpr auto number_reader() {
  return number_at<T>;
}

template <class T, std::enable_if_t<!std::is_constructible<float, T>::value, int> = 0>
constexpr std::nullptr_t number_reader() {
  return nullptr;
}

/// Room for a sum of many terms to be taken in another order.
template <class T>
constexpr double default_tolerance() {
  const bool is_exact = std::is_integral<T>::value || std::is_enum<T>::value || sizeof(T) == 1;
  if (is_exact || !std::is_constructible<float, T>::value) return 0;
  return sizeof(T) >= 8 ? 1e-10 : sizeof(T) == 4 ? 1e-4 : 2e-2;
}

/// The mean magnitude of the finite elements. A result near 0 is often the difference of such.
inline double typical_magnitude(const buffer_facts& facts, const char* elements) {
  double total = 0;
  for (std::size_t at = 0; at < facts.bytes(); at += facts.element_bytes) {
    const double value = facts.value_of(elements + at);
    if (std::isfinite(value)) total += std::fabs(value) / static_cast<double>(facts.count);
  }
  return total;
}

inline std::string number_text(double value) {
  char digits[32];
  (void)std::snprintf(digits, sizeof digits, "%.10g", value);
  return digits;
}

/// "element 7 is 3, not 4", or nothing if all agree.
inline std::string first_difference(const buffer_facts& facts, const char* expected,
                                    const char* actual) {
  if (std::memcmp(expected, actual, facts.bytes()) == 0) return {};
  const bool tolerant = facts.value_of != nullptr && (facts.relative > 0 || facts.absolute > 0);
  const double slack =
      tolerant ? facts.absolute + facts.relative * typical_magnitude(facts, expected) : 0;
  for (std::size_t at = 0; at < facts.bytes(); at += facts.element_bytes) {
    if (std::memcmp(expected + at, actual + at, facts.element_bytes) == 0) continue;
    const std::size_t index = at / facts.element_bytes;
    if (facts.value_of == nullptr) return text({"element ", index, " has other bytes"});
    const double wanted = facts.value_of(expected + at);
    const double got = facts.value_of(actual + at);
    const bool near = std::isfinite(wanted)
                          ? std::fabs(got - wanted) <= slack + facts.relative * std::fabs(wanted)
                          : std::isnan(wanted) && std::isnan(got);
    if (!tolerant || !near)
      return text({"element ", index, " is ", number_text(got), ", not ", number_text(wanted)});
  }
  return {};
}

}  // namespace detail

/// `count` elements of GPU memory. Through a pointer to const it is an input, which is only
/// guarded.
class buffer {
 public:
  template <class T>
  buffer(T* data, std::int64_t count)
      : facts_{reinterpret_cast<const char*>(data),
               count,
               sizeof(T),
               !std::is_const<T>::value,
               detail::number_reader<std::remove_const_t<T>>(),
               detail::default_tolerance<std::remove_const_t<T>>(),
               0} {}

  /// An element may be off by `absolute`, plus `relative` times the sum of its magnitude and the
  /// buffer's mean magnitude. With both 0, the bits must be the same.
  LAUNCHFIT_NODISCARD buffer within(double relative, double absolute = 0) const {
    buffer next = *this;
    next.facts_.relative = relative;
    next.facts_.absolute = absolute;
    return next;
  }

  friend const detail::buffer_facts& facts_of(const buffer& from) { return from.facts_; }

 private:
  detail::buffer_facts facts_;
};

LAUNCHFIT_END_NAMESPACE
