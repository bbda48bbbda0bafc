#include "bench/suites/policies/sweep.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <launchfit/planner/rules.hpp>
#include <launchfit/tuning/tune.hpp>
#include <tuple>

#include "bench/harness/emulation.hpp"
#include "bench/harness/gpu_timer.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/suites/policies/first_launches.hpp"
#include "support/device_buffer.hpp"
#include "support/temporary_file.hpp"

namespace bench {
namespace {

namespace lf = launchfit;
using lf::detail::ceil_div;

class sweeper {
 public:
  sweeper(const workload& load, const problem& data)
      : kernel_(load.kernel),
        data_(data),
        unhinted_(load.work(data)),
        work_(is_blocks() ? unhinted_.items_per_block(data.width) : unhinted_),
        request_(lf::detail::request_of(work_)),
        strided_(request_.kind == lf::detail::work_kind::strided) {}

  sweep_result run() {
    sweep_result result;
    result.is_strided = strided_;
    result.shapes = permitted_shapes();
    const first_launches learnt = learn(kernel_, work_, data_);
    result.learning_cost = learnt.cost;
    result.policies = policy_shapes(learnt.plan);
    screen(result.shapes);

    // The least of hundreds of noisy times is too low, so the leaders are timed again, with the
    // policies.
    std::vector<timed_shape> leaders = result.shapes;
    std::sort(leaders.begin(), leaders.end(), faster);
    leaders.resize(std::min<std::size_t>(leaders.size(), 5));
    std::vector<timed_shape*> finalists;
    finalists.reserve(leaders.size() + result.policies.size());
    for (timed_shape& leader : leaders) finalists.push_back(&leader);
    for (auto& policy : result.policies) {
      if (accepted(policy.second)) finalists.push_back(&policy.second);
    }
    time_in_turns(finalists, 9, leaders.front().seconds);

    // Ours may have found a grid between those of the sweep.
    for (const char* ours : {"launchfit", "learnt", "tuned"}) {
      if (result.policies[ours].seconds > 0) leaders.push_back(result.policies[ours]);
    }
    result.best = *std::min_element(leaders.begin(), leaders.end(), faster);
    return result;
  }

 private:
  static bool faster(const timed_shape& a, const timed_shape& b) { return a.seconds < b.seconds; }

  bool is_blocks() const {
    return lf::detail::request_of(unhinted_).kind == lf::detail::work_kind::blocks;
  }
  bool is_split() const { return request_.kind == lf::detail::work_kind::split; }

  /// A thread per item, a split's own threads, or the work's own grid.
  timed_shape covering(const lf::extents& block) const {
    const auto blocks_on = [&](int axis) {
      const std::int64_t size = request_.size[axis];
      if (is_split()) return ceil_div(size * lf::extents(request_.original)[axis], block[axis]);
      return request_.counts_items_on(axis) ? ceil_div(size, block[axis]) : size;
    };
    const lf::dims threads = lf::detail::narrow(block);
    return {lf::detail::narrow({blocks_on(0), blocks_on(1), blocks_on(2)}), threads,
            static_cast<std::size_t>(lf::detail::dynamic_shared_bytes(request_, threads))};
  }

  /// About `blocks` blocks, filling x first, as far as leaves its loop that many turns.
  static timed_shape shrunk(timed_shape shape, double blocks, unsigned turns = 1) {
    shape.grid.x = std::min(ceil_div(shape.grid.x, turns), static_cast<unsigned>(blocks));
    shape.grid.y = std::min(shape.grid.y, static_cast<unsigned>(blocks / shape.grid.x));
    return shape;
  }

  /// Every permitted block. For strided work, each with grids that grow by a half or a third, from
  /// half a block per SM to a thread per item.
  std::vector<timed_shape> permitted_shapes() const {
    const lf::device_limits& gpu = lf::device();
    const lf::detail::kernel_fit fit = lf::detail::modelled_fit(gpu, lf::resources(kernel_));
    std::vector<timed_shape> shapes;
    lf::detail::for_each_permitted_block(fit, request_, [&](const lf::extents& block) {
      const lf::result<lf::launch_plan> plan = lf::try_plan(kernel_, work_.block(block));
      if (!plan.ok()) return;
      const timed_shape whole = covering(block);
      shapes.push_back(whole);
      if (!strided_) return;

      const double wave = static_cast<double>(plan->blocks_per_sm) * gpu.sm_count;
      const bool flat = request_.rank == 1;
      for (int doubling = -6; doubling <= 8; ++doubling) {
        for (const double part : {1.0, 1.5}) {
          const double blocks = std::ldexp(wave * part, doubling);
          // 2-D work has eight times the blocks to try, so it gets the doublings alone.
          if (blocks < 0.5 * gpu.sm_count || blocks < 1 || (!flat && part != 1.0)) continue;
          if (blocks >= static_cast<double>(whole.grid.count())) continue;
          for (unsigned turns = 1; turns <= (flat ? 1 : 16); turns *= 4)
            shapes.push_back(shrunk(whole, blocks, turns));
        }
      }
    });
    return shapes;
  }

