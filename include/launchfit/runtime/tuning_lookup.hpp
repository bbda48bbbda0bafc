// Finds the tuning file's entry for a launch, or for a list of variants.
#pragma once

#include <launchfit/runtime/kernel_cache.hpp>
#include <launchfit/runtime/tuning_store.hpp>
#include <launchfit/runtime/variant_list.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline tuning_hash hash_of(const kernel_entry& entry, const launch_request& request) {
  return tuning_hash().add(&entry).add(request);
}

/// Null if the file has none.
inline const tuning_entry* find_tuned(const kernel_entry& entry, const launch_request& request) {
  if (!leaves_a_choice(request)) return nullptr;
  return find_tuned(hash_of(entry, request), [&] { return key_of(entry.fit, request); });
}

inline tuning_hash hash_of_current_device() {
  const pending_error_guard guarded;
  int device = 0;
  guarded(read_current_device(device));  // The plan that follows reports a failure.
  return tuning_hash().add(device);
}

inline tuning_hash hash_of_list(const variant_list& variants) {
  tuning_hash hash = hash_of_current_device();
  for (int index = 0; index < variants.size(); ++index)
    hash.add(variants[index].kernel.address()).add(variants[index].request);
  return hash;
}

/// A variant without code for this GPU has no name or resources, and stands as a dash.
LAUNCHFIT_COLD inline void add_to_list_key(any_kernel kernel, const launch_request& request,
                                           tuning_key& list) {
  status ignored;
  const kernel_entry* const entry = find_kernel(kernel, request.name, ignored);
  const tuning_key own =
      entry != nullptr ? key_of(entry->fit, request) : tuning_key{list.gpu, "-", "-", "-", "-"};
  const bool first = list.work.empty();
  list.gpu = own.gpu;
  for (const auto field :
       {&tuning_key::kernel, &tuning_key::resources, &tuning_key::work, &tuning_key::size}) {
    append(list.*field, {first ? "" : "; ", own.*field});
  }
}

/// A change to any of the variants makes the list's entry stale.
LAUNCHFIT_COLD inline tuning_key key_of_list(const variant_list& variants) {
  tuning_key list;
  for (int index = 0; index < variants.size(); ++index)
    add_to_list_key(variants[index].kernel, variants[index].request, list);
  list.work.insert(0, "one of ");
  return list;
}

inline const tuning_entry* find_tuned_variant(const variant_list& variants) {
  if (!variants.is_tunable() || !has_tuning_file()) return nullptr;
  return find_tuned(hash_of_list(variants), [&] { return key_of_list(variants); });
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
