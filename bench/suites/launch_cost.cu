// The host time of a warm launch and a warm plan.
//
// The differences are tens of nanoseconds in a call of thousands whose cost drifts, so the
// contenders take turns in short batches, in shuffled order, with the queue drained between them.
// <<<>>> runs twice under two names: that ratio shows the method's own noise.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <launchfit/driver.hpp>
#include <launchfit/tuning/tune.hpp>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include "bench/harness/learning.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/harness/suites.hpp"
#include "bench/suites/launch_cost.hpp"
#include "support/device_buffer.hpp"

namespace bench {
namespace {

namespace lf = launchfit;

constexpr int rounds = 1000;

/// It is given no items, so that the GPU keeps up with the host.
__global__ void scale(const float* in, float* out, int n) {
  const auto i = lf::thread_index();
  if (i < n) out[i] = 2 * in[i];
}

/// The same, as a kernel that learns.
__global__ void learning_scale(const float* in, float* out, int n) {
  const auto i = lf::thread_index();
  if (i < n) out[i] = 2 * in[i];
}

/// Makes all threads run the same contender at the same time.
class spin_barrier {
 public:
  void wait(int threads) {
    const int round = arrivals_.fetch_add(1) / threads;
    while (arrivals_.load() < (round + 1) * threads) {
      if (abandoned_.load()) throw std::runtime_error("another thread failed");
      std::this_thread::yield();
    }
  }

  void abandon() { abandoned_.store(true); }

