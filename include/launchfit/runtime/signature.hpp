// Makes a call with the wrong arguments a one-line compile error, not a list of overloads.
#pragma once

#include <cstdlib>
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
                "(spell out default arguments, and the stream)");
  static_assert(Mismatch::is_count,
                "launchfit: an argument does not convert to the kernel's parameter type");
}

/// Whether what follows the work does not start with a stream.
template <class Stream, class... Rest>
struct lacks_stream : std::true_type {};

template <class Stream, class First, class... Rest>
struct lacks_stream<Stream, First, Rest...>
    : std::integral_constant<bool, !may_convert<First, Stream>()> {};

/// Stands for a message where a compiler gives no chance to print one.
struct spell_out_the_kernels_template_arguments_or_cast_it_to_one_overload;

}  // namespace detail
LAUNCHFIT_END_NAMESPACE

// These declare overloads that take only wrong calls. The arguments after `name` are the types of
// the parameters between the kernel and the kernel's own.
#define LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(result_type, name, ...)                              \
  template <class... Parameters, class... Arguments,                                           \
            class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>> \
  auto name(void (*)(Parameters...), __VA_ARGS__, Arguments&&...) -> result_type {             \
    detail::report_mismatch<Mismatch>();                                                       \
    std::abort();                                                                              \
  }

#define LAUNCHFIT_EXPLAIN_MISSING_STREAM(result_type, name)                                    \
  template <class... Parameters, class... Rest,                                                \
            std::enable_if_t<detail::lacks_stream<cudaStream_t, Rest...>::value, int> = 0>     \
  auto name(void (*)(Parameters...), work_or_plan, Rest&&...) -> result_type {                 \
    static_assert(sizeof(detail::type_list<Rest...>) == 0,                                     \
                  "launchfit: the third argument is a stream; write nullptr for the default"); \
    std::abort();                                                                              \
  }

// Only an ellipsis takes a template or an overloaded name. gcc refuses to pass one there before it
// looks at the function's body, but it does say that the function is deleted.
#if defined(__GNUC__) && !defined(__NVCC__)
#define LAUNCHFIT_EXPLAIN_OTHER_CALLS(name, rest)                                                \
  template <class = detail::spell_out_the_kernels_template_arguments_or_cast_it_to_one_overload> \
  void name(...) = delete;
#else
#define LAUNCHFIT_EXPLAIN_OTHER_CALLS(name, rest)                                      \
  template <class Never = void>                                                        \
  auto name(...) {                                                                     \
    static_assert(sizeof(Never*) == 0,                                                 \
                  "launchfit: write " #name "(kernel<its template arguments>, " rest   \
                  "), and static_cast an overloaded kernel to the one that you mean"); \
  }
#endif
