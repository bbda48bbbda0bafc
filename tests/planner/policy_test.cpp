// The policy's rules, each at the point where it turns. Their speed is the benchmarks' business.
#include "tests/model/kernels.hpp"

TEST_CASE("a 2-D block is half a warp wide, unless it loops along x or has shared memory") {
  CHECK(planned("h100", lf::cover(1920, 1080)).block == lf::dims{16, 16});
  CHECK(planned("h100", lf::strided(1920, 1080)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1920, 1080).shared_per_thread(4)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1920, 1080), kernel_with(32, 64)).block == lf::dims{32, 8});
  CHECK(planned("h100", lf::cover(1 << 20, 2)).block == lf::dims{128, 2});
}

TEST_CASE("the more registers a kernel has, the smaller its block") {
  const auto threads = [](const char* gpu, const lf::work& work, int registers) {
    return planned(gpu, work, kernel_with(registers)).block.count();
  };
  const lf::work items = lf::cover(1 << 24);
  CHECK(threads("h100", items, 24) == 512);
  CHECK(threads("h100", items, 25) == 256);
  CHECK(threads("h100", items, 33) == 128);
  CHECK(threads("h100", items, 65) == 64);
  CHECK(threads("h100", items.shared_per_warp(4), 65) == 128);
  CHECK(threads("h100", lf::cover(4096, 4096), 65) == 128);
  CHECK(threads("jetson-agx-orin", items, 24) == 256);
  CHECK(threads("jetson-agx-orin", lf::strided(1 << 24), 24) == 512);
}

TEST_CASE(
    "without a hint, a fixed grid takes 256 threads, or more if those would not fill the GPU") {
  const auto threads = [](const lf::work& work) { return planned("h100", work).block.x; };
  CHECK(threads(lf::blocks(32)) == 1024);
  CHECK(threads(lf::blocks(192).max_block(512)) == 512);
  CHECK(threads(lf::blocks(1055)) == 512);
  CHECK(threads(lf::blocks(1056)) == 256);
  CHECK(threads(lf::blocks(INT32_MAX, 65535, 65535).wide_index()) == 256);
}

TEST_CASE("items_per_block gives long rows large blocks, and short rows small ones") {
  const auto threads = [](std::int64_t rows, std::int64_t items, int shared_per_warp = 4) {
    return planned("h100", lf::blocks(rows).items_per_block(items).shared_per_warp(shared_per_warp))
        .block.x;
  };
  CHECK(threads(100000, 0) == 32);
  CHECK(threads(100000, 200) == 32);
  CHECK(threads(100000, 200, 0) == 128);
  CHECK(threads(100000, 1000) == 128);
  CHECK(threads(100000, INT64_MAX) == 512);
  CHECK(threads(396, 2000) == 512);
  CHECK(threads(396, 25000) == 1024);
  CHECK(threads(8, 191) == 64);
  CHECK(threads(8, 192) == 128);
}

TEST_CASE("items_per_block yields to the bounds, and is refused where it means nothing") {
  CHECK(planned("h100", lf::blocks(8).items_per_block(1 << 20).max_block(200)).block.x == 128);
  CHECK(planned("h100", lf::blocks(9000).items_per_block(1).min_block(200)).block.x == 256);
  CHECK(planned("px2-igpu", lf::blocks(1).items_per_block(1 << 20), kernel_with(40)).block.x ==
        512);
  check_refused(plan_on("h100", lf::cover(9).items_per_block(9)), lf::reason::invalid_work,
                {"only to blocks work"});
  check_refused(plan_on("h100", lf::blocks(9).items_per_block(-1)), lf::reason::invalid_work,
                {"items_per_block(-1) is negative"});
}

TEST_CASE("fixed shared memory gets more threads, unless an SM then holds fewer") {
  CHECK(planned("h100", lf::strided(1 << 24).shared(32768)).block.x == 1024);
  CHECK(planned("jetson-agx-orin", lf::strided(1 << 24).shared(32768)).block.x == 512);
}

TEST_CASE("a strided grid's waves grow with the square root of its items, up to 16") {
  const auto waves = [](std::int64_t items_per_resident_thread) {
    const lf::launch_plan plan = planned("px2-igpu", lf::strided(4096 * items_per_resident_thread));
    return plan.grid.count() * plan.block.count() / 4096;
  };
  CHECK(waves(1) == 1);
  CHECK(waves(7) == 2);
  CHECK(waves(8) == 4);
  CHECK(waves(32) == 8);
  CHECK(waves(100000) == 16);
}

TEST_CASE("a strided 2-D grid gives way along x first, unless y cannot take up the blocks") {
  CHECK(planned("h100", lf::strided(1920, 1080)).grid == lf::dims{15, 70});
  CHECK(planned("h100", lf::strided(40000, 8)).grid == lf::dims{1056, 1});
}
