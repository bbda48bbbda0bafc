#include <set>

#include "tests/model/kernels.hpp"

TEST_CASE("every profile is valid, marked as a profile, and found by its id and its name") {
  std::set<std::string> ids;
  for (const lf::profile_entry& entry : lf::profiles()) {
    require_ok(lf::validate(entry.limits));
    CHECK(entry.limits.source == lf::limits_source::profile);
    CHECK(std::string(lf::profile(entry.id).name) == entry.limits.name);
    CHECK(std::string(lf::profile(entry.limits.name).name) == entry.limits.name);
    ids.insert(entry.id);
  }
  CHECK(ids.size() == lf::profiles().size());
}

TEST_CASE("the PX2's two GPUs differ in registers per block, and leave unknowns unknown") {
  const lf::device_limits integrated = lf::profile("px2-igpu");
  const lf::device_limits discrete = lf::profile("px2-dgpu");
  CHECK(integrated.registers_per_block == 32768);
  CHECK(discrete.registers_per_block == 65536);
  CHECK(integrated.integrated);
  CHECK_FALSE(discrete.integrated);
  CHECK(discrete.cooperative_launch == lf::support::unknown);
  CHECK(discrete.l2_bytes == 0);
}

TEST_CASE("profile names forgive case, spaces and underscores") {
  for (const char* name :
       {"Jetson AGX Orin", "JETSON_AGX_ORIN", " jetson-agx orin\r", "jetsonagxorin"}) {
    CHECK(lf::profile(name).sm_count == 16);
  }
}

TEST_CASE("the smaller Orin modules differ from the larger in their SMs") {
  CHECK(lf::profile("Jetson Orin Nano 4GB").sm_count * 128 == 512);
  CHECK(lf::profile("Jetson Orin NX 8GB").sm_count * 128 == 1024);
  CHECK(lf::profile("Jetson AGX Orin 32GB").sm_count * 128 == 1792);
}

TEST_CASE("static shared memory stops at 48 KB where dynamic goes on") {
  lf::kernel_resources kernel = kernel_with(8);
  kernel.static_shared = 49152;
  CHECK(plan_on("t4", lf::cover(1).shared(16384), kernel).ok());
  ++kernel.static_shared;
  check_refused(plan_on("t4", lf::cover(1), kernel), lf::reason::shared_memory,
                {"49153 bytes of static shared memory, and may have 49152", "dynamic"});
  CHECK(lf::blocks_per_sm(lf::profile("t4"), kernel, 32) == 0);
  CHECK(plan_on("h100", lf::cover(1), kernel).ok());
}

TEST_CASE("an unknown profile lists the nearest") {
  check_refused(lf::try_profile("jetsn-tx2"), lf::reason::unknown_profile,
                {"Nearest: jetson-tx2."});
  check_refused(lf::try_profile("orin"), lf::reason::unknown_profile,
                {"\"orin\"", "jetson-orin-nano, jetson-orin-nx, jetson-agx-orin, "});
  CHECK_THROWS_AS(lf::profile(""), lf::error);
}

TEST_CASE("limits and resources that nothing could have are refused by field") {
  check_refused(lf::try_plan(lf::device_limits{}, kernel_with(8), lf::cover(1)),
                lf::reason::invalid_argument, {"sm is 0"});
  lf::device_limits gpu = lf::profile("t4");
  gpu.shared_bytes_opt_in = 1 << 20;
  check_refused(lf::try_max_block(gpu, kernel_with(8)), lf::reason::invalid_argument,
                {"T4", "shared_bytes_opt_in"});
  check_refused(plan_on("t4", lf::cover(1), kernel_with(256)), lf::reason::invalid_argument,
                {"registers is 256"});
  check_refused(plan_on("t4", lf::cover(1), kernel_with(8, -1)), lf::reason::invalid_argument,
                {"static_shared is -1"});
}

TEST_CASE("a name too long to hold is cut") {
  lf::device_limits gpu;
  gpu.set_name(std::string(500, 'x'));
  CHECK(std::string(gpu.name) == std::string(sizeof gpu.name - 1, 'x'));
}
