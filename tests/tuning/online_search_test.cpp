// The search of LAUNCHFIT_LEARN, against kernels whose times are formulas.
#include <algorithm>
#include <cmath>
#include <functional>
#include <launchfit/tuning/online_search.hpp>
#include <random>

#include "tests/model/kernels.hpp"

namespace detail = lf::detail;

namespace {

using time_of = std::function<double(const detail::decision&)>;

struct learnt {
  detail::decision policy_choice;
  detail::decision winner;
  int trials = 0;
  int rounds = 0;
  double total_us = 0;
};

learnt search(const lf::work& work, const time_of& microseconds, std::uint64_t seed = 1) {
  static const detail::kernel_fit fit = detail::modelled_fit(lf::profile("h100"), kernel_with(32));
  const detail::launch_request& request = detail::request_of(work);
  const detail::neighbourhood near(fit, request, nullptr);
  learnt result;
  result.policy_choice = detail::choose_shape(fit, request);
  detail::online_search shapes(detail::choice_of(fit, request, nullptr, result.policy_choice),
                               seed);
  double times_us[detail::max_trials_in_round];
  do {
    REQUIRE(shapes.trials() <= detail::max_trials_in_round);
    for (int trial = 0; trial < shapes.trials(); ++trial, ++result.trials) {
      const detail::decision shape = near.shape_of(shapes.choice_in(trial));
      REQUIRE(shape.is_tuned);
      result.total_us += times_us[trial] = microseconds(shape);
    }
    ++result.rounds;
  } while (shapes.next_round(times_us, near));
  result.winner = near.shape_of(shapes.winner().choice);
  return result;
}

double steps_between(double a, double b) { return std::abs(std::log2(a / b)); }

/// A tenth slower for each step from that block, and from that many threads if they are given.
time_of fastest_at(lf::dims block, double threads = 0, double best_us = 200) {
  return [=](const detail::decision& shape) {
    const auto all = static_cast<double>(shape.grid.count() * shape.block.count());
    const double steps = steps_between(shape.block.x, block.x) +
                         steps_between(shape.block.y, block.y) +
                         (threads == 0 ? 0 : steps_between(all, threads));
    return best_us * (1 + steps / 10);
  };
}

}  // namespace

TEST_CASE("learning walks to a block, a layout and a grid that are several steps away") {
  CHECK(search(lf::cover(1 << 24), fastest_at({32})).winner.block == lf::dims{32});
  CHECK(search(lf::split(9000, 768), fastest_at({96})).winner.block == lf::dims{96});
  CHECK(search(lf::blocks(9000), fastest_at({1024})).winner.block == lf::dims{1024});
  CHECK(search(lf::cover(1920, 1080), fastest_at({4, 32})).winner.block == lf::dims{4, 32});

  const learnt strided = search(lf::strided(1 << 25), fastest_at({1024}, 132 * 2048));
  CHECK(strided.policy_choice.grid == lf::dims{8448});
  CHECK(strided.winner.block == lf::dims{1024});
  CHECK(strided.winner.grid == lf::dims{264});
}

TEST_CASE("learning finds a gain that needs another block and another grid at once") {
  const auto only_gain_at = [](lf::dims grid, lf::dims block) {
    const learnt result = search(lf::strided(1 << 23), [=](const detail::decision& shape) {
      return shape.grid == grid && shape.block == block ? 8.0 : 10.0;
    });
    CHECK(result.winner.grid == grid);
    CHECK(result.winner.block == block);
  };
  only_gain_at({264}, {1024});
  only_gain_at({1 << 17}, {64});
}

TEST_CASE("learning keeps to what the work permits") {
  CHECK(search(lf::cover(1 << 24).max_block(512), fastest_at({1024})).winner.block.x == 512);
  CHECK(search(lf::split(9000, 256), fastest_at({1024})).winner.block.x == 256);
  CHECK(search(lf::cover(900, 900).block_y(3), fastest_at({32, 64})).winner.block ==
        lf::dims{32, 3});
  CHECK(search(lf::strided(1 << 25).block(96), fastest_at({32})).winner.block.x == 96);
}

TEST_CASE("a kernel of a few microseconds is only probed, and keeps the policy's shape") {
  const learnt result = search(lf::cover(1 << 16), fastest_at({1024}, 0, 3));
  CHECK(result.trials == 3);
  CHECK(result.winner.block == result.policy_choice.block);
}

TEST_CASE("a search stops early where the other shapes are far slower") {
  const learnt result = search(lf::strided(1920, 1080), [](const detail::decision& shape) {
    return shape.block == lf::dims{32, 8} ? 200.0 : 600.0;
  });
  CHECK(result.rounds == 2);
  CHECK(result.total_us - 200 * result.trials < 15 * 200);
}

TEST_CASE("a search ends within 100 launches, whatever the times") {
  std::mt19937 random(1);
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const double typical_us = std::exp2(std::uniform_real_distribution<double>(2, 12)(random));
    double drift = 1;
    const learnt result = search(
        lf::strided(7680, 4320),
        [&](const detail::decision&) {
          drift *= 0.998;
          return typical_us * drift * std::uniform_real_distribution<double>(1, 1.05)(random);
        },
        seed);
    // The first launch is not timed, a round may wait for four more, and the last one is read.
    REQUIRE(1 + result.trials + 4 * result.rounds + 1 <= 100);
  }
}

TEST_CASE("noise does not make a search settle on a slower shape") {
  std::mt19937 random(2);
  const auto chance = [&](double share) { return std::bernoulli_distribution(share)(random); };
  int launch = 0;
  const std::function<double()> noises[] = {
      [&] { return chance(0.5) ? 3.0 : 1.0; },  // Another stream.
      [&] { return std::uniform_real_distribution<double>(1, 2)(random); },
      [&] { return ++launch % 2 == 0 ? 0.5 : 1.0; },      // Data that alternates.
      [&] { return 1 + 3 * std::pow(0.97, ++launch); }};  // A clock that speeds up.
  for (const auto& noise : noises) {
    int slower = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      launch = 0;
      const learnt result = search(
          lf::cover(1920, 1080),
          [&](const detail::decision& shape) { return noise() * fastest_at({16, 16})(shape); },
          seed);
      slower += result.winner.block != lf::dims{16, 16} ? 1 : 0;
    }
    CHECK(slower <= 1);
  }
}

TEST_CASE("a clear gain is mostly found, though one launch in five is disturbed") {
  std::mt19937 random(3);
  int found = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const learnt result = search(
        lf::cover(1 << 24),
        [&](const detail::decision& shape) {
          return (random() % 5 == 0 ? 1.5 : 1.0) * fastest_at({512}, 0, 30)(shape);
        },
        seed);
    found += result.winner.block == lf::dims{512} ? 1 : 0;
  }
  CHECK(found >= 170);
}
