#pragma once

#include <atomic>

namespace preload {

/// The process's one object of that type. It is never destroyed, since a program may launch as it
/// exits. No thread ever waits here for another, as it would at a guarded static.
template <class Object>
Object& only() {
  static std::atomic<Object*> kept{nullptr};
  if (kept == nullptr) {
    auto* const made = new Object;
    Object* earlier = nullptr;
    if (!kept.compare_exchange_strong(earlier, made)) delete made;
  }
  return *kept;
}

}  // namespace preload
