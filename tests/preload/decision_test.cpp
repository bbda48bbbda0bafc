// The decision alone, with no driver and no helper.
#include "src/preload/decision.hpp"

#include "tests/support/checks.hpp"

namespace {

using cli::split_obstacle;
using cli::split_verdict;
using cli::protocol::rescue_mode;
using preload::decide;
using preload::decision;

/// 48 registers on a TX2, so that 640 threads fit.
preload::kernel_facts heavy_kernel() { return {lf::profile("jetson-tx2"), {{48}, 640, 49152}}; }

preload::kernel_facts with_proof(preload::kernel_facts known, const split_verdict& proof = {}) {
  known.proof = std::make_shared<const split_verdict>(proof);
  known.twin_verdict =
      std::make_shared<const cli::twin_verdict>(cli::twin_verdict{{cli::twin_obstacle::no_ptx}});
  return known;
}

}  // namespace

TEST_CASE("a launch that fits passes, and nothing is asked about it") {
  CHECK(decide({4, 640}, false, heavy_kernel(), {}).action == decision::pass);
  // Whatever the driver had against it, it was not its size.
  CHECK(decide({4, 640}, true, heavy_kernel(), {}).action == decision::pass);
}

TEST_CASE("a proof is asked for only if it could lead to a remedy") {
  CHECK(decide({4, 1024}, false, heavy_kernel(), {}).action == decision::ask_for_proof);
  CHECK(decide({4, 1024, 16}, false, heavy_kernel(), {}).action == decision::ask_for_twin_verdict);
  const decision shared = decide({4, 1024, 16}, true, with_proof(heavy_kernel()), {});
  CHECK(shared.action == decision::fail);
  CHECK(shared.report.mended_by.why_not_split == cli::no_split::shared_memory);
}

TEST_CASE("the proof and --rescue decide between a rescue and a failure") {
  const preload::kernel_facts splittable = with_proof(heavy_kernel());
  const decision made = decide({4, 1024}, false, splittable, {});
  REQUIRE(made.action == decision::rescue);
  CHECK(1024 % made.report.mended_by.block.count() == 0);
  CHECK(decide({4, 1024}, true, splittable, {rescue_mode::never}).action == decision::fail);
  CHECK(decide({4, 64}, false, splittable, {rescue_mode::always}).action == decision::rescue);

  const auto waiting = with_proof(heavy_kernel(), split_verdict::never({split_obstacle::barrier}));
  const decision failed = decide({4, 1024}, true, waiting, {});
  CHECK((failed.action == decision::fail && failed.refusal == preload::CUDA_SUCCESS));
  CHECK(decide({4, 64}, false, waiting, {rescue_mode::always}).action == decision::pass);
}

TEST_CASE("a twin that turns out not to fit gives way to the next remedy") {
  preload::kernel_facts known =
      with_proof(heavy_kernel(), split_verdict::never({split_obstacle::block_dependence}));
  known.twin_verdict = std::make_shared<const cli::twin_verdict>();
  for (const auto kind : {cli::remedy::renumber, cli::remedy::bound}) {
    const decision wanted = decide({4, 1024}, false, known, {});
    REQUIRE((wanted.action == decision::compile_twin && wanted.report.mended_by.kind == kind));
    known.twins.push_back({wanted.report.mended_by.twin, {}, 1024});
    CHECK(decide({4, 1024}, false, known, {}).action == decision::rescue);
    known.twins.back().max_threads = 0;
  }
  CHECK(decide({4, 1024}, true, known, {}).action == decision::fail);
}

TEST_CASE("a launch that only the board would reject gets the board's error") {
  const lf::device_limits board = lf::profile("jetson-tx2");
  const preload::run_settings emulating{rescue_mode::never, &board};
  preload::kernel_facts known{lf::profile("h100"), {{48}, 1024, 100000}};
  CHECK(decide({4, 1024}, false, known, emulating).action == decision::ask_for_board_figures);

  known.on_board.emplace();
  CHECK(decide({4, 1024}, false, with_proof(known), emulating).refusal ==
        preload::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  CHECK(decide({4, 32, 60000}, false, with_proof(known), emulating).refusal ==
        preload::CUDA_ERROR_INVALID_VALUE);

  split_verdict bounded;
  bounded.launch_bounds = 1024;
  CHECK(decide({4, 1024}, false, with_proof(known, bounded), emulating).action == decision::pass);
  known.on_board->is_exempt = true;
  CHECK(decide({4, 1024}, false, known, emulating).action == decision::pass);
}
