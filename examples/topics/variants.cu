// A kernel whose tile is baked in. first_fit takes the largest tile that this GPU can hold; try it
// with LAUNCHFIT_EMULATE=jetson-nano.
#include <launchfit/launchfit.hpp>
#include <numeric>
#include <vector>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;

/// Reverses the array, a tile at a time through shared memory. `n` is a multiple of the tile.
template <unsigned Tile>
__global__ void reverse(const int* in, int* out, unsigned n) {
  extern __shared__ int tile[];
  const unsigned first = blockIdx.x * Tile;
  for (unsigned i = threadIdx.x; i < Tile; i += blockDim.x) tile[Tile - 1 - i] = in[first + i];
  __syncthreads();
  for (unsigned i = threadIdx.x; i < Tile; i += blockDim.x) out[n - Tile - first + i] = tile[i];
}

template <unsigned Tile>
auto in_tiles_of(unsigned n) {
  return lf::variant(reverse<Tile>, lf::blocks(n / Tile).shared(Tile * sizeof(int)));
}

}  // namespace

int main() {
  return examples::run_program([] {
    examples::need_gpu();
    const unsigned n = 1U << 20U;
    std::vector<int> numbers(n);
    std::iota(numbers.begin(), numbers.end(), 1);
    const support::device_buffer<int> in(numbers);
    const support::device_buffer<int> out(n);

    const auto choice = lf::first_fit({in_tiles_of<32768>(n), in_tiles_of<8192>(n)});
    lf::launch(choice.kernel, choice.plan, nullptr, in.data(), out.data(), n);

    std::printf("With tiles of %zu KB, the first number is now %d.\n",
                choice.plan.shared_bytes / 1024, out.to_host().front());
  });
}
