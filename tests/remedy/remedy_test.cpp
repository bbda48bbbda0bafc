#include "src/remedy/remedy.hpp"

#include <random>

#include "src/remedy/renumbering.hpp"
#include "tests/support/checks.hpp"

namespace {

using cli::no_split;
using cli::no_twin;
using cli::remedy;
using cli::split_obstacle;
using cli::split_verdict;
using cli::twin_verdict;

const twin_verdict without_ptx{{cli::twin_obstacle::no_ptx}};
const twin_verdict with_barrier{{}, false, false, {split_obstacle::barrier}};
const twin_verdict independent;
const split_verdict unsplittable = split_verdict::never({split_obstacle::block_dependence});

/// On a TX2, 768 threads fit.
cli::remedy_question question_for(const cli::launch_shape& launch, const split_verdict& proof,
                                  const twin_verdict& twins) {
  return {lf::profile("jetson-tx2"), {40}, launch, &proof, &twins};
}

remedy remedy_for(const cli::launch_shape& launch, const split_verdict& proof = {},
                  const twin_verdict& twins = without_ptx) {
  return cli::choose_remedy(question_for(launch, proof, twins));
}

}  // namespace

TEST_CASE("a verdict names the obstacle, with its numbers") {
  const lf::device_limits gpu = lf::profile("jetson-tx2");
  const cli::fit_verdict verdict = cli::judge_fit(gpu, {40}, lf::exact(3, 1024));
  REQUIRE(verdict.result == cli::outcome::fails);
  CHECK(verdict.why.plan->obstacle.kind == lf::detail::obstacle::registers);
  CHECK(verdict.why.plan->obstacle.need == 1024);
  CHECK(cli::judge_fit(gpu, {40}, lf::exact(3, 768), false).result == cli::outcome::likely_fits);
  CHECK(cli::judge_fit(gpu, {256}, lf::exact(3, 32)).fails());
}

TEST_CASE("a split has the same threads, along the axes that are proved") {
  split_verdict only_y;
  only_y.why_not[0] = {split_obstacle::block_dependence, {"threadIdx.x"}};
  const cli::remedy rows = remedy_for({{3, 5}, {64, 16}}, only_y);
  REQUIRE(rows.kind == cli::remedy::split);
  CHECK((rows.block.x == 64 && 80 % rows.block.y == 0));
  CHECK(cli::grid_under(rows, {{3, 5}, {64, 16}}) == lf::dims{3, 80 / rows.block.y});
  CHECK(rows.block.count() <= 768);

  const cli::remedy none = remedy_for({3, 1024}, only_y);
  CHECK((!none && none.why_not_split == no_split::unproved && none.axis == 0));
}

TEST_CASE("without a remedy, it says what stands in the way") {
  CHECK(remedy_for({3, 1024, 16}).why_not_split == no_split::shared_memory);
  CHECK(remedy_for({3, 1024, 0, true}).why_not_split == no_split::tied_blocks);
  CHECK(remedy_for({3, 1024, 16}).why_no_twin == no_twin::impossible);
  CHECK(remedy_for({3, 2048}, unsplittable, with_barrier).why_no_twin ==
        no_twin::threads_work_together);
  CHECK_FALSE(remedy_for({0, 1024}, {}, independent));
  CHECK_FALSE(remedy_for({3, 32, 60000}, {}, independent));
}

TEST_CASE("warps get other threads only where the kernel does not see them") {
  CHECK(remedy_for({3, 1000}).kind == remedy::split);
  split_verdict sees_warps;
  sees_warps.ignores_warps = false;
  CHECK(remedy_for({3, 1000}, sees_warps).why_not_split == no_split::no_other_block);
  CHECK(remedy_for({3, 1000}, sees_warps, independent).kind == remedy::renumber);
  CHECK(remedy_for({3, 2048}, sees_warps).kind == remedy::split);
}

TEST_CASE("a grid that is too long gets taller blocks, or else is folded") {
  const remedy taller = remedy_for({{2, 80000}, 32});
  CHECK((taller.kind == remedy::split && taller.block.y > 1));
  CHECK(remedy_for({{2, 80021}, 32}, {}, independent).kind == remedy::renumber);  // A prime.
  CHECK(remedy_for({{2, 80021}, 32}, unsplittable, with_barrier).block == lf::dims{32});

  const remedy without_z = remedy_for({{2, 80021}, 32}, unsplittable, with_barrier);
  CHECK_FALSE(cli::grid_under(without_z, {{2, 80021, 2}, 32}));

  twin_verdict narrowed;
  narrowed.assumes_legal_indices = true;
  CHECK(remedy_for({{2, 80021}, 32}, unsplittable, narrowed).why_no_twin ==
        no_twin::illegal_indices);
}

