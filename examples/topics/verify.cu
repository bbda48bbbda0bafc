// A loop that looks like a grid-stride loop, and is right for one turn only. lf::verify tells.
#include <launchfit/tuning/verify.hpp>
#include <vector>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;

__global__ void number_items(int* out, int n) {
  for (const auto i : lf::grid_stride(n)) {
    out += i;  // On a second turn, this adds to the first turn's place.
    *out = static_cast<int>(i) + 1;
  }
}

}  // namespace

int main() {
  return examples::run_program([] {
    examples::need_gpu();
    const int n = 5000;
    const support::device_buffer<int> out(std::vector<int>(n, 0));
    const std::vector<lf::buffer> buffers{{out.data(), n}};

    const lf::status as_strided =
        lf::try_verify(number_items, lf::strided(n), buffers, nullptr, out.data(), n);
    std::printf("%s\n\n", as_strided.message().c_str());

    const int trials = lf::verify(number_items, lf::cover(n), buffers, nullptr, out.data(), n);
    std::printf("As cover, it passed %d trials.\n", trials);
  });
}
