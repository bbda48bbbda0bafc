// Finds the fastest of many candidates. The least of hundreds of noisy times is mostly luck, so
// they run in rounds, each with fewer candidates and more samples than the last.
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

class elimination {
 public:
  /// `run(i)` puts candidate i in the stream. Candidate 0 is what would launch without tuning.
  elimination(std::size_t candidates, std::function<status(std::size_t)> run,
              std::function<void()> reset, cudaStream_t stream)
      : run_(std::move(run)),
        reset_(std::move(reset)),
        watch_(stream),
        seconds_(candidates),
        remaining_(candidates) {
    std::iota(remaining_.begin(), remaining_.end(), std::size_t{0});
  }

  /// The winner. Candidate 0 runs in every round, and wins a tie within the noise.
  result<std::size_t> decide() {
    struct round {
      int samples;
      std::size_t survivors;
    };
    for (const round next : {round{2, 96}, round{3, 10}, round{15, 1}}) {
      status ran = time_remaining(next.samples);
      if (!ran.ok()) return ran;
      keep_leaders(next.survivors);
    }
    if (reset_) reset_();
    return seconds_[0] <= 1.003 * seconds_[remaining_.front()] ? 0 : remaining_.front();
  }

  double seconds(std::size_t candidate) const { return seconds_[candidate]; }

 private:
  /// They take turns, so that a drifting clock touches all alike.
  status time_remaining(int count) {
    std::vector<std::vector<double>> samples(remaining_.size());
    for (int sample = 0; sample < count; ++sample) {
      for (std::size_t place = 0; place < remaining_.size(); ++place) {
        if (reset_) reset_();
        result<double> took = watch_.time([&] { return run_(remaining_[place]); }, calls_);
        if (!took.ok()) return {std::move(took)};
        samples[place].push_back(*took);
      }
    }
    for (std::size_t place = 0; place < remaining_.size(); ++place) {
      std::sort(samples[place].begin(), samples[place].end());
      seconds_[remaining_[place]] = samples[place][(samples[place].size() - 1) / 2];
    }
    return {};
  }

  void keep_leaders(std::size_t survivors) {
    std::sort(remaining_.begin(), remaining_.end(),
              [&](std::size_t a, std::size_t b) { return seconds_[a] < seconds_[b]; });
    const double best = seconds_[remaining_.front()];
    while (remaining_.size() > survivors || seconds_[remaining_.back()] > 1.5 * best)
      remaining_.pop_back();
    if (std::find(remaining_.begin(), remaining_.end(), 0U) == remaining_.end())
      remaining_.push_back(0);

    // Batches of about 300 us hide the events' own resolution.
    if (!reset_) calls_ = 1 + static_cast<int>(300e-6 / larger(best, 15e-6));
  }

  std::function<status(std::size_t)> run_;
  std::function<void()> reset_;
  stopwatch watch_;
  std::vector<double> seconds_;
  std::vector<std::size_t> remaining_;  ///< The candidates that are still in.
  int calls_ = 1;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
