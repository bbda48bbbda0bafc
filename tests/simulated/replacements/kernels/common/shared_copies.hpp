#pragma once

#include <cstring>

#include "kernels/common/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(simulated::offset_in_shared(pointer)) | simulated::own_rank() << 24U;
}

template <class Bits>
Bits load_shared(unsigned address) {
  Bits bits;
  std::memcpy(&bits, simulated::shared_of(address >> 24U, address & 0xFFFFFFU, sizeof bits),
              sizeof bits);
  return bits;
}

template <int Size>
void store_shared(unsigned address, unsigned bits) {
  std::memcpy(simulated::shared_of(address >> 24U, address & 0xFFFFFFU, Size), &bits, Size);
}

inline void store_shared(void* to, uint4 bits) {
  simulated::check_shared(to, 16);
  std::memcpy(to, &bits, 16);
}

/// The copy may land at any time, so its target holds NaNs from now until the wait.
template <int Size>
void copy_async(void* to, const void* from, bool wanted) {
  if (!wanted) return;
  simulated::check_shared(to, Size);
  simulated::check_global(from, Size, Size);
  std::memset(to, 0xFF, Size);
  simulated::own_groups(simulated::async_kind::copies).add([=] { std::memcpy(to, from, Size); });
}

inline void commit_copies() { simulated::own_groups(simulated::async_kind::copies).commit(); }

template <int Pending>
void wait_for_copies() {
  simulated::own_groups(simulated::async_kind::copies).wait(Pending);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
