// Decodes descriptors as the PTX manual's canonical layouts for the 128-byte swizzle have them.
#pragma once

#include <numeric>

#include "kernels/common/shared_copies.hpp"
#include "tests/simulated/tma.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline simulated::async_groups& multiplies() {
  return simulated::own_groups(simulated::async_kind::multiplies);
}

inline void begin_multiplies() {}
inline void commit_multiplies() { multiplies().commit(); }

/// The warp waits as one, so a lane may then speak for all.
template <int Pending>
void wait_for_multiplies() {
  multiplies().wait(Pending);
  __syncwarp();
}

template <int Count>
void pin(float (& /*sums*/)[Count]) {}

/// The 16 elements along k at one place on the other axis.
template <bool AlongK, class T>
std::array<float, 16> read_described(std::uint64_t descriptor, std::size_t place) {
  const auto field = [&](unsigned shift) { return 16 * (descriptor >> shift & 0x3FFFU); };
  simulated::expect((descriptor & ~0x3FFF3FFF3FFFU) == std::uint64_t{1} << 62U, "a bad descriptor");
  const std::size_t start = field(0);
  const std::size_t leading = field(16);
  const std::size_t stride = field(32);
  const unsigned char* const shared = simulated::shared_of(simulated::own_rank(), 0, 0);
  std::array<float, 16> values{};
  for (std::size_t k = 0; k < 16; ++k) {
    const std::size_t offset =
        AlongK ? place / 8 * stride + place % 8 * 128 + 2 * k
               : place / 64 * leading + place % 64 * 2 + k / 8 * stride + k % 8 * 128;
    values[k] = simulated::value_at<T>(shared + simulated::swizzled(start + offset));
  }
  return values;
}

template <bool LeftAlongK, bool RightAlongK, class T, int Count>
void multiply_async(const T* /*type*/, float (&sums)[Count], std::uint64_t left,
                    std::uint64_t right, bool add) {
  multiplies().add([&sums, left, right, add] {
    const std::size_t row = threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4;
    const std::array<float, 16> rows[] = {read_described<LeftAlongK, T>(left, row),
                                          read_described<LeftAlongK, T>(left, row + 8)};
    for (std::size_t i = 0; i < Count / 2; ++i) {
      const auto column =
          read_described<RightAlongK, T>(right, i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2);
      for (std::size_t lower = 0; lower < 2; ++lower) {
        float& sum = sums[i / 2 * 4 + 2 * lower + i % 2];
        sum = std::inner_product(column.begin(), column.end(), rows[lower].begin(), add ? sum : 0);
      }
    }
  });
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
