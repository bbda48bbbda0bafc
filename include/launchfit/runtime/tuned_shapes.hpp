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

/// As `try_plain`. It leaves a key that is new, and a choice that fails, to the long way.
template <int Rank>
LAUNCHFIT_FLATTEN decision try_plain_tuned(const kernel_entry& entry, const request& work) {
  const request plain = plain_copy<Rank>(work);
  const tuning_slot* const slot = tuning_slots().find(hash_of(entry, plain));
  const tuning_entry* const tuned =
      slot != nullptr ? slot->entry.load(std::memory_order_acquire) : nullptr;
  if (slot != nullptr && tuned == nullptr) return try_plain<Rank>(entry.fit, work);
  if (tuned == nullptr || !permits(entry.fit, plain, tuned->choice.block))
    return {{obstacle::no_permitted_block}, {}, {}};
  return complete_block(entry.fit, plain, tuned->choice.block, tuned->choice.most_blocks);
}

/// The shape of plain work. If it is a refusal, `decide_in_stream` has the last word.
inline decision try_shortcut(const kernel_entry& entry, const request& work) {
  if (!entry.tuned) return try_plain(entry.fit, work);
  return work.rank == 1 ? try_plain_tuned<1>(entry, work) : try_plain_tuned<2>(entry, work);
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