  /// Within the work's own `max_block`, as its author would have kept it.
  timed_shape hardcoded(std::int64_t threads) const {
    threads = std::min(threads, request_.max_threads);
    const bool flat = is_split() ? request_.original.y == 1 : request_.flat();
    return covering(flat ? lf::extents(threads) : lf::extents(32, threads / 32));
  }

  /// The usual launch of a grid-stride loop.
  timed_shape capped() const {
    return strided_ ? shrunk(hardcoded(256), 32.0 * lf::device().sm_count) : hardcoded(256);
  }

  lf::result<lf::launch_plan> plan_exactly(const timed_shape& shape) const {
    return lf::try_plan(
        kernel_,
        lf::exact(shape.grid, shape.block).shared(static_cast<std::int64_t>(shape.shared_bytes)));
  }

  /// The API knows only the real GPU, so an emulated one gets its rule instead: the largest block
  /// that keeps the most threads resident, and one wave of it.
  timed_shape by_occupancy_api() const {
    int grid = 0;
    int block = 0;
    if (!is_emulated()) {
      support::check(cudaOccupancyMaxPotentialBlockSizeVariableSMem(
          &grid, &block, kernel_.address(),
          [&](int threads) { return hardcoded(threads).shared_bytes; }));
    }
    for (int threads = 1024; is_emulated() && threads > 0; threads -= 32) {
      const int wave = plan_exactly(hardcoded(threads))->blocks_per_sm * lf::device().sm_count;
      if (wave * threads <= grid * block) continue;
      grid = wave;
      block = threads;
    }
    return strided_ ? shrunk(hardcoded(block), grid) : hardcoded(block);
  }

  std::map<std::string, timed_shape> policy_shapes(const lf::launch_plan& learnt) {
    const auto shape_of = [](const lf::launch_plan& plan) {
      return timed_shape{plan.grid, plan.block, plan.shared_bytes};
    };
    const support::temporary_file file;
    void* arguments[] = {&data_};
    const lf::tuning_result tuned =
        lf::tune(kernel_, work_.named("workload"), {file.path(), {}}, nullptr, arguments);
    std::map<std::string, timed_shape> all{{"launchfit", shape_of(lf::plan(kernel_, work_))},
                                           {"learnt", shape_of(learnt)},
                                           {"tuned", shape_of(tuned.plan)},
                                           {"fixed_1024", hardcoded(1024)},
                                           {"fixed_512", hardcoded(512)},
                                           {"fixed_256", hardcoded(256)},
                                           {"capped_256", capped()},
                                           {"occupancy_api", by_occupancy_api()}};
    if (is_blocks()) all["unhinted"] = shape_of(lf::plan(kernel_, unhinted_));
    if (is_split()) all["original"] = covering(request_.original);
    return all;
  }

  cudaError_t enqueue(const timed_shape& shape) {
    void* arguments[] = {&data_};
    return cudaLaunchKernel(kernel_.address(), shape.grid, shape.block, arguments,
                            shape.shared_bytes, nullptr);
  }

  /// The real driver would accept what an emulated GPU cannot hold.
  bool accepted(const timed_shape& shape) {
    if (is_emulated() && !plan_exactly(shape).ok()) return false;
    const cudaError_t code = enqueue(shape);
    (void)cudaGetLastError();
    return code == cudaSuccess;
  }

  double time(const timed_shape& shape, int calls) {
    return timer_.seconds([&] { support::check(enqueue(shape)); }, calls);
  }

  /// Times the shapes in turns, in batches long enough to hide the events' resolution. Those that
  /// are the same launch get the same time.
  void time_in_turns(const std::vector<timed_shape*>& shapes, int rounds, double typical_seconds) {
    const int calls = std::min(std::max(static_cast<int>(300e-6 / typical_seconds), 2), 20);
    const auto launch_of = [](const timed_shape* shape) {
      return std::make_tuple(shape->grid.x, shape->grid.y, shape->block.x, shape->block.y);
    };
    std::map<decltype(launch_of(nullptr)), std::vector<double>> samples;
    for (int round = 0; round < rounds; ++round) {
      for (const timed_shape* shape : shapes) {
        std::vector<double>& own = samples[launch_of(shape)];
        if (static_cast<int>(own.size()) == round) own.push_back(time(*shape, calls));
      }
    }
    for (timed_shape* shape : shapes) shape->seconds = median(samples[launch_of(shape)]);
  }

  /// One launch each, then a few more for those that could still be the best.
  void screen(std::vector<timed_shape>& shapes) {
    time(shapes.front(), 1);
    for (timed_shape& shape : shapes) shape.seconds = time(shape, 1);
    const double least = std::min_element(shapes.begin(), shapes.end(), faster)->seconds;
    std::vector<timed_shape*> plausible;
    for (timed_shape& shape : shapes) {
      if (shape.seconds < 1.3 * least) plausible.push_back(&shape);
    }
    time_in_turns(plausible, 3, least);
  }

  lf::kernel_handle kernel_;
  problem data_;
  lf::work unhinted_;
  lf::work work_;
  const lf::detail::launch_request& request_;
  bool strided_;
  gpu_timer timer_;
};

}  // namespace

sweep_result sweep(const workload& load, const problem& data) { return sweeper(load, data).run(); }

}  // namespace bench
