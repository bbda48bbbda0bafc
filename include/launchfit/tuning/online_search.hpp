// Which shapes to time next, and when to stop. It sees only times, and makes no CUDA call.
//
//   probe    the policy's shape, three times. A very short kernel ends here.
//   rounds   the untried neighbours of the fastest shapes so far, while launches and time allow.
//   final    the leader against the policy's shape, on fresh times, since a leader may be luck.
//
// Each round runs in a shuffled order. So whatever else changes the times, such as another stream
// or data that alternates, cannot favour a shape except by chance.
#pragma once

#include <cstdint>
#include <launchfit/tuning/neighbours.hpp>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int max_trials_in_round = 20;
/// The time of a trial that could not run, or could not be timed.
constexpr double never_us = 1e18;

class online_search {
 public:
  struct candidate {
    tuned_choice choice;
    /// The least, since a disturbance only ever adds time.
    double best_us = never_us;
  };

  online_search(const tuned_choice& policy_choice, std::uint64_t seed) : random_(seed) {
    candidates_[0].choice = policy_choice;
    enter(0, 3);
  }

  int trials() const { return trials_; }
  const tuned_choice& choice_in(int trial) const { return candidates_[order_[trial]].choice; }

  /// Whether the kernel is, or may be, so short that the host's jitter would hide a gain.
  bool needs_held_stream() const { return launches_ == 0 || policy_choice().best_us < long_us; }

  /// Takes the time of each of the round's trials. Returns whether another round follows.
  LAUNCHFIT_COLD bool next_round(const double* times_us, const neighbourhood& nearby) {
    launches_ += trials_ + launches_between_rounds;
    if (finalist_ != 0) {
      if (wins_final(times_us)) winner_ = finalist_;
      return false;
    }
    for (int trial = 0; trial < trials_; ++trial) {
      double& best_us = candidates_[order_[trial]].best_us;
      best_us = smaller(best_us, times_us[trial]);
    }
    for (int trial = 0; trial < trials_; ++trial)
      spent_us_ += event_cost_us + candidates_[order_[trial]].best_us - policy_choice().best_us;

    trials_ = 0;
    if (policy_choice().best_us < shortest_us || policy_choice().best_us == never_us) return false;
    if (!plan_round(nearby)) plan_final();
    for (int last = trials_ - 1; last > 0; --last) {
      random_ = random_ * 6364136223846793005U + 1442695040888963407U;
      std::swap(order_[last], order_[(random_ >> 33U) % static_cast<unsigned>(last + 1)]);
    }
    return trials_ != 0;
  }

  const candidate& policy_choice() const { return candidates_[0]; }
  const candidate& winner() const { return candidates_[winner_]; }
  int shapes_tried() const { return count_; }

 private:
  /// What a pair of events adds to a launch.
  static constexpr double event_cost_us = 5;
  /// A time below this is mostly that of starting a kernel, which no shape changes.
  static constexpr double shortest_us = 5;
  /// Above this, the host's jitter is small beside a gain.
  static constexpr double long_us = 60;
  /// The search may lose the time of this many launches, or of as many long ones if that is more.
  static constexpr double launches_to_lose = 10;
  /// It ends within this many launches, if a round's times come in within a few more of its end.
  static constexpr int max_launches = 97;
  static constexpr int launches_between_rounds = 4;
  static constexpr int trials_in_final = 8;  ///< For each of the two.
  static constexpr int max_candidates = 64;

  /// By a gain that is worth a change, and that the events can tell.
  static bool beats(double us, double other_us) { return 1.003 * us + 0.03 < other_us; }

  void enter(int place, int times) {
    for (int i = 0; i < times; ++i) order_[trials_++] = static_cast<std::uint8_t>(place);
  }

  /// The fastest of those whose bit is not set in `except`, or -1.
  int fastest(std::uint64_t except = 0) const {
    int best = -1;
    for (int place = 0; place < count_; ++place) {
      const bool counts = (except >> place & 1U) == 0;
      if (counts && (best < 0 || candidates_[place].best_us < candidates_[best].best_us))
        best = place;
    }
    return best;
  }

  void add_if_new(const tuned_choice& choice) {
    for (int place = 0; place < count_; ++place) {
      const tuned_choice& known = candidates_[place].choice;
      if (known.block == choice.block && known.max_blocks == choice.max_blocks) return;
    }
    candidates_[count_++].choice = choice;
  }

  /// How many new shapes the next round may have. The leader runs beside them.
  int room_in_round() const {
    const int for_final = 2 * trials_in_final;
    const int launches = max_launches - launches_ - for_final - 2 * launches_between_rounds;
    const double spare_us = launches_to_lose * larger(policy_choice().best_us, +long_us) -
                            spent_us_ - for_final * event_cost_us;
    const double each_us = event_cost_us + 0.1 * policy_choice().best_us;
    const auto affordable = static_cast<int>(larger(spare_us / each_us, count_ == 1 ? 3.0 : 0.0));
    const int room = smaller(smaller(launches, 10) - 1, affordable);
    return smaller(room, max_candidates - count_);
  }

  /// Slower shapes have their neighbours tried too, so that the search can cross a ridge.
  bool plan_round(const neighbourhood& nearby) {
    const int leader = fastest();
    const int first = count_;
    const int end = first + room_in_round();
    std::uint64_t visited = 0;
    for (int from = leader; count_ < smaller(end, first + 4); from = fastest(visited)) {
      if (from < 0 || from >= first ||
          candidates_[from].best_us > 1.3 * candidates_[leader].best_us)
        break;
      visited |= std::uint64_t{1} << from;
      for (int step = 0; step < neighbourhood::steps && count_ < end; ++step) {
        tuned_choice next = candidates_[from].choice;
        if (nearby.step(step, next)) add_if_new(next);
      }
    }
    // One disturbed time would hide a gain, so a short kernel's shapes run twice if there is room.
    const bool twice = policy_choice().best_us < long_us && 2 * (count_ - first) <= end - first;
    for (int place = first; place < count_; ++place) enter(place, twice ? 2 : 1);
    if (trials_ != 0) enter(leader, 1);
    return trials_ != 0;
  }

  void plan_final() {
    const int leader = fastest();
    if (!beats(candidates_[leader].best_us, policy_choice().best_us)) return;
    finalist_ = leader;
    enter(0, trials_in_final);
    enter(leader, trials_in_final);
  }

  /// Most of the finalist's times must beat the very best of the policy's. Whatever the noise, a
  /// shape that is no faster does that by chance in at most 56 of 4368 orders.
  bool wins_final(const double* times_us) const {
    double to_beat_us = never_us;
    for (int trial = 0; trial < trials_; ++trial) {
      if (order_[trial] == 0) to_beat_us = smaller(to_beat_us, times_us[trial]);
    }
    int wins = 0;
    for (int trial = 0; trial < trials_; ++trial)
      wins += beats(times_us[trial], to_beat_us) ? 1 : 0;
    return to_beat_us < never_us && 2 * wins > trials_in_final;
  }

  candidate candidates_[max_candidates];  ///< The policy's shape comes first.
  int count_ = 1;
  std::uint8_t order_[max_trials_in_round] = {};  ///< Each trial's place among the candidates.
  int trials_ = 0;
  int finalist_ = 0;
  int winner_ = 0;
  int launches_ = 0;
  double spent_us_ = 0;  ///< Beyond what the policy's shape would have taken.
  std::uint64_t random_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
