// Picks the first of several kernel variants that the current GPU can launch.
#pragma once

#include <initializer_list>
#include <iterator>
#include <launchfit/runtime/plan.hpp>
#include <launchfit/runtime/tuned_lists.hpp>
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

/// The kernel's entry if the variant fits, with `shape` set. Null if it is to be passed over, or
/// with `failure` set if the search must end.
inline kernel_entry* fit_variant(any_kernel kernel, const request& work, cudaStream_t stream,
                                 decision& shape, status& failure) {
  kernel_entry* const entry = kernel.find(work.name, failure);
  if (failure.code() == reason::no_kernel_code) failure = {};
  if (entry == nullptr) return nullptr;
  shape = decide_in_stream(*entry, work, stream);
  if (shape.refused && shape.refused.kind != obstacle::mistake) return nullptr;
  return prepare(*entry, work, shape, failure) ? entry : nullptr;
}

/// The first variant that fits, from the one at `start` on.
template <class Kernel, class Variants>
result<variant_choice<Kernel>> first_that_fits(const Variants& variants, cudaStream_t stream,
                                               int start = 0) {
  int index = -1;
  for (const kernel_variant<Kernel>& each : variants) {
    if (++index < start) continue;
    const request& work = request_of(each.what);
    decision shape;
    status failure;
    const kernel_entry* const entry = fit_variant(each.kernel, work, stream, shape, failure);
    if (!failure.ok()) return failure;
    if (entry != nullptr)
      return variant_choice<Kernel>{index, each.kernel, make_live_plan(*entry, work, shape)};
  }
  return no_variant_fits(variants, stream);
}

/// The variant that the tuning file names, if that one fits, and otherwise the first that does.
template <class Kernel, class Variants>
LAUNCHFIT_NOINLINE result<variant_choice<Kernel>> tuned_or_first(const Variants& variants,
                                                                 cudaStream_t stream) {
  const tuning_entry* const tuned =
      find_tuned(hash_of_list(variants), [&] { return key_of_list(variants); });
  if (tuned != nullptr) {
    auto choice = first_that_fits<Kernel>(variants, stream, tuned->choice.variant);
    if (choice.ok() && choice->index == tuned->choice.variant) return choice;
    warn_of_unusable(*tuned);
  }
  return first_that_fits<Kernel>(variants, stream);
}

template <class Variants>
using kernel_of = decltype(std::begin(std::declval<const Variants&>())->kernel);

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Takes an array or a container of `variant`s, best first. It passes over one that exceeds the
/// GPU's limits, was not compiled for it, or has bounds that permit no block. Other malformed work
/// is an error, not a reason to move on.
template <class Variants, class Kernel = detail::kernel_of<Variants>>
LAUNCHFIT_NODISCARD result<variant_choice<Kernel>> try_first_fit(const Variants& variants,
                                                                 cudaStream_t stream = nullptr) {
  return detail::has_tuning_file() ? detail::tuned_or_first<Kernel>(variants, stream)
                                   : detail::first_that_fits<Kernel>(variants, stream);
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
