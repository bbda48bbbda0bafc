// Division by a value that the host knows, as a multiplication: a GPU has no integer divider.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Granlund and Montgomery's method, exact for every dividend from 0 to 2^31 - 1.
class divider {
 public:
  struct division {
    int quotient;
    int remainder;
  };

  explicit divider(std::int64_t divisor) : divisor_(static_cast<int>(divisor)) {
    while ((std::int64_t{1} << shift_) < divisor) ++shift_;
    const std::int64_t excess = (std::int64_t{1} << shift_) - divisor;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): sizes were validated as positive.
    multiplier_ = static_cast<unsigned>((excess << 32) / divisor) + 1;
  }

  __host__ __device__ int divisor() const { return divisor_; }

  __device__ division divide(int dividend) const {
    const auto value = static_cast<unsigned>(dividend);
    const auto quotient = static_cast<int>((__umulhi(value, multiplier_) + value) >> shift_);
    return {quotient, dividend - quotient * divisor_};
  }

 private:
  int divisor_;
  unsigned multiplier_ = 0;
  unsigned shift_ = 0;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
