// LAUNCHFIT_LEARN. A tuning case is one kernel, work and size class, and lends some of its launches
// to a search. Its winner is then found as a tuning file's entry is, and launches stop coming here.
#pragma once

#include <atomic>
#include <launchfit/runtime/submit.hpp>
#include <launchfit/tuning/learnt_shape.hpp>
#include <launchfit/tuning/trial_timer.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Keeps memory, and the number of events, bounded.
constexpr int max_tuning_cases = 4096;

/// Launches of one class differ in size by up to a half on each axis, so their times are compared
/// in proportion to this.
inline double amount_of(const launch_request& request) {
  return static_cast<double>(request.size.x) * static_cast<double>(request.size.y) *
         static_cast<double>(request.size.z) *
         static_cast<double>(larger<std::int64_t>(request.items_per_block, 1));
}

class tuning_case {
 public:
  tuning_case(tuning_hash hash, const launch_request& request, const tuned_choice& policy_choice)
      : key(hash), search_(policy_choice, hash.hash()), first_amount_(amount_of(request)) {}

  /// Calls `launch(shape)` if a trial is due, and returns whether that launched. A thread that
  /// finds another one here does not wait for it.
  template <class Launch>
  bool take_turn(kernel_entry& entry, const launch_request& request, cudaStream_t stream,
                 Launch launch) {
    if (is_taken_.exchange(true, std::memory_order_acquire)) return false;
    const live_answers driver(entry, stream);
    const neighbourhood nearby(entry.fit, request, &driver);

    double times_us[max_trials_in_round];
    if (timer_.count() == search_.trials() && timer_.read(times_us) &&
        !search_.next_round(times_us, nearby)) {
      settle(entry, request, search_);
      return false;  // And it stays taken.
    }
    bool is_launched = false;
    if (timer_.count() < search_.trials()) {
      const decision shape = nearby.shape_of(search_.choice_in(timer_.count()));
      is_launched =
          timer_.time(entry.key.device, stream, first_amount_ / amount_of(request),
                      search_.needs_held_stream(), [&] { return shape.is_tuned && launch(shape); });
    }
    is_taken_.store(false, std::memory_order_release);
    return is_launched;
  }

  tuning_hash key;
  tuning_case* next = nullptr;

 private:
  std::atomic<bool> is_taken_{false};
  online_search search_;
  trial_timer timer_;
  double first_amount_;
};

/// Null the first time, so that a launch that never repeats costs no event, and a cold one is not
/// timed.
LAUNCHFIT_COLD inline tuning_case* find_tuning_case(kernel_entry& entry,
                                                    const launch_request& request,
                                                    const decision& policy_shape,
                                                    cudaStream_t stream) {
  static append_only_table<tuning_case, 10> cases;
  static std::atomic<int> count{0};

  const tuning_hash hash = hash_of(entry, request);
  tuning_case* const known = cases.find(hash);
  if (known != nullptr || count.load() >= max_tuning_cases) return known;
  ++count;
  const live_answers driver(entry, stream);
  cases.insert(
      new tuning_case(hash, request, choice_of(entry.fit, request, &driver, policy_shape)));
  return nullptr;
}

LAUNCHFIT_COLD inline bool lend_to_search(kernel_entry& entry, const launch_request& request,
                                          const decision& policy_shape, cudaStream_t stream,
                                          void** arguments) {
  // With an error pending, a failed call of ours would replace it.
  if (policy_shape.refused || !leaves_a_choice(request) || cudaPeekAtLastError() != cudaSuccess ||
      is_capturing(stream)) {
    return false;
  }
  tuning_case* const current = find_tuning_case(entry, request, policy_shape, stream);
  if (current == nullptr) return false;
  const auto launch = [&](const decision& shape) {
    status ignored;
    return prepare_in_full(entry, request, shape, ignored) &&
           enqueue(entry, config_of(entry, request, shape, stream), arguments) == cudaSuccess;
  };
  bool is_launched = false;
  beside_captures([&] {
    is_launched = current->take_turn(entry, request, stream, launch);
    return cudaPeekAtLastError();
  });
  return is_launched;
}

#ifdef LAUNCHFIT_DEFINE_API
// It cannot be cold itself: gcc 7 warns of that attribute on a function that was declared before.
LAUNCHFIT_API bool launch_on_trial(kernel_entry& entry, const launch_request& request,
                                   const decision& policy_shape, cudaStream_t stream,
                                   void** arguments) {
  return lend_to_search(entry, request, policy_shape, stream, arguments);
}
#endif

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
