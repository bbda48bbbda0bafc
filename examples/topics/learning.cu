// An ordinary loop of launches. Run it with LAUNCHFIT_LEARN=1 LAUNCHFIT_LOG=1 to see launchfit try
// a few shapes and keep one. With LAUNCHFIT_TUNING_FILE=app.tuning, the next run starts from that.
#include <launchfit/launchfit.hpp>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;

/// It reads along y and so wants a narrow block, which nothing in its attributes shows.
__global__ void transpose(const float* in, float* out, int side) {
  const auto x = lf::thread_index(lf::axis::x);
  const auto y = lf::thread_index(lf::axis::y);
  if (x < side && y < side) out[y * side + x] = in[x * side + y];
}

}  // namespace

int main() {
  return examples::run_program([] {
    examples::need_gpu();
    const int side = 4000;
    const support::device_buffer<float> in(std::size_t{side} * side);
    const support::device_buffer<float> out(std::size_t{side} * side);

    for (int frame = 0; frame < 100; ++frame) {
      lf::launch(transpose, lf::cover(side, side), nullptr, in.data(), out.data(), side);
      support::check(cudaDeviceSynchronize());
    }
    const lf::dims block = lf::plan(transpose, lf::cover(side, side)).block;
    std::printf("After 100 frames the block is %u x %u.\n", block.x, block.y);
  });
}
