// Finds the fastest of many candidates. The least of hundreds of noisy times is mostly luck, so
// they run in heats, each with fewer candidates and more rounds than the last.
#pragma once

#include <algorithm>
#include <launchfit/model/arithmetic.hpp>
#include <launchfit/tuning/options.hpp>
#include <launchfit/tuning/stopwatch.hpp>
#include <numeric>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

class race {
 public:
  /// `run(i)` puts candidate i in the stream. Candidate 0 is what would launch without tuning.
  race(std::size_t candidates, std::function<status(std::size_t)> run, std::function<void()> reset,
       cudaStream_t stream)
      : run_(std::move(run)),
        reset_(std::move(reset)),
        watch_(stream),
        seconds_(candidates),
        field_(candidates) {
    std::iota(field_.begin(), field_.end(), std::size_t{0});
  }

  /// The winner. Candidate 0 runs in every heat, and wins a tie within the noise.
  result<std::size_t> decide() {
    struct heat {
      int rounds;
      std::size_t places;
    };
    for (const heat next : {heat{2, 96}, heat{3, 10}, heat{15, 1}}) {
      status ran = time_field(next.rounds);
      if (!ran.ok()) return ran;
      keep_leaders(next.places);
    }
    if (reset_) reset_();
    return seconds_[0] <= 1.003 * seconds_[field_.front()] ? 0 : field_.front();
  }

  double seconds(std::size_t candidate) const { return seconds_[candidate]; }

 private:
  /// They take turns, so that a drifting clock touches all alike.
  status time_field(int rounds) {
    std::vector<std::vector<double>> samples(field_.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t lane = 0; lane < field_.size(); ++lane) {
        if (reset_) reset_();
        result<double> took = watch_.time([&] { return run_(field_[lane]); }, calls_);
        if (!took.ok()) return {std::move(took)};
        samples[lane].push_back(*took);
      }
    }
    for (std::size_t lane = 0; lane < field_.size(); ++lane) {
      std::sort(samples[lane].begin(), samples[lane].end());
      seconds_[field_[lane]] = samples[lane][(samples[lane].size() - 1) / 2];
    }
    return {};
  }

  void keep_leaders(std::size_t places) {
    std::sort(field_.begin(), field_.end(),
              [&](std::size_t a, std::size_t b) { return seconds_[a] < seconds_[b]; });
    const double best = seconds_[field_.front()];
    while (field_.size() > places || seconds_[field_.back()] > 1.5 * best) field_.pop_back();
    if (std::find(field_.begin(), field_.end(), 0U) == field_.end()) field_.push_back(0);

    // Batches of about 300 us hide the events' own resolution.
    if (!reset_) calls_ = 1 + static_cast<int>(300e-6 / larger(best, 15e-6));
  }

  std::function<status(std::size_t)> run_;
  std::function<void()> reset_;
  stopwatch watch_;
  std::vector<double> seconds_;
  std::vector<std::size_t> field_;  ///< The candidates that are still in.
  int calls_ = 1;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