TEST_CASE("a twin's grid lies along x, unless it has too many blocks") {
  const auto grid_for = [](const cli::launch_shape& asked) {
    return cli::grid_under(remedy_for(asked, unsplittable, with_barrier), asked);
  };
  CHECK(grid_for({{2, 80021}, 32}) == lf::dims{160042});
  CHECK(grid_for({{2, 3, 80021}, 32}) == lf::dims{480126});
  CHECK(grid_for({{1, INT32_MAX}, 32}) == lf::dims{INT32_MAX});
  CHECK(grid_for({{32768, 65536}, 32}) == lf::dims{32768, 32768, 2});
  const remedy flat = remedy_for({{2, 80021}, 32}, unsplittable, with_barrier);
  CHECK_FALSE(cli::grid_under(flat, {{32768, 65536}, 32}));
}

TEST_CASE("a proof for flat launches serves no other") {
  split_verdict flat = unsplittable;
  flat.allows_x_if_flat = flat.ignores_warps = true;
  CHECK(remedy_for({3, 1024}, flat).kind == remedy::split);
  CHECK_FALSE(remedy_for({{3, 2}, 1024}, flat));
  const remedy chosen = remedy_for({3, 1024}, flat);
  CHECK(cli::grid_under(chosen, {7, 1024}));
  CHECK_FALSE(cli::grid_under(chosen, {{3, 2}, 1024}));
}

TEST_CASE("bounds come after renumbering, and shrinking only on the user's word") {
  CHECK(remedy_for({3, 1024}, unsplittable, independent).kind == remedy::renumber);
  const remedy bounded = remedy_for({3, 1024}, unsplittable, with_barrier);
  CHECK((bounded.kind == remedy::bound && bounded.twin.max_registers == 32));

  cli::remedy_question question = question_for({3, 1024}, unsplittable, without_ptx);
  CHECK((!cli::choose_remedy(question) && cli::choose_remedy(question).could_shrink));
  question.may_shrink = true;
  CHECK(cli::choose_remedy(question).block == lf::dims{512});

  question.twins = &with_barrier;
  question.kernel.max_threads = 256;
  CHECK_FALSE(cli::choose_remedy(question).has_twin());
}

TEST_CASE("whatever remedy is chosen fits, and has room for every thread") {
  std::mt19937 random(1);
  const auto up_to = [&](unsigned most) { return std::int64_t{1} + random() % most; };
  int mended = 0;
  for (int round = 0; round < 300; ++round) {
    const cli::launch_shape asked{{up_to(9), up_to(round % 2 == 0 ? 200000 : 9), up_to(3)},
                                  {up_to(300), up_to(8), up_to(2)}};
    const remedy chosen = remedy_for(asked, round % 3 == 0 ? split_verdict() : unsplittable,
                                     round % 5 == 0 ? with_barrier : independent);
    if (!chosen) continue;
    ++mended;
    const cli::launch_shape launched{cli::grid_under(chosen, asked).value_or(lf::dims{0}),
                                     chosen.block};
    CHECK((launched.has_legal_grid() && launched.has_legal_block()));
    CHECK(launched.threads() <= (chosen.kind == remedy::bound ? 1024 : 768));
    const auto total = [](const cli::launch_shape& shape) {
      return shape.grid.x * shape.grid.y * shape.grid.z * shape.threads();
    };
    CHECK((chosen.kind == remedy::split ? total(launched) == total(asked)
                                        : total(launched) >= total(asked)));
  }
  CHECK(mended > 100);
}

TEST_CASE("a twin's divisions by multiplying are exact over their whole range") {
  __extension__ typedef unsigned __int128 wide;  // NOLINT(modernize-use-using)
  for (const std::uint32_t size : {1U, 2U, 3U, 7U, 1000U, 4096U, 65535U, 65536U}) {
    const cli::twin_argument twin = cli::twin_argument_for({{size, size}, size}, {256});
    int wrong = 0;
    for (std::uint64_t n = 0; n < cli::max_spread_threads; ++n) {
      const std::uint64_t row = 65535ULL * 65535 - 1 - n;
      wrong += (n + 1) * twin.inverse_of_block_x >> 32U != n / size ? 1 : 0;
      wrong += wide{row + 1} * twin.inverse_of_grid_x >> 64U != row / size ? 1 : 0;
      wrong += wide{row + 1} * twin.inverse_of_grid_y >> 64U != row / size ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("an obstacle that hides unexamined code does not make it examined") {
  split_verdict verdict = split_verdict::never({split_obstacle::barrier});
  CHECK(verdict.is_examined());
  verdict.rule_out({split_obstacle::only_logged});
  CHECK((verdict.why_not[0].kind == split_obstacle::barrier && !verdict.is_examined()));
}
