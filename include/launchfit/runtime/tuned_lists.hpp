// What a list of variants is filed under. A change to any of them makes its entry stale.
#pragma once

#include <launchfit/runtime/any_kernel.hpp>
#include <launchfit/runtime/tuning_store.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline tuning_hash hash_of_current_device() {
  const pending_error_guard guarded;
  int device = 0;
  guarded(read_current_device(device));  // The plan that follows reports a failure.
  return tuning_hash().add(device);
}

template <class Variants>
tuning_hash hash_of_list(const Variants& variants) {
  tuning_hash hash = hash_of_current_device();
  for (const auto& each : variants) {
    hash.add(any_kernel(each.kernel).address()).add(request_of(each.what));
  }
  return hash;
}

/// A variant without code for this GPU has no name or resources, and stands as a dash.
LAUNCHFIT_COLD inline void add_to_list_key(any_kernel kernel, const request& work,
                                           tuning_key& list) {
  status ignored;
  const kernel_entry* const entry = kernel.find(work.name, ignored);
  const tuning_key own =
      entry != nullptr ? key_of(entry->fit, work) : tuning_key{list.gpu, "-", "-", "-", "-"};
  const bool first = list.work.empty();
  list.gpu = own.gpu;
  for (const auto field :
       {&tuning_key::kernel, &tuning_key::resources, &tuning_key::work, &tuning_key::size}) {
    list.*field += (first ? "" : "; ") + own.*field;
  }
}

template <class Variants>
LAUNCHFIT_COLD tuning_key key_of_list(const Variants& variants) {
  tuning_key list;
  for (const auto& each : variants) add_to_list_key(each.kernel, request_of(each.what), list);
  list.work.insert(0, "one of ");
  return list;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
