// The lanes hold the words that the PTX manual says they do, and pass them to each other.
#pragma once

#include <array>

#include "kernels/common/shared_copies.hpp"
#include "kernels/common/warps.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <bool Transposed>
void load_squares(unsigned (&words)[4], const void* line) {
  using elements = std::array<unsigned short, 8>;
  simulated::check_shared(line, 16);
  const simulated::from_lanes<elements> lines(*static_cast<const elements*>(line));
  for (int square = 0; square < 4; ++square) {
    const auto at = [&](int place) -> unsigned {
      const int row = Transposed ? place : lane() / 4;
      return lines[8 * square + row][static_cast<std::size_t>(Transposed ? lane() / 4 : place)];
    };
    words[square] = at(lane() % 4 * 2) | at(lane() % 4 * 2 + 1) << 16U;
  }
}

/// A lane's words of A's squares, and of B's.
template <class Word, int Deep>
struct square_words {
  Word a[2 * Deep];
  Word b[Deep];
};

template <class Word, int Deep, class Real, class Dot>
void multiply_words(Real (&sums)[4], const Word* a, const Word* b, Dot dot) {
  square_words<Word, Deep> own{};
  std::copy_n(a, 2 * Deep, own.a);
  std::copy_n(b, Deep, own.b);
  const simulated::from_lanes<square_words<Word, Deep>> all(own);
  for (int i = 0; i < 4; ++i) {
    const int row = lane() / 4;
    const int column = lane() % 4 * 2 + i % 2;
    for (int k = 0; k < 4 * Deep; ++k)
      sums[i] += dot(all[4 * row + k % 4].a[k / 4 * 2 + i / 2], all[4 * column + k % 4].b[k / 4]);
  }
}

template <class T>
void multiply_squares(const T* /*type*/, float (&sums)[4], const unsigned (&a)[4],
                      const unsigned* b) {
  multiply_words<unsigned, 2>(sums, a, b, [](unsigned left, unsigned right) {
    const auto half_of = [](unsigned word, unsigned shift) {
      const auto bits = static_cast<unsigned short>(word >> shift);
      return simulated::value_at<T>(&bits);
    };
    return half_of(left, 0) * half_of(right, 0) + half_of(left, 16) * half_of(right, 16);
  });
}

inline void multiply_squares(const double* /*type*/, double (&sums)[4], const double (&a)[2],
                             const double* b) {
  multiply_words<double, 1>(sums, a, b, [](double left, double right) { return left * right; });
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
