// LAUNCHFIT_LEARN: a lesson lends some launches of one kernel, work and size class to a search.
// Once it ends, its winner is found as a tuning file's entry is, and launches no longer come here.
#pragma once

#include <atomic>
#include <launchfit/learning/outcome.hpp>
#include <launchfit/learning/trial_timer.hpp>
#include <launchfit/runtime/checked_launch.hpp>
#include <launchfit/runtime/driver_answers.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Keeps memory, and the number of events, bounded.
constexpr int most_lessons = 4096;

/// Launches of one class differ in size by up to a half on each axis, so their times are compared
/// in proportion to this.
inline double amount_of(const launch_request& request) {
  return static_cast<double>(request.size.x) * static_cast<double>(request.size.y) *
         static_cast<double>(request.size.z) *
         static_cast<double>(larger<std::int64_t>(request.items_per_block, 1));
}

class lesson {
 public:
  lesson(tuning_hash hash, const launch_request& request, const tuned_choice& policys)
      : key(hash), search_(policys, hash.hash()), first_amount_(amount_of(request)) {}

  /// Calls `launch(shape)` if a trial is due, and returns whether that launched. A thread that
  /// finds another one here does not wait for it.
  template <class Launch>
  bool take_turn(kernel_entry& entry, const launch_request& request, cudaStream_t stream,
                 Launch launch) {
    if (is_taken_.exchange(true, std::memory_order_acquire)) return false;
    const live_answers driver(entry, stream);
    const neighbourhood near(entry.fit, request, &driver);

    double times_us[most_trials_in_round];
    if (timer_.count() == search_.trials() && timer_.read(times_us) &&
        !search_.next_round(times_us, near)) {
      settle(entry, request, search_);
      return false;  // And it stays taken.
    }
    bool is_launched = false;
    if (timer_.count() < search_.trials()) {
      const decision shape = near.shape_of(search_.choice_in(timer_.count()));
      is_launched = timer_.time(entry.key.device, stream, first_amount_ / amount_of(request),
                                [&] { return shape.is_tuned && launch(shape); });
    }
    is_taken_.store(false, std::memory_order_release);
    return is_launched;
  }

  tuning_hash key;
  lesson* next = nullptr;

 private:
  std::atomic<bool> is_taken_{false};
  shape_search search_;
  trial_timer timer_;
  double first_amount_;
};

/// Null the first time, so that a launch that never repeats costs no event, and a cold one is not
/// timed.
LAUNCHFIT_COLD inline lesson* find_lesson(kernel_entry& entry, const launch_request& request,
                                          const decision& policys, cudaStream_t stream) {
  static append_only_table<lesson, 10> lessons;
  static std::atomic<int> count{0};

  const tuning_hash hash = hash_of(entry, request);
  lesson* const known = lessons.find(hash);
  if (known != nullptr || count.load() >= most_lessons) return known;
  ++count;
  const live_answers driver(entry, stream);
  lessons.insert(new lesson(hash, request, choice_of(entry.fit, request, &driver, policys)));
  return nullptr;
}

/// Returns whether it launched, by `launch(shape)`. If not, the caller launches as usual.
template <class Launch>
bool learn_from(kernel_entry& entry, const launch_request& request, const decision& policys,
                cudaStream_t stream, Launch launch) {
  // With an error pending, a failed call of ours would replace it.
  if (policys.refused || !leaves_a_choice(request) || cudaPeekAtLastError() != cudaSuccess ||
      is_capturing(stream)) {
    return false;
  }
  lesson* const current = find_lesson(entry, request, policys, stream);
  if (current == nullptr) return false;
  bool is_launched = false;
  beside_captures([&] {
    is_launched = current->take_turn(entry, request, stream, launch);
    return cudaPeekAtLastError();
  });
  return is_launched;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
