// Makes a call with the wrong arguments a one-line compile error, not a list of overloads.
#pragma once

#include <launchfit/model/config.hpp>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class... Types>
struct type_list {};

struct wrong_count {
  static constexpr bool is_count = true;
};

/// The compiler prints this type with the error, and so names the argument.
template <int Position, class Given, class Expected>
struct wrong_argument {
  static constexpr bool is_count = false;
};

/// Has a `type` only if the arguments cannot be passed: the first mismatch.
template <class Parameters, class Arguments, int Position = 1>
struct first_mismatch {
  using type = wrong_count;
};

template <int Position>
struct first_mismatch<type_list<>, type_list<>, Position> {};

template <class Mismatch>
struct found_mismatch {
  using type = Mismatch;
};

/// An integer temporary may be a literal 0 or NULL, which only the call itself can tell.
template <class Argument, class Parameter>
constexpr bool may_convert() {
  return std::is_convertible<Argument, Parameter>::value ||
         (std::is_pointer<Parameter>::value && std::is_integral<Argument>::value);
}

template <class Parameter, class... Parameters, class Argument, class... Arguments, int Position>
struct first_mismatch<type_list<Parameter, Parameters...>, type_list<Argument, Arguments...>,
                      Position>
    : std::conditional_t<
          may_convert<Argument, Parameter>(),
          first_mismatch<type_list<Parameters...>, type_list<Arguments...>, Position + 1>,
          found_mismatch<wrong_argument<Position, std::decay_t<Argument>, Parameter>>> {};

template <class Parameters, class... Arguments>
using mismatch = typename first_mismatch<Parameters, type_list<Arguments...>>::type;

template <class Mismatch>
void report_mismatch() {
  static_assert(!Mismatch::is_count,
                "launchfit: the number of arguments is not the kernel's number of parameters "
                "(spell out default arguments)");
  static_assert(Mismatch::is_count,
                "launchfit: an argument does not convert to the kernel's parameter type");
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
