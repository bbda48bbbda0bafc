// A launch's shape: the tuning file's if it has a usable one, and otherwise the policy's.
#pragma once

#include <launchfit/runtime/cooperative.hpp>
#include <launchfit/runtime/tuning_store.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline tuning_hash hash_of(const kernel_entry& entry, const request& work) {
  return tuning_hash().add(&entry).add(work);
}

inline decision decide_as_chosen(kernel_entry& entry, const request& work, cudaStream_t stream,
                                 const tuned_choice& choice) {
  if (!work.modes.cooperative) return try_choice(entry.fit, work, nullptr, choice);
  const live_capacity capacity(entry, stream);
  return try_choice(entry.fit, work, &capacity, choice);
}

LAUNCHFIT_NOINLINE inline decision decide_with_tuning(kernel_entry& entry, const request& work,
                                                      cudaStream_t stream) {
  const tuning_entry* const tuned =
      leaves_a_choice(work)
          ? find_tuned(hash_of(entry, work), [&] { return key_of(entry.fit, work); })
          : nullptr;
  if (tuned != nullptr) {
    const decision chosen = decide_as_chosen(entry, work, stream, tuned->choice);
    if (!chosen.refused) return chosen;
  }
  const decision shape = decide_by_policy(entry, work, stream);
  if (tuned != nullptr && !shape.refused) warn_of_unusable(*tuned);
  return shape;
}

inline decision decide_in_stream(kernel_entry& entry, const request& work, cudaStream_t stream) {
  return entry.tuned ? decide_with_tuning(entry, work, stream)
                     : decide_by_policy(entry, work, stream);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
