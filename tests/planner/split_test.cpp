#include <array>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "tests/model/kernels.hpp"

namespace {

constexpr lf::axes all_axes{lf::axis::x, lf::axis::y, lf::axis::z};

using place = std::array<unsigned, 3>;

/// The warps of a region that is tiled with this block, each as its lanes' places in the region.
std::set<std::vector<place>> warps_of(lf::dims region, lf::dims block) {
  std::map<std::array<unsigned, 4>, std::vector<place>> lanes;
  for (unsigned z = 0; z < region.z; ++z) {
    for (unsigned y = 0; y < region.y; ++y) {
      for (unsigned x = 0; x < region.x; ++x) {
        const unsigned thread = x % block.x + block.x * (y % block.y + block.y * (z % block.z));
        lanes[{{x / block.x, y / block.y, z / block.z, thread / 32}}].push_back({{x, y, z}});
      }
    }
  }
  std::set<std::vector<place>> warps;
  for (const auto& each : lanes) warps.insert(each.second);
  return warps;
}

/// Those that divide it along the given axes, and keep every warp, found by laying out each thread.
std::vector<lf::dims> splits_of(lf::dims original, lf::axes along) {
  const auto sizes = [&](unsigned whole, int axis) {
    std::vector<unsigned> divisors;
    for (unsigned size = along.has(axis) ? 1 : whole; size <= whole; ++size) {
      if (whole % size == 0) divisors.push_back(size);
    }
    return divisors;
  };
  const auto warps = warps_of(original, original);
  std::vector<lf::dims> splits;
  for (const unsigned x : sizes(original.x, 0)) {
    for (const unsigned y : sizes(original.y, 1)) {
      for (const unsigned z : sizes(original.z, 2)) {
        const lf::dims block{x, y, z};
        const bool may_keep_warps = block == original || block.count() % 32 == 0;
        if (may_keep_warps && warps_of(original, block) == warps) splits.push_back(block);
      }
    }
  }
  return splits;
}

}  // namespace

TEST_CASE("a 1024-thread launch that fails on a Nano runs there as the same threads") {
  check_refused(plan_on("jetson-nano", lf::exact(10, 1024), kernel_with(40)),
                lf::reason::registers);
  const lf::launch_plan plan = planned("jetson-nano", lf::split(10, 1024), kernel_with(40));
  CHECK(plan.block == lf::dims{128});
  CHECK(plan.grid == lf::dims{80});
}

TEST_CASE("a split keeps its own block wherever that fits") {
  const auto threads = [](const lf::work& work, int registers) {
    return planned("h100", work, kernel_with(registers)).block.x;
  };
  for (const int blocks : {1, 16, 4096}) {
    CHECK(threads(lf::split(blocks, 1024), 64) == 1024);
    CHECK(threads(lf::split(blocks, 384), 128) == 384);
    CHECK(threads(lf::split(blocks, 1000), 16) == 1000);
  }
  CHECK(threads(lf::split(4096, 1024), 65) == 64);
  CHECK(threads(lf::split(4096, 512).max_block(256), 40) == 128);
}

TEST_CASE("a split refuses a kernel with shared memory, though its block fits") {
  lf::kernel_resources kernel = kernel_with(16);
  kernel.static_shared = 4;
  for (const lf::work& work : {lf::split(8, 64), lf::split(8, {32, 2}, all_axes)})
    check_refused(plan_on("h100", work, kernel), lf::reason::invalid_work,
                  {"4 bytes of shared memory"});
}

TEST_CASE("a split leaves a block with dynamic shared memory whole") {
  check_refused(plan_on("jetson-nano", lf::split(10, 1024).shared(16), kernel_with(40)),
                lf::reason::registers, {"leaves a block with shared memory whole"});
}

TEST_CASE("by default only x is split, and a batch in z stays as it is") {
  const lf::launch_plan plan = planned("h100", lf::split({70, 90, 5}, {64, 16}), kernel_with(72));
  CHECK(plan.block == lf::dims{32, 16});
  CHECK(plan.grid == lf::dims{140, 90, 5});

  check_refused(plan_on("jetson-nano", lf::split({7, 9}, {32, 32}), kernel_with(40)),
                lf::reason::registers, {"as small as its split() gets"});
  const lf::work both = lf::split({7, 9, 5}, {32, 32}, lf::axis::x | lf::axis::y);
  CHECK(planned("jetson-nano", both, kernel_with(40)).grid == lf::dims{7, 72, 5});
}

