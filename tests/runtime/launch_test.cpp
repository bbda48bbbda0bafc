#include <random>

#include "tests/runtime/harness.hpp"

/// In other_modes.cpp, which is built with the per-thread default stream and without exceptions.
lf::status launch_from_other_modes(const void* kernel, const lf::work& work);
lf::status launch_header_only(const void* kernel, const lf::work& work);

TEST_CASE("a launch runs in the shape that plan gives, on its stream") {
  fake::start_on(fake::px2_integrated);
  const void* const kernel = fake::new_kernel(100);
  const lf::work work = lf::cover(1920, 1080).shared_per_thread(8);
  const lf::launch_plan plan = lf::plan(kernel, work);
  lf::launch(kernel, work, cudaStreamPerThread);
  const fake::launch_record& launched = fake::self().last;
  CHECK(launched.grid == plan.grid);
  CHECK(launched.block == plan.block);
  CHECK(launched.shared_bytes == plan.shared_bytes);
  CHECK(launched.stream == cudaStreamPerThread);

  const dim3 block = plan.block;
  CHECK(block.y == plan.block.y);
}

TEST_CASE("a live plan equals the plan for that GPU's profile") {
  fake::start_on(fake::h100);
  for (const int registers : {16, 40, 72, 200}) {
    const void* const kernel = fake::new_kernel(registers, 3000);
    for (const lf::work& work :
         {lf::strided(50000000), lf::cover(99, 77, 55), lf::blocks(64).shared(90000)}) {
      const lf::launch_plan live = lf::plan(kernel, work);
      const lf::launch_plan modelled = lf::plan(lf::profile("h100"), lf::resources(kernel), work);
      CHECK(live.grid == modelled.grid);
      CHECK(live.block == modelled.block);
      CHECK(live.blocks_per_sm == modelled.blocks_per_sm);
    }
  }
}

TEST_CASE("zero items succeed with no CUDA call") {
  fake::start_on(0);
  const void* const kernel = fake::new_kernel(16);
  require_ok(lf::try_launch(kernel, lf::cover(0), nullptr));
  CHECK(fake::self().calls == 0);
  require_ok(lf::try_launch(kernel, lf::plan(kernel, lf::cover(7, 0)), nullptr));
  check_refused(lf::try_launch(kernel, lf::cover(0, -1), nullptr), lf::reason::invalid_work);
  CHECK(fake::self().attempts == 0);
}

TEST_CASE("a refusal names the kernel, and never reaches the driver") {
  fake::start_on(fake::px2_integrated);
  fake::kernel_info info;
  info.resources.registers = 40;
  info.symbol = "_Z17upsample_bilinearIfEvPT_";
  const void* const kernel = fake::new_kernel(info);
  check_refused(lf::try_launch(kernel, lf::exact(1, 1024), nullptr), lf::reason::registers,
                {"upsample_bilinear<float> cannot launch 1024"});
  CHECK_THROWS_WITH(lf::launch(kernel, lf::exact(1, 1024).named("mine"), nullptr),
                    contains("mine cannot"));
  CHECK(fake::self().attempts == 0);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("a kernel that the runtime cannot name goes by its address") {
  fake::start_on(0);
  fake::kernel_info info;
  info.symbol = nullptr;
  CHECK_THAT(lf::plan(fake::new_kernel(info), lf::cover(1)).name, contains("The kernel at 0x"));
}

TEST_CASE("a plan launches only its own kernel on its own GPU") {
  fake::start_on(fake::px2_discrete);
  const void* const kernel = fake::new_kernel(16);
  const lf::launch_plan plan = lf::plan(kernel, lf::cover(1000).block(100).shared(12));
  lf::launch(kernel, plan, nullptr);
  CHECK(fake::self().last.grid == lf::dims{10});
  CHECK(fake::self().last.shared_bytes == 12);

  check_refused(lf::try_launch(fake::new_kernel(16), plan, nullptr), lf::reason::foreign_plan,
                {"another kernel"});
  const lf::launch_plan modelled = lf::plan(lf::profile("px2-dgpu"), plan.kernel, lf::cover(1));
  check_refused(lf::try_launch(kernel, modelled, nullptr), lf::reason::foreign_plan, {"live GPU"});
  fake::start_on(fake::px2_integrated);
  check_refused(lf::try_launch(kernel, plan, nullptr), lf::reason::foreign_plan,
                {"GPU 0", "GPU 1"});
}

TEST_CASE("a plan that was edited is checked again") {
  fake::start_on(0);
  const void* const kernel = fake::new_kernel(16);
  lf::launch_plan plan = lf::plan(kernel, lf::cover(1000));
  plan.grid.y = 65536;
  check_refused(lf::try_launch(kernel, plan, nullptr), lf::reason::grid_size);
}

TEST_CASE("files built in other stream and exception modes each keep their own") {
  fake::start_on(0);
  const void* const kernel = fake::new_kernel(16);
  const auto launch_elsewhere =
      GENERATE(true, false) ? launch_from_other_modes : launch_header_only;
  for (int round = 0; round < 2; ++round) {
    require_ok(launch_elsewhere(kernel, lf::cover(10)));
    CHECK(fake::self().last.per_thread_default_stream);
    require_ok(lf::try_launch(kernel, lf::cover(10), nullptr));
    CHECK_FALSE(fake::self().last.per_thread_default_stream);
  }
  check_refused(launch_elsewhere(kernel, lf::exact(1, 2000)), lf::reason::block_size);
}

TEST_CASE(
    "work without modifiers, which takes a shortcut, gets the shape that the long way gives") {
  std::mt19937 random(3);
  const auto up_to = [&](unsigned bits) {
    return 1 + static_cast<std::int64_t>(random() >> (31 - random() % bits));
  };
  for (int trial = 0; trial < 300; ++trial) {
    fake::start_on(trial % 3);
    const void* const kernel =
        fake::new_kernel(static_cast<int>(up_to(7)) + trial % 127, static_cast<int>(up_to(15)),
                         trial % 4 == 0 ? static_cast<int>(up_to(10)) : 1024);
    const std::int64_t x = up_to(32);
    const std::int64_t y = up_to(26);
    CAPTURE(trial, x, y);
    for (const lf::work& plain : {lf::cover(x), lf::strided(x).wide_index(), lf::strided(x, y),
                                  lf::cover(x, y).any_warp_multiple(),
                                  lf::split({x, y % 70000}, {32 * up_to(6), up_to(3)})}) {
      const auto shortcut = lf::try_plan(kernel, plain);
      const auto long_way = lf::try_plan(kernel, plain.min_block(1));
      REQUIRE(shortcut.message() == long_way.message());
      REQUIRE((shortcut->grid == long_way->grid && shortcut->block == long_way->block));
      REQUIRE(lf::try_launch(kernel, plain, nullptr).ok() == long_way.ok());
      if (long_way.ok())
        REQUIRE((fake::self().last.grid == long_way->grid &&
                 fake::self().last.block == long_way->block));
    }
  }
}
