// Tells whether events are still alive. cudaDeviceReset destroys them without notice, and the
// driver then crashes on any call that is given one.
#pragma once

#include <cstdint>
#include <launchfit/runtime/device_cache.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// A number in pinned memory, which ends with its context. Unlike an event, an address is safe to
/// ask about afterwards, with every toolkit. The number tells it from a later allocation there.
struct context_mark {
  void* place = nullptr;
  std::uint64_t number = 0;

  bool exists() const { return place != nullptr; }

  bool is_alive() const {
    unsigned flags = 0;
    return cudaHostGetFlags(&flags, place) == cudaSuccess &&
           *static_cast<const std::uint64_t*>(place) == number;
  }
};

/// Of the current context, which is on this GPU. It does not exist if CUDA has no memory for it.
LAUNCHFIT_COLD inline context_mark mark_of_context(int device) {
  struct marked_device {
    device_key key;
    marked_device* next;
    context_mark mark;
  };
  static append_only_table<marked_device, 4> marks;
  const marked_device* const known = marks.find({device});
  if (known != nullptr && known->mark.is_alive()) return known->mark;

  void* place = nullptr;
  if (cudaHostAlloc(&place, sizeof(std::uint64_t), cudaHostAllocDefault) != cudaSuccess) return {};
  // Entries are never freed, so no other mark in this process has this one's address.
  auto* const entry = new marked_device{{device}, nullptr, {}};
  entry->mark = {place, ~std::uint64_t{reinterpret_cast<std::uintptr_t>(entry)}};
  *static_cast<std::uint64_t*>(place) = entry->mark.number;
  return marks.insert(entry, true)->mark;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
