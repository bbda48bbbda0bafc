// The layout of a fragment is opaque, so here a lane holds half a column of the sums.
#pragma once

#include <type_traits>

#include "kernels/common/shared_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_col_major };

/// An input remembers where it is, and is read when it is multiplied.
template <class Use, int M, int N, int K, class T, class Layout>
struct fragment {
  const T* corner;
  int pitch;

  float at(int row, int column) const {
    const bool by_rows = std::is_same<Layout, row_major>::value;
    return simulated::value_at<T>(corner + (by_rows ? row * pitch + column : column * pitch + row));
  }
};

template <>
struct fragment<accumulator, 16, 16, 16, float, void> {
  float x[8];

  static int row(int i) { return static_cast<int>(threadIdx.x % 2) * 8 + i; }
  static int column() { return static_cast<int>(threadIdx.x % 32 / 2); }
};
using sums = fragment<accumulator, 16, 16, 16, float, void>;

inline void fill_fragment(sums& all, float value) { std::fill_n(all.x, 8, value); }

template <class A, class B>
void mma_sync(sums& result, const A& a, const B& b, const sums& before) {
  result = before;
  for (int k = 0; k < 16; ++k) {
    const float factor = b.at(k, sums::column());
    for (int i = 0; i < 8; ++i) result.x[i] += a.at(sums::row(i), k) * factor;
  }
}

inline void store_matrix_sync(float* corner, const sums& all, int pitch, layout_t /*layout*/) {
  simulated::expect(shared_address(corner) % 32 == 0 && pitch % 4 == 0, "a misaligned fragment");
  for (int i = 0; i < 8; ++i) corner[sums::column() * pitch + sums::row(i)] = all.x[i];
}

}  // namespace wmma

template <class Fragment, class T>
void load_shared(Fragment& into, const T* corner, int pitch) {
  simulated::expect(shared_address(corner) % 32 == 0 && pitch % 8 == 0, "a misaligned fragment");
  into = {corner, pitch};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
