// Converts a launch's arguments to the kernel's parameter types, as a call would, but without
// letting an integer lose its value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <launchfit/model/config.hpp>
#include <limits>
#include <type_traits>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
constexpr bool is_negative(T value) {
  return value < 1 && value != 0;  // Not "< 0", which warns for unsigned types.
}

/// A number of any built-in type, to quote in a message. A long double would hold them all, but
/// nvcc 11 warns of one even in host code.
struct given_number {
  double roughly = 0;
  std::uint64_t bits = 0;  ///< Of an integer that has at most 64, and otherwise 0.
};

/// The argument for an integer parameter: the converted value, and whether it survived.
template <class Parameter>
struct integer_argument {
  Parameter value{};
  bool fits = true;
  given_number given;  ///< Set only if it does not fit.

  integer_argument() = default;

  // By value, so that a static constexpr member needs no definition.
  template <class T,
            std::enable_if_t<std::is_scalar<T>::value && std::is_convertible<T, Parameter>::value,
                             int> = 0>
  integer_argument(T number) {
    set(+number);  // The plus turns an enumerator into its integer.
  }

  /// std::atomic, std::integral_constant and the like, through their own conversion.
  template <class T, std::enable_if_t<!std::is_scalar<std::decay_t<T>>::value &&
                                          std::is_convertible<T, Parameter>::value,
                                      int> = 0>
  integer_argument(T&& object) : value(std::forward<T>(object)) {}

 private:
  template <class T, std::enable_if_t<!std::is_floating_point<T>::value, int> = 0>
  void set(T number) {
    value = static_cast<Parameter>(number);
    fits = static_cast<T>(value) == number && is_negative(value) == is_negative(number);
    if (!fits)
      given = {static_cast<double>(number), sizeof(T) > 8 ? 0 : static_cast<std::uint64_t>(number)};
  }

  template <class T, std::enable_if_t<std::is_floating_point<T>::value, int> = 0>
  void set(T number) {
    using limits = std::numeric_limits<Parameter>;
    // Both bounds are powers of two or 0, and so exact in any floating-point type.
    // NOLINTBEGIN(readability-redundant-parentheses): windows.h has macros of these names.
    const T least = static_cast<T>((limits::min)());
    const T end = 2 * static_cast<T>(((limits::max)() >> 1) + 1);
    // NOLINTEND(readability-redundant-parentheses)
    given = {static_cast<double>(number), 0};
    fits = number - least > -1 && number < end;
    if (fits) value = static_cast<Parameter>(number);
  }
};

/// Keeps a parameter's type from being deduced from its argument.
template <class Parameter>
struct as_declared {
  using type = Parameter;
};

template <class Parameter>
struct argument_type {
  static_assert(!std::is_reference<Parameter>::value,
                "launchfit: a kernel cannot take a reference; pass a pointer or a value");
  static constexpr bool checked =
      std::is_integral<Parameter>::value && !std::is_same<Parameter, bool>::value;
  using type = std::conditional_t<checked, integer_argument<Parameter>, Parameter>;
};

}  // namespace detail

/// What a launch takes for a kernel's parameter: anything that converts to it. It is not deduced
/// from the argument, which is what lets NULL and braced lists convert.
template <class Parameter>
using argument = typename detail::argument_type<Parameter>::type;

namespace detail {

/// The first argument that its parameter cannot hold.
struct lossy_argument {
  int position = 0;  ///< From 1; 0 if there is none.
  given_number given;
  int bits = 0;
  bool is_signed = false;
};

/// A launch's arguments, without their types.
struct launch_arguments {
  void** addresses;
  /// A string with a character for each argument, if their types were known: `not_a_pointer`, or
  /// another that pointers of one type share.
  const char* kinds = "";
  const lossy_argument* lossy = nullptr;
};

constexpr char not_a_pointer = 1;

template <class Argument, class... All>
constexpr char kind_of() {
  using pointee = std::remove_pointer_t<Argument>;
  if (!std::is_pointer<Argument>::value || std::is_function<pointee>::value) return not_a_pointer;
  const bool same[] = {std::is_same<Argument, All>::value...};
  int first = 0;
  while (!same[first]) ++first;
  return static_cast<char>(not_a_pointer + 1 + first % 100);
}

/// Hidden, or gcc would make `kinds` a unique symbol, and dlclose could not unload its library.
template <char... Kinds>
LAUNCHFIT_HIDDEN const char* string_of() {
  static constexpr char kinds[] = {Kinds..., 0};
  return kinds;
}

/// Null for an argument that does not point to data.
inline const char* pointer_in(const launch_arguments& arguments, std::size_t index) {
  const char* pointer = nullptr;
  if (arguments.kinds[index] != not_a_pointer) {
    std::memcpy(static_cast<void*>(&pointer), arguments.addresses[index], sizeof pointer);
  }
  return pointer;
}

/// Collects the addresses that cudaLaunchKernel wants.
template <std::size_t Count>
struct argument_list {
  void* addresses[Count + 1] = {};  // One spare, as a kernel may have no parameters.
  const char* kinds;
  int size = 0;
  lossy_argument lossy;

  template <class... Arguments>
  explicit argument_list(Arguments&... arguments)
      : kinds(string_of<kind_of<Arguments, Arguments...>()...>()) {
    const int in_order[] = {0, (add(arguments), 0)...};
    (void)in_order;
  }

  operator launch_arguments() { return {addresses, kinds, lossy.position != 0 ? &lossy : nullptr}; }

 private:
  template <class T>
  void add(T& value) {
    addresses[size++] = &reinterpret_cast<char&>(value);  // T may overload operator&.
  }

  template <class T>
  void add(T*& pointer) {
    addresses[size++] = const_cast<void*>(static_cast<const volatile void*>(&pointer));
  }

  template <class Parameter>
  void add(integer_argument<Parameter>& integer) {
    add(integer.value);
    if (integer.fits || lossy.position != 0) return;
    lossy = {size, integer.given, 8 * sizeof(Parameter), std::is_signed<Parameter>::value};
  }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
