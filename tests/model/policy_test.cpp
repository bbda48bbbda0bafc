// The policy's rules, each at the point where it turns. Their speed is the benchmarks' business.
#include "tests/model/kernels.hpp"

TEST_CASE("a 2-D block is half a warp wide, unless it loops along x or has shared memory") {
  CHECK(planned("h100", lf::cover(1920, 1080)).block == lf::dims{16, 16});
  CHECK(planned("h100", lf::strided(1920, 1080)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1920, 1080).shared_per_thread(4)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1920, 1080), kernel_with(32, 64)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1 << 20, 2)).block == lf::dims{128, 2});
}

TEST_CASE("a fixed grid takes smaller blocks once they fill the GPU three times over") {
  const auto threads = [](const lf::work& work) { return planned("px2-igpu", work).block.x; };
  CHECK(threads(lf::blocks(95)) == 256);
  CHECK(threads(lf::blocks(96)) == 128);
  CHECK(threads(lf::blocks(192)) == 64);
  CHECK(threads(lf::blocks(INT32_MAX, 65535, 65535).wide_index()) == 64);
  CHECK(threads(lf::blocks(192).min_block(256)) == 256);
}

TEST_CASE("a strided grid leaves a light kernel's threads more items than a heavy one's") {
  const auto items_per_thread = [](int registers) {
    const lf::launch_plan plan = planned("px2-igpu", lf::strided(1 << 17), kernel_with(registers));
    return (1 << 17) / (plan.grid.count() * plan.block.count());
  };
  CHECK(items_per_thread(32) == 16);
  CHECK(items_per_thread(64) == 4);
}

TEST_CASE("a strided 2-D grid gives way along x first, unless y cannot take up the blocks") {
  CHECK(planned("h100", lf::strided(1920, 1080)).grid == lf::dims{15, 70});
  CHECK(planned("h100", lf::strided(40000, 8)).grid == lf::dims{1056, 1});
}
