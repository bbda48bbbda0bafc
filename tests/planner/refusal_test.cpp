#include "tests/model/kernels.hpp"

using lf::reason;

TEST_CASE("1024 threads of 40 registers on the PX2 are refused with the numbers and the fix") {
  const lf::work work = lf::cover(1 << 20).block(1024).named("upsample_bilinear<float>");
  const lf::status refused = plan_on("px2-igpu", work, kernel_with(40));
  CHECK(refused.code() == reason::registers);
  CHECK(refused.cuda_error() == 0);
  CHECK(refused.message() ==
        "upsample_bilinear<float> cannot launch 1024 threads per block on DRIVE PX2 iGPU (sm_62):\n"
        "40 registers per thread need 40960 registers, and a block may hold 32768.\n"
        "Use at most 768 threads, or add __launch_bounds__(1024): compiled for sm_62, that caps it "
        "at 32 registers, and may spill.");
  CHECK_THROWS_WITH(planned("px2-igpu", work, kernel_with(40)), refused.message());
  CHECK(plan_on("px2-dgpu", work, kernel_with(40)).ok());
}

TEST_CASE("an exact shape over a limit is refused by axis or limit, without overflow") {
  check_refused(plan_on("h100", lf::exact({1, 65536}, 32)), reason::grid_size,
                {"grid's y size is 65536", "65535"});
  check_refused(plan_on("h100", lf::exact(1, {1, 1, 65})), reason::block_size,
                {"block's z size is 65", "64"});
  check_refused(plan_on("h100", lf::exact(1, {33, 32})), reason::block_size, {"1056", "1024"});
  check_refused(plan_on("h100", lf::exact(1, {65536, 65536})), reason::block_size,
                {"block's x size is 65536"});
  check_refused(plan_on("h100", lf::exact(std::int64_t{1} << 32, 32)), reason::grid_size,
                {"4294967296"});
  check_refused(plan_on("h100", lf::exact(1, 256), kernel_with(16, 0, 200)), reason::launch_bounds,
                {"200"});
}

TEST_CASE("a cover that no grid can hold is refused, never clamped") {
  check_refused(plan_on("h100", lf::cover(1, 65535 * 1024 + 1)), reason::grid_size,
                {"1 x 1024 threads", "y size is 65536", "strided()"});
  check_refused(plan_on("h100", lf::cover(INT64_MAX).wide_index()), reason::grid_size, {"x size"});
}

TEST_CASE("static and dynamic shared bytes count together") {
  const lf::work work = lf::cover(1000).shared(49137);
  CHECK(plan_on("h100", work, kernel_with(16, 16)).ok());
  check_refused(plan_on("jetson-tx2", work, kernel_with(16, 16)), reason::shared_memory,
                {"49153", "16 static + 49137 dynamic", "49152", "at most 49136"});
  check_refused(lf::try_max_block(lf::profile("jetson-tx2"), kernel_with(16, 50000)),
                reason::shared_memory, {"50000", "static arrays"});
}

TEST_CASE("197632 shared bytes fit an H100 and not an RTX 5090") {
  const lf::work work = lf::blocks(100).shared(197632);
  CHECK(plan_on("h100", work).ok());
  check_refused(plan_on("rtx-5090", work), reason::shared_memory, {"197632", "101376"});
}

TEST_CASE("shared memory that grows with the block is refused at the smallest block") {
  check_refused(plan_on("jetson-nano", lf::cover(1000).shared_per_thread(2000)),
                reason::shared_memory, {"32 threads", "64000"});
}

TEST_CASE("shared sizes do not wrap") {
  check_refused(plan_on("h100", lf::cover(1).shared(std::int64_t{1} << 32)), reason::shared_memory,
                {"4294967296"});
  for (const lf::work& work :
       {lf::cover(1).shared_per_thread(INT64_MAX / 16), lf::cover(1).shared(INT64_MAX).shared(2),
        lf::cover(1).shared(8).shared_for([](lf::dims) { return -8; })}) {
    check_refused(plan_on("h100", work), reason::shared_memory, {"negative or overflows"});
  }
}

TEST_CASE("requires_sm looks at the GPU and at the code") {
  lf::kernel_resources kernel = kernel_with(16);
  const lf::work work = lf::cover(1).requires_sm(80);
  CHECK(plan_on("a100", work, kernel).ok());
  check_refused(plan_on("t4", work, kernel), reason::architecture, {"sm_80", "sm_75"});
  kernel.compiled_sm = 70;
  check_refused(plan_on("a100", work, kernel), reason::architecture, {"compiled for sm_70"});
}

TEST_CASE("malformed work is refused by its cause") {
  const auto none = [](lf::dims) { return 0; };
  const std::pair<lf::work, const char*> cases[] = {
      {lf::cover(-1), "x extent is negative (-1)"},
      {lf::strided(0, -7), "y extent is negative (-7)"},
      {lf::exact(1, 0), "x size is 0"},
      {lf::cover(1).block(32, -1), "y size is -1"},
      {lf::cover(1).block(32).block(64), "already pinned to 32"},
      {lf::exact(1, 32).block_x(64), "already pinned to 32"},
      {lf::cover(1).max_block(0), "max_block(0)"},
      {lf::cover(1).shared(-4), "shared(-4)"},
      {lf::cover(1).shared_for(none).shared_for(none), "twice"},
      {lf::cover(1, 1).grid_yz(2, 2), "1-D"},
      {lf::cover(1).requires_sm(8), "sm_80"},
      {lf::cover(1).min_block(512).max_block(128), "min_block(512) and max_block(128)"},
      {lf::cover(1).min_block(70).max_block(100), ".any_warp_multiple()"},
      {lf::cover(1).max_block(64).block(128), "outside max_block(64)"},
  };
  for (const auto& each : cases) {
    check_refused(plan_on("h100", each.first), reason::invalid_work, {each.second});
  }
  check_refused(plan_on("h100", lf::cover(1).min_block(2048)), reason::block_size,
                {"2048", "1024"});
}
