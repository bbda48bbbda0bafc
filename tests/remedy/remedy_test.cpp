#include "src/remedy/remedy.hpp"

#include "tests/support/checks.hpp"

namespace {

using cli::no_split;
using cli::split_obstacle;
using cli::split_verdict;

/// On a TX2, 768 threads fit.
cli::remedy remedy_for(const cli::launch_shape& launch, const split_verdict& proof = {}) {
  return cli::choose_remedy(lf::profile("jetson-tx2"), {40}, launch, proof);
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
  CHECK((rows.block.x == 64 && rows.grid.x == 3 && rows.block.y * rows.grid.y == 80));
  CHECK(rows.block.count() <= 768);

  const cli::remedy none = remedy_for({3, 1024}, only_y);
  CHECK((!none && none.why_not == no_split::unproved && none.axis == 0));
}

TEST_CASE("without a remedy, it says what stands in the way") {
  CHECK(remedy_for({3, 1024, 16}).why_not == no_split::shared_memory);
  CHECK(remedy_for({3, 1024, 0, true}).why_not == no_split::tied_blocks);
  CHECK(remedy_for({3, 1000}).why_not == no_split::no_smaller_block);
}

TEST_CASE("an obstacle that hides unexamined code does not make it examined") {
  split_verdict verdict = split_verdict::never({split_obstacle::barrier});
  CHECK(verdict.is_examined());
  verdict.rule_out({split_obstacle::only_logged});
  CHECK((verdict.why_not[0].kind == split_obstacle::barrier && !verdict.is_examined()));
}
