// Stands in for the file of this name, as do the others under replacements/.
#pragma once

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

inline unsigned opaque(unsigned number) { return number; }

inline void prefetch_to_l2(const void* address) { simulated::check_global(address, 1, 1); }

inline void store_streaming(void* address, uint4 bits) {
  simulated::check_global(address, 16, 16);
  *static_cast<uint4*>(address) = bits;
}

inline void wait_for_kernel_ahead() { simulated::note_wait_for_kernel_ahead(); }
inline void admit_kernel_behind() {}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
