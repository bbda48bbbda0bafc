// As CUB's, it is right only for a block of its own size, and only in thread 0.
#pragma once

#include <numeric>

#include "tests/simulated/builtins.hpp"

namespace cub {

// NOLINTBEGIN(readability-identifier-naming): CUB's names.
template <class T, int Threads>
struct BlockReduce {
  struct TempStorage {};

  explicit BlockReduce(TempStorage& /*scratch*/) {}

  template <int Count>
  T Sum(const T (&values)[Count]) {
    static T parts[Threads];
    simulated::expect(blockDim.x == Threads, "a block of another size than CUB was told");
    parts[threadIdx.x] = std::accumulate(values, values + Count, T{0});
    __syncthreads();
    return threadIdx.x == 0 ? std::accumulate(parts, parts + Threads, T{0}) : T{NAN};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace cub
