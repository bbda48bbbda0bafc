// Picks the first of several kernel variants that the current GPU can launch.
#pragma once

#include <initializer_list>
#include <launchfit/runtime/boundary.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
LAUNCHFIT_BEGIN_MODE

/// Takes an array or a container of `variant`s, best first. It passes over one that exceeds the
/// GPU's limits, was not compiled for it, or has bounds that permit no block. Other malformed work
/// is an error, not a reason to move on.
template <class Variants, class Kernel = kernel_of<Variants>>
LAUNCHFIT_NODISCARD result<variant_choice<Kernel>> try_first_fit(const Variants& variants,
                                                                 cudaStream_t stream = nullptr) {
  variant_choice<Kernel> choice;
  status failure;
  choice.index = detail::choose_variant(detail::variant_list(variants),
                                        detail::explicit_stream(stream), choice.plan, failure);
  if (!failure.ok()) return failure;
  choice.kernel = detail::variant_at(variants, choice.index).kernel;
  return choice;
}

/// The same, for a braced list.
template <class Kernel>
LAUNCHFIT_NODISCARD result<variant_choice<Kernel>> try_first_fit(
    std::initializer_list<kernel_variant<Kernel>> variants, cudaStream_t stream = nullptr) {
  return try_first_fit<std::initializer_list<kernel_variant<Kernel>>, Kernel>(variants, stream);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_first_fit(), but it throws an `error`.
template <class Variants>
auto first_fit(const Variants& variants, cudaStream_t stream = nullptr) {
  return try_first_fit(variants, stream).value_or_throw();
}

/// The same, for a braced list.
template <class Kernel>
variant_choice<Kernel> first_fit(std::initializer_list<kernel_variant<Kernel>> variants,
                                 cudaStream_t stream = nullptr) {
  return try_first_fit(variants, stream).value_or_throw();
}
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
