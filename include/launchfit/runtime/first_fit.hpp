// Picks the first of several kernel variants that the current GPU can launch.
#pragma once

#include <initializer_list>
#include <iterator>
#include <launchfit/runtime/plan.hpp>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE

/// `Kernel` is a pointer to a __global__ function, or `const void*` where signatures differ.
template <class Kernel>
struct kernel_variant {
  Kernel kernel;
  work what;
};

template <class Kernel>
LAUNCHFIT_NODISCARD kernel_variant<Kernel> variant(Kernel kernel, const work& what) {
  return {kernel, what};
}

/// Run it with `launch(choice.kernel, choice.plan, stream, ...)`.
template <class Kernel>
struct variant_choice {
  int index = -1;  ///< The variant's place in the list, from 0.
  Kernel kernel = nullptr;
  launch_plan plan;
};

namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Runs only once every variant has failed, so that passing one over builds no message.
template <class Variants>
LAUNCHFIT_COLD status no_variant_fits(const Variants& variants, cudaStream_t stream) {
  std::string reasons;
  int index = 0;
  for (const auto& each : variants) {
    reasons +=
        text({"\nVariant ", index++, ": ", try_plan(each.kernel, each.what, stream).message()});
  }
  return {reason::no_variant,
          index == 0 ? "first_fit has no variants." : "No variant fits." + reasons};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Takes an array or a container of `variant`s, best first. It passes over one that exceeds the
/// GPU's limits or was not compiled for it. Malformed work is an error, not a reason to move on.
template <class Variants,
          class Kernel = decltype(std::begin(std::declval<const Variants&>())->kernel)>
LAUNCHFIT_NODISCARD result<variant_choice<Kernel>> try_first_fit(const Variants& variants,
                                                                 cudaStream_t stream = nullptr) {
  int index = -1;
  for (const kernel_variant<Kernel>& each : variants) {
    ++index;
    const detail::request& request = detail::request_of(each.what);
    status failure;
    detail::kernel_entry* const entry = detail::any_kernel(each.kernel).find(request.name, failure);
    if (failure.code() == reason::no_kernel_code) continue;
    if (entry == nullptr) return failure;

    const detail::decision shape = detail::decide_in_stream(*entry, request, stream);
    if (shape.refused && shape.refused.kind != detail::obstacle::mistake) continue;
    if (!detail::prepare(*entry, request, shape, failure)) return failure;
    return variant_choice<Kernel>{index, each.kernel,
                                  detail::make_live_plan(*entry, request, shape)};
  }
  return detail::no_variant_fits(variants, stream);
}

template <class Kernel>
LAUNCHFIT_NODISCARD result<variant_choice<Kernel>> try_first_fit(
    std::initializer_list<kernel_variant<Kernel>> variants, cudaStream_t stream = nullptr) {
  return try_first_fit<std::initializer_list<kernel_variant<Kernel>>, Kernel>(variants, stream);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
template <class Variants>
auto first_fit(const Variants& variants, cudaStream_t stream = nullptr) {
  return detail::value_or_throw(try_first_fit(variants, stream));
}

template <class Kernel>
variant_choice<Kernel> first_fit(std::initializer_list<kernel_variant<Kernel>> variants,
                                 cudaStream_t stream = nullptr) {
  return detail::value_or_throw(try_first_fit(variants, stream));
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
