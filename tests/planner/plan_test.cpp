#include <functional>

#include "tests/model/kernels.hpp"

namespace {
constexpr std::int64_t two_to_the(int power) { return std::int64_t{1} << power; }
}  // namespace

TEST_CASE("a 33-register kernel gets at most 768 threads on the PX2's integrated GPU") {
  const int ceilings[][2] = {{32, 1024}, {33, 768}, {48, 640}, {64, 512}, {128, 256}, {255, 128}};
  for (const auto& row : ceilings) {
    CHECK(lf::max_block(lf::profile("px2-igpu"), kernel_with(row[0])) == row[1]);
  }
}

TEST_CASE("an H100 has the same cliff at 65 registers") {
  const int ceilings[][2] = {{64, 1024}, {65, 896}, {128, 512}, {255, 256}};
  for (const auto& row : ceilings) {
    CHECK(lf::max_block(lf::profile("h100"), kernel_with(row[0])) == row[1]);
  }
}

TEST_CASE("launch bounds cap the block, also below a warp") {
  CHECK(lf::max_block(lf::profile("h100"), kernel_with(16, 0, 200)) == 200);
  CHECK(planned("h100", lf::cover(1 << 24), kernel_with(16, 0, 100)).block.x == 64);
  CHECK(planned("h100", lf::cover(1 << 24), kernel_with(16, 0, 20)).block.x == 16);
  CHECK(planned("h100", lf::cover(1000), kernel_with(16, 0, 1)).grid.x == 1000);
  CHECK(planned("h100", lf::cover(1000).max_block(8)).block.x == 8);
}

TEST_CASE("a block is a power of two unless the work allows any warp multiple") {
  const lf::work wide = lf::cover(1 << 20).min_block(600);
  check_refused(plan_on("px2-igpu", wide, kernel_with(40)), lf::reason::registers);
  const unsigned threads = planned("px2-igpu", wide.any_warp_multiple(), kernel_with(40)).block.x;
  CHECK(threads % 32 == 0);
  CHECK((threads >= 600 && threads <= 768));
}

TEST_CASE("a pinned block is kept, and the grid is still computed") {
  CHECK(planned("t4", lf::cover(1000).block(96)).grid == lf::dims{11});
  CHECK(planned("t4", lf::cover(1000).block_x(7)).block == lf::dims{7});
  CHECK(planned("t4", lf::cover(100, 50, 9).block(16, 4, 2)).grid == lf::dims{7, 13, 5});
  CHECK(planned("t4", lf::cover(1000, 1000).block_x(24)).block.x == 24);
  CHECK(planned("t4", lf::blocks(7).block(32, 8)).block == lf::dims{32, 8});
}

TEST_CASE("blocks keeps its grid, grid_yz sets the other axes, and exact changes nothing") {
  CHECK(planned("a100", lf::blocks(5, 6, 7)).grid == lf::dims{5, 6, 7});
  CHECK(planned("a100", lf::cover(1000).grid_yz(3, 4).block(100)).grid == lf::dims{10, 3, 4});
  const lf::launch_plan exact = planned("a100", lf::exact({3, 2}, {5, 3, 2}).shared(10));
  CHECK(exact.grid == lf::dims{3, 2});
  CHECK(exact.block == lf::dims{5, 3, 2});
  CHECK(exact.shared_bytes == 10);
}

TEST_CASE("a tall cover gets a block tall enough for the grid's limit") {
  CHECK(planned("h100", lf::cover(4096, 65535 * 1000)).block == lf::dims{1, 1024});
  CHECK(planned("h100", lf::cover(1, 1, 65535 * 64)).block.z == 64);
}

TEST_CASE("the shared modifiers add up") {
  const lf::work work = lf::cover(1000)
                            .block(40, 2)
                            .shared(1)
                            .shared(2)
                            .shared_per_thread(10)
                            .shared_per_warp(1000)
                            .shared_for([](lf::dims block) { return 10000 * block.y; });
  CHECK(planned("h100", work).shared_bytes == 3 + 800 + 3000 + 20000);
}

TEST_CASE("shared_for is evaluated on every plan, whatever its type or address") {
  int bytes = 0;
  const std::function<int(lf::dims)> function = [&](lf::dims) { return bytes; };
  const lf::work work = lf::cover(1000).shared_for(std::cref(function));
  for (bytes = 100; bytes < 400; bytes += 100) {
    CHECK(planned("h100", work).shared_bytes == static_cast<std::size_t>(bytes));
  }
}

TEST_CASE("the one shape that shared_for allows is found") {
  const auto only_2_by_8_by_4 = [](lf::dims block) {
    return block == lf::dims{2, 8, 4} ? 0 : 1 << 30;
  };
  CHECK(planned("h100", lf::cover(99, 99, 99).shared_for(only_2_by_8_by_4)).block ==
        lf::dims{2, 8, 4});
}

TEST_CASE("a modifier leaves its source unchanged") {
  const lf::work plain = lf::cover(1 << 20);
  const lf::work pinned = plain.block(33).shared(5);
  CHECK(planned("t4", pinned).block.x == 33);
  CHECK(planned("t4", plain).block.x != 33);
  CHECK(planned("t4", plain).shared_bytes == 0);
}

TEST_CASE("zero items give an empty plan") {
  for (const lf::work& work : {lf::cover(0), lf::strided(5, 0), lf::blocks(0), lf::exact(0, 256),
                               lf::cover(5).grid_yz(0, 1)}) {
    CHECK(planned("t4", work).empty());
  }
}

TEST_CASE("items plus threads stay within 2^31 unless the index is wide") {
  CHECK(plan_on("h100", lf::cover(two_to_the(30))).ok());
  check_refused(plan_on("h100", lf::cover(1200000000)), lf::reason::index_overflow,
                {".wide_index()"});
  CHECK(plan_on("h100", lf::cover(1200000000).wide_index()).ok());

  const std::int64_t nearly_all = two_to_the(31) - 300000;
  const lf::launch_plan shrunk = planned("h100", lf::strided(nearly_all));
  CHECK(shrunk.grid.count() * shrunk.block.count() <= 300000);
  CHECK(shrunk.grid.count() >= std::int64_t{132} * shrunk.blocks_per_sm);
  check_refused(plan_on("h100", lf::strided(two_to_the(31) - 1000)), lf::reason::index_overflow);
  CHECK(plan_on("h100", lf::strided(INT64_MAX, INT64_MAX, INT64_MAX).wide_index()).ok());
}
