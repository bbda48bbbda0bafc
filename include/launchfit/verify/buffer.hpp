// The GPU memory that a kernel under `verify` uses, and the numbers that its elements hold.
#pragma once

#include <cstdint>
#include <cstring>
#include <launchfit/model/config.hpp>
#include <type_traits>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct buffer_facts {
  const char* data;
  std::int64_t count;
  std::size_t element_bytes;
  std::size_t number_bytes;                ///< Fewer, if an element holds several numbers.
  double (*value_of)(const char* number);  ///< Null for a type that is no number.
  double relative;
  double absolute;

  std::size_t bytes() const { return static_cast<std::size_t>(count) * element_bytes; }
};

/// `Part*`, if `T` consists of it and the `Others`, and they are all alike.
template <class T, class Part, class... Others>
using made_of =
    std::enable_if_t<sizeof(T) == (1 + sizeof...(Others)) * sizeof(Part) &&
                         std::is_same<void (*)(Part, Others...), void (*)(Others..., Part)>::value,
                     Part*>;

// The numbers in a vector such as float2, or in a complex number. Any other type stands for itself.
template <class T>
auto part_of(int) -> made_of<T, decltype(T::x), decltype(T::y)>;
template <class T>
auto part_of(int) -> made_of<T, decltype(T::x), decltype(T::y), decltype(T::z)>;
template <class T>
auto part_of(int) -> made_of<T, decltype(T::x), decltype(T::y), decltype(T::z), decltype(T::w)>;
template <class T>
auto part_of(int)
    -> made_of<T, typename T::value_type, std::decay_t<decltype(std::declval<const T&>().imag())>>;
template <class T>
auto part_of(long) -> T*;

template <class T>
using number_in =
    std::remove_cv_t<std::remove_pointer_t<decltype(part_of<std::remove_cv_t<T>>(0))>>;

template <class T>
double number_at(const char* number) {
  T value;
  std::memcpy(static_cast<void*>(&value), number, sizeof value);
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

}  // namespace detail

/// `count` elements of GPU memory: an input, an output, or both.
class buffer {
 public:
  template <class T>
  buffer(T* data, std::int64_t count)
      : facts_{reinterpret_cast<const char*>(data),
               count,
               sizeof(T),
               sizeof(detail::number_in<T>),
               detail::number_reader<detail::number_in<T>>(),
               detail::default_tolerance<detail::number_in<T>>(),
               0} {}

  /// A number may be off by `absolute`, plus `relative` times the sum of its magnitude and that of
  /// the buffer's smaller results. With both 0, the bits must be the same.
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
