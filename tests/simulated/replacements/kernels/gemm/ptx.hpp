// Stands in for the file of this name, as do the others in this folder.
#pragma once

#include <cstring>

#include "tests/simulated/builtins.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int this_sm = 90;

template <class Layout>
Layout& shared_memory() {
  return *reinterpret_cast<Layout*>(simulated::shared_of(simulated::own_rank(), 0, sizeof(Layout)));
}

inline void trap() { simulated::fault("a trap"); }

template <class T>
T* opaque(T* pointer) {
  return pointer;
}

inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(simulated::offset_in_shared(pointer)) | simulated::own_rank() << 24U;
}

/// The copy may land at any time, so its target holds NaNs from now until the wait.
template <int Size>
void copy_async(void* to, const void* from, int bytes) {
  const auto count = static_cast<std::size_t>(bytes);
  simulated::expect(shared_address(to) % Size == 0 && count <= Size, "a malformed copy");
  if (bytes > 0) simulated::check_global(from, Size, Size);  // As strict as compute-sanitizer.
  std::memset(to, 0xFF, Size);
  simulated::own_groups(simulated::async_kind::copies).add([=] {
    std::memset(to, 0, Size);
    if (count > 0) std::memcpy(to, from, count);
  });
}

inline void commit_copies() { simulated::own_groups(simulated::async_kind::copies).commit(); }

template <int Pending>
void wait_for_copies() {
  simulated::own_groups(simulated::async_kind::copies).wait(Pending);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
