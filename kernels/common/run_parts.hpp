// A run of elements that starts anywhere, as aligned chunks of 16 bytes and a few loose elements.
//
//     memory   |. . 0 1|chunk 0|chunk 1|2 . . .|
#pragma once

#include "kernels/common/chunks.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
constexpr int max_loose_elements = 2 * pack_width<T> - 2;

template <class T>
struct run_parts {
  __device__ run_parts(const T* start, int count)
      : head(min(count, to_alignment(start))),
        chunks(static_cast<int>(static_cast<unsigned>(count - head) / pack_width<T>)),
        loose(count - chunks * pack_width<T>) {}

  /// The elements from `start` to the next chunk.
  __device__ static int to_alignment(const T* start) {
    return static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(start)) % 16 / sizeof(T));
  }

  __device__ int place_of_chunk(int i) const { return head + i * pack_width<T>; }
  __device__ int place_of_loose(int i) const { return i < head ? i : i + chunks * pack_width<T>; }

  int head;  ///< The loose elements before the first chunk.
  int chunks;
  int loose;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