 private:
  std::atomic<int> arrivals_{0};
  std::atomic<bool> abandoned_{false};
};

void report(benchmark::State& state, const char* name, double value) {
  state.counters[name] = benchmark::Counter(value, benchmark::Counter::kAvgThreads);
}

void launch_cost(benchmark::State& state, bool changing, int threads, spin_barrier& barrier) {
  enum contender : std::size_t {
    chevrons,
    control,
    runtime,
    ours,
    header_only,
    split,
    learnt,
    contenders
  };
  const item_counts counts(changing);
  cudaStream_t stream = nullptr;
  support::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  const auto by_chevrons = [&](int n) {
    scale<<<static_cast<unsigned>(n + 255) / 256, 256, 0, stream>>>(nullptr, nullptr, 0);
  };
  const auto by_launchfit = [&](int n) {
    lf::launch(scale, lf::cover(n), stream, nullptr, nullptr, 0);
  };
  const auto by_split = [&](int n) {
    lf::launch(scale, lf::split((n + 1023) / 1024, 1024), stream, nullptr, nullptr, 0);
  };
  // Its searches end in the first few rounds, so the median is of launches that have settled.
  const auto by_learnt = [&](int n) {
    lf::launch(learning_scale, lf::cover(n), stream, nullptr, nullptr, 0);
  };

  // The call that launchfit ends in.
  const auto by_runtime = [&](int n) {
    const float* nothing = nullptr;
    int none = 0;
    void* arguments[] = {static_cast<void*>(&nothing), static_cast<void*>(&nothing), &none};
    (void)cudaLaunchKernel(lf::kernel_handle(scale).address(), static_cast<unsigned>(n + 255) / 256,
                           256, arguments, 0, stream);
  };

  const auto time = [&](contender which) {
    switch (which) {
      case ours: return counts.nanoseconds_per_call(launches_per_batch, by_launchfit);
      case header_only: return header_only_nanoseconds(counts, scale, stream);
      case split: return counts.nanoseconds_per_call(launches_per_batch, by_split);
      case learnt: return counts.nanoseconds_per_call(launches_per_batch, by_learnt);
      case runtime: return counts.nanoseconds_per_call(launches_per_batch, by_runtime);
      default: return counts.nanoseconds_per_call(launches_per_batch, by_chevrons);
    }
  };

  std::array<std::vector<double>, contenders> samples;
  std::array<contender, contenders> order{
      {chevrons, control, runtime, ours, header_only, split, learnt}};
  std::mt19937 random(2);  // The same order in every thread.
  while (state.KeepRunning()) {
    std::shuffle(order.begin(), order.end(), random);
    for (const contender next : order) {
      barrier.wait(threads);
      samples[next].push_back(time(next));
      support::check(cudaStreamSynchronize(stream));
    }
    state.SetIterationTime(1e-9 * samples[ours].back());
  }
  support::check(cudaGetLastError());
  support::check(cudaStreamDestroy(stream));

  const double baseline = median(samples[chevrons]);
  report(state, "chevrons_ns", baseline);
  report(state, "launch_ns", median(samples[ours]));
  report(state, "launch_ratio", median(samples[ours]) / baseline);
  report(state, "header_only_ratio", median(samples[header_only]) / baseline);
  report(state, "split_ratio", median(samples[split]) / baseline);
  report(state, "learnt_ratio", median(samples[learnt]) / baseline);
  report(state, "runtime_ratio", median(samples[runtime]) / baseline);
  report(state, "control_ratio", median(samples[control]) / baseline);
}

template <class Plan>
void plan_cost(benchmark::State& state, bool changing, Plan plan_for) {
  const item_counts counts(changing);
  // Until a thread has a context, cudaGetDevice takes a lock and microseconds. A launch gives it
  // one.
  lf::launch(scale, lf::cover(1), nullptr, nullptr, nullptr, 0);
  support::check(cudaDeviceSynchronize());

  std::vector<double> samples;
  std::vector<double> control;  // With several GPUs, a warm plan makes this call too.
  while (state.KeepRunning()) {
    control.push_back(counts.nanoseconds_per_call(
        plans_per_batch, [](int device) { (void)cudaGetDevice(&device); }));
    samples.push_back(counts.nanoseconds_per_call(plans_per_batch, [&](int n) {
      lf::launch_plan plan = plan_for(n);
      benchmark::DoNotOptimize(plan);
    }));
    state.SetIterationTime(1e-9 * samples.back());
  }
  report(state, "plan_ns", median(samples));
  report(state, "get_device_ns", median(control));
}

void add(const std::string& name, bool changing, int threads, const measurement& run) {
  add_case(name + (changing ? "/changing_n" : "/fixed_n"), run)
      ->Iterations(rounds)
      ->Threads(threads);
}

template <class MakeWork>
void add_plan(const std::string& kind, bool changing, int threads, MakeWork make_work) {
  add("plan_cost/" + kind, changing, threads, [=](benchmark::State& state) {
    plan_cost(state, changing, [=](int n) { return lf::plan(scale, make_work(n)); });
  });
}

}  // namespace

void register_launch_cost(const settings& given) {
  if (given.is_tuned) lf::tune(scale, lf::cover(usual_count), {}, nullptr, nullptr, nullptr, 0);
  set_learning(lf::kernel_handle(learning_scale).address(), true);
  for (const int threads : {1, 8}) {
    for (const bool changing : {false, true}) {
      const auto barrier = std::make_shared<spin_barrier>();
      add("launch_cost", changing, threads, [=](benchmark::State& state) {
        try {
          launch_cost(state, changing, threads, *barrier);
        } catch (...) {
          barrier->abandon();
          throw;
        }
      });
      add_plan("cover", changing, threads, [](int n) { return lf::cover(n); });
    }
    add_plan("strided", true, threads, [](int n) { return lf::strided(100 * n); });
    add_plan("cover_2d", true, threads, [](int n) { return lf::cover(n, 1080); });
    add_plan("split", true, threads, [](int n) { return lf::split((n + 1023) / 1024, 1024); });
    add_plan("shared", true, threads, [](int n) { return lf::cover(n).shared_per_thread(4); });
  }
#if LAUNCHFIT_HAS_ENTRY_POINTS
  add("plan_cost/loaded", true, 1, [](benchmark::State& state) {
    CUfunction function = nullptr;
    support::check(cudaGetFuncBySymbol(&function, lf::kernel_handle(scale).address()));
    plan_cost(state, true, [=](int n) { return lf::plan(function, lf::cover(n)); });
  });
#endif
}

}  // namespace bench
