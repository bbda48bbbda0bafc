#include <random>

#include "tests/model/kernels.hpp"

using lf::reason;

TEST_CASE(
    "a cooperative grid one block over what is resident is refused, naming the most that fits") {
  CHECK(planned("h100", lf::exact(1056, 256).cooperative()).modes.cooperative);
  check_refused(plan_on("h100", lf::exact(1057, 256).cooperative()), reason::not_resident,
                {"1057 cooperative blocks of 256", "at most 1056 fit on the 132 SMs"});
}

TEST_CASE("cooperative work takes another block if only that one is resident") {
  CHECK(planned("jetson-tx2", lf::blocks(64).cooperative()).block.x == 64);
  check_refused(plan_on("jetson-tx2", lf::blocks(65).cooperative()), reason::not_resident,
                {"at most 64"});
  check_refused(plan_on("jetson-tx2", lf::cover(4097).cooperative()), reason::not_resident,
                {"strided()"});
}

TEST_CASE("a mode that the GPU lacks, or may lack, is refused by name") {
  check_refused(plan_on("jetson-nano", lf::cover(1).cooperative()), reason::launch_mode,
                {"cooperative() is not supported"});
  check_refused(plan_on("px2-igpu", lf::cover(1).cooperative()), reason::launch_mode,
                {"not known to be"});
  check_refused(plan_on("a100", lf::cover(1).cluster(2)), reason::launch_mode,
                {"cluster() needs sm_90"});
  check_refused(plan_on("a100", lf::cover(1).programmatic_dependency()), reason::launch_mode,
                {"programmatic_dependency() needs sm_90"});
  check_refused(plan_on("h100", lf::cover(1).cluster(2).cooperative()), reason::launch_mode,
                {"only the driver"});
}

TEST_CASE("a fixed grid must be whole clusters of a size that the GPU runs") {
  CHECK_THAT(lf::explain(planned("h100", lf::blocks(6, 4).cluster(2, 4))),
             contains("clusters of 2 x 4"));
  check_refused(plan_on("h100", lf::blocks(6, 5).cluster(2, 4)), reason::cluster_size,
                {"y size is 5", "cluster's is 4"});
  check_refused(plan_on("h100", lf::cover(99).cluster(3, 3)), reason::cluster_size, {"may have 8"});
  check_refused(plan_on("h100", lf::cover(99).cluster(0)), reason::invalid_work, {"size of 0"});
  check_refused(plan_on("h100", lf::cover(99).cluster(2).cluster(2)), reason::invalid_work,
                {"twice"});
}

TEST_CASE("a kernel's own cluster size is honoured, and cannot be overridden") {
  lf::kernel_resources kernel = kernel_with(16);
  kernel.cluster = {4, 1, 1};
  CHECK(planned("h100", lf::cover(1), kernel).grid.x == 4);
  CHECK(planned("h100", lf::cover(1).cluster(4), kernel).modes.cluster.x == 4);
  check_refused(plan_on("h100", lf::cover(1).cluster(2), kernel), reason::cluster_size,
                {"__cluster_dims__ are 4"});
  check_refused(plan_on("h100", lf::exact(6, 32), kernel), reason::cluster_size, {"x size is 6"});
  kernel.cluster = {4, 0, 0};
  check_refused(plan_on("h100", lf::cover(1), kernel), reason::invalid_argument, {"cluster.y"});
}

TEST_CASE("random plans are whole clusters or resident, and still cover their work") {
  std::mt19937 random(1);
  const auto up_to = [&](int bits) {
    return 1 +
           static_cast<std::int64_t>(random() % (1U << (random() % static_cast<unsigned>(bits))));
  };
  for (int trial = 0; trial < 20000; ++trial) {
    const std::int64_t x = up_to(31);
    const std::int64_t y = up_to(22);
    const lf::kernel_resources kernel = kernel_with(static_cast<int>(up_to(8)));
    const lf::extents cluster(1 + random() % 4, 1 + random() % 2);
    CAPTURE(x, y, kernel.registers, cluster.x, cluster.y);

    const lf::launch_plan resident = planned("h100", lf::strided(x, y).cooperative(), kernel);
    REQUIRE(resident.grid.count() <= resident.blocks_per_sm * 132);

    const auto covering = plan_on("h100", lf::cover(x, y).cluster(cluster.x, cluster.y), kernel);
    if (x < (1 << 29)) require_ok(covering);
    if (covering.ok()) {
      REQUIRE(std::int64_t{covering->grid.x} * covering->block.x >= x);
      REQUIRE(std::int64_t{covering->grid.y} * covering->block.y >= y);
    }
    for (const lf::launch_plan& plan :
         {*covering, planned("h100", lf::strided(x, y).cluster(cluster.x, cluster.y), kernel)}) {
      REQUIRE(
          (plan.grid.x % cluster.x == 0 && plan.grid.y % cluster.y == 0 && plan.grid.y <= 65535));
      REQUIRE(x + std::int64_t{plan.grid.x} * plan.block.x <= std::int64_t{1} << 31);
    }
  }
}