TEST_CASE("a split keeps its grid within the limits") {
  CHECK(planned("h100", lf::split(INT32_MAX, 1024)).block == lf::dims{1024});
  CHECK(planned("h100", lf::split({1, 30000}, {32, 32}, lf::axis::y), kernel_with(72)).block ==
        lf::dims{32, 16});
  check_refused(
      plan_on("jetson-nano", lf::split({1, 60000}, {32, 32}, lf::axis::y), kernel_with(40)),
      lf::reason::grid_size, {"split so far", "120000"});
}

TEST_CASE("a split refuses shared memory that follows the block, and takes a fixed amount") {
  const lf::work work = lf::split(8, 1024);
  for (const lf::work& aware : {work.shared_per_thread(4), work.shared_per_warp(4),
                                work.shared_for([](lf::dims) { return 4; })}) {
    check_refused(plan_on("h100", aware), lf::reason::invalid_work, {"cannot be split()"});
  }
  CHECK(planned("h100", work.shared(100)).shared_bytes == 100);
}

TEST_CASE("a split's modifiers choose among its splits, and no other block") {
  const lf::work work = lf::split(1000, 768);
  CHECK(planned("h100", work.min_block(700)).block == lf::dims{768});
  CHECK(planned("h100", work.max_block(50)).block == lf::dims{32});
  CHECK(planned("h100", work.block_x(96)).grid == lf::dims{8000});
  CHECK(planned("h100", work.cluster(2)).block == lf::dims{768});
  check_refused(plan_on("h100", work.block_x(512)), lf::reason::invalid_work, {"no split of 768"});
  check_refused(plan_on("h100", work.block_x(48)), lf::reason::invalid_work, {"no split of 768"});
  check_refused(plan_on("h100", work.grid_z(2)), lf::reason::invalid_work, {"grid_z"});
  check_refused(plan_on("h100", lf::split(1, {32, 0})), lf::reason::invalid_work, {"size of 0"});
  check_refused(plan_on("h100", lf::split(1, 1LL << 32)), lf::reason::invalid_work, {"4294967296"});
  CHECK_FALSE(plan_on("h100", lf::split(1, {INT32_MAX, INT32_MAX, INT32_MAX}, all_axes)).ok());
  CHECK(planned("h100", lf::split(0, 1024)).empty());
}

TEST_CASE("a split has the original's threads and warps, and is refused only if none fits") {
  std::mt19937 random(1);
  const auto one_of = [&](std::initializer_list<unsigned> sizes) {
    return sizes.begin()[random() % sizes.size()];
  };
  int smaller = 0;
  int refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const lf::dims block{one_of({1, 8, 16, 24, 32, 48, 64, 96, 100, 256, 992, 1024}),
                         one_of({1, 1, 1, 2, 3, 4, 12, 32}), one_of({1, 1, 1, 2, 6, 66})};
    if (block.count() > 2048) continue;
    const lf::dims grid{one_of({1, 500, 1U << 30U}), one_of({1, 7, 40000}), one_of({1, 3, 65535})};
    const lf::axes choices[] = {lf::axis::x, lf::axis::y, {lf::axis::y, lf::axis::z}, all_axes};
    const lf::axes along = choices[random() % 4];
    const lf::kernel_resources kernel = kernel_with(static_cast<int>(one_of({16, 40, 100, 255})));
    CAPTURE(trial, grid, block, kernel.registers);

    const auto grid_for = [&](lf::dims split) {
      return lf::extents(std::int64_t{grid.x} * (block.x / split.x), grid.y * (block.y / split.y),
                         grid.z * (block.z / split.z));
    };
    std::vector<lf::dims> fitting;
    for (const lf::dims split : splits_of(block, along)) {
      if (plan_on("jetson-tx2", lf::exact(grid_for(split), split), kernel).ok())
        fitting.push_back(split);
    }
    const auto plan = plan_on("jetson-tx2", lf::split(grid, block, along), kernel);
    REQUIRE(plan.ok() == !fitting.empty());
    refused += plan.ok() ? 0 : 1;
    if (!plan.ok()) continue;
    REQUIRE((plan->block == block) == (std::count(fitting.begin(), fitting.end(), block) == 1));
    smaller += plan->block == block ? 0 : 1;
    REQUIRE(std::count(fitting.begin(), fitting.end(), plan->block) == 1);
    REQUIRE(plan->grid == lf::detail::narrow(grid_for(plan->block)));
  }
  CHECK(smaller > 40);
  CHECK(refused > 40);
}
