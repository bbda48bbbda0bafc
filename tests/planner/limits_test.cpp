// Pinned axes, batches, and the limits that only some kernels have.
#include "tests/model/kernels.hpp"

TEST_CASE("a batch of small images keeps blockIdx.z to itself") {
  for (const lf::work& images : {lf::cover(7, 7), lf::strided(7, 7), lf::strided(4000, 4000)}) {
    const lf::launch_plan plan = planned("jetson-nano", images.grid_z(1000));
    CHECK(plan.grid.z == 1000);
    CHECK(plan.block.z == 1);
  }
  check_refused(plan_on("h100", lf::cover(7, 7).grid_yz(1, 1000)), lf::reason::invalid_work,
                {"use grid_z()"});
  check_refused(plan_on("h100", lf::cover(7, 7, 7).grid_z(2)), lf::reason::invalid_work);
  check_refused(plan_on("h100", lf::cover(7, 7).grid_z(65536)), lf::reason::grid_size);
}

TEST_CASE("one axis of the block may be pinned, and the rest are still chosen") {
  CHECK(planned("h100", lf::cover(4000, 4000).block_y(4)).block == lf::dims{64, 4});
  CHECK(planned("h100", lf::blocks(5000).block_y(4)).block == lf::dims{64, 4});
  CHECK(planned("h100", lf::cover(400, 400, 400).block_z(2)).block == lf::dims{16, 8, 2});
  CHECK(planned("h100", lf::cover(4000).block_x(32).block_y(3)).block == lf::dims{32, 3});
  CHECK(planned("px2-igpu", lf::cover(4000, 4000).block_y(64), kernel_with(255)).block ==
        lf::dims{2, 64});
  check_refused(plan_on("h100", lf::cover(9, 9).block_y(4).block_y(8)), lf::reason::invalid_work,
                {"y size is already pinned to 4"});
  check_refused(plan_on("h100", lf::cover(9, 9, 9).block_z(65)), lf::reason::block_size, {"65"});
}

TEST_CASE("a pin that no block can have is refused before shared memory is worked out") {
  int calls = 0;
  const auto counting = [&](lf::dims) { return ++calls; };
  for (const lf::work& work : {lf::cover(99), lf::cover(99, 99), lf::strided(9, 9, 9)}) {
    for (const std::int64_t size : {std::int64_t{1} << 31, std::int64_t{1} << 32, INT64_MAX}) {
      for (const lf::work& pinned : {work.block_x(size), work.block_y(size), work.block_z(size)})
        check_refused(plan_on("h100", pinned.shared_for(counting).shared_per_thread(4)),
                      lf::reason::block_size);
    }
  }
  CHECK(calls == 0);
}

TEST_CASE("a kernel with a required block gets it, whatever the work") {
  lf::kernel_resources kernel = kernel_with(40);
  kernel.required_block = {96, 1, 1};
  for (const lf::work& work :
       {lf::cover(9999), lf::strided(99, 99), lf::blocks(8), lf::split(8, 192), lf::exact(8, 96),
        lf::exact(8, 1), lf::split(8, 1)}) {
    CHECK(planned("h100", work, kernel).block == lf::dims{96});
  }
  CHECK(planned("h100", lf::cover(97), kernel).grid == lf::dims{2});
  CHECK(planned("h100", lf::split(8, 192), kernel).grid == lf::dims{16});
  CHECK(lf::max_block(lf::profile("h100"), kernel) == 96);
  for (const lf::work& work : {lf::exact(8, 128), lf::cover(99, 99).block_y(2), lf::split(8, 128)})
    check_refused(plan_on("h100", work, kernel), lf::reason::required_block);

  kernel.required_block = {1024, 1, 1};
  check_refused(plan_on("jetson-nano", lf::cover(9999), kernel), lf::reason::registers);
}

TEST_CASE("a stack over 512 KiB is refused with both figures") {
  lf::kernel_resources kernel = kernel_with(40);
  kernel.stack_bytes = 600000;
  check_refused(plan_on("jetson-orin-nano", lf::cover(1), kernel), lf::reason::stack,
                {"600000", "524288"});
  check_refused(lf::try_max_block(lf::profile("h100"), kernel), lf::reason::stack);
}

TEST_CASE("a refused result's checked accessors do not pass for an empty plan") {
  const auto refused = plan_on("h100", lf::exact(1, 2048));
  CHECK(refused.value_or_null() == nullptr);
  CHECK_THROWS_AS(refused.value_or_throw(), lf::error);
  const auto empty = plan_on("h100", lf::cover(0));
  CHECK(empty.value_or_null() == &*empty);
  CHECK(empty.value_or_throw().empty());
}
