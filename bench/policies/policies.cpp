// How near each launch policy comes to the best permitted shape. A row's time is launchfit's; its
// counters are each policy's time over the best, and 0 where the launch failed, and the points of
// time against block size.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <launchfit/tuning/verify.hpp>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <stdexcept>

#include "bench/policies/sweep.hpp"
#include "bench/progress.hpp"
#include "bench/summary.hpp"
#include "support/device_buffer.hpp"

namespace bench {
namespace {

using launchfit::detail::text;

/// The four largest that suit this GPU: from about a block per SM to far beyond its L2 cache.
std::vector<launchfit::dims> sizes_for_this_gpu(bool is_long) {
  const std::int64_t most_items =
      std::int64_t{is_long ? 17000000 : 1100000} * launchfit::device().sm_count;
  std::vector<launchfit::dims> sizes;
  for (const launchfit::dims size :
       {launchfit::dims{7680, 4320}, {1920, 1080}, {640, 480}, {160, 120}, {40, 30}}) {
    const std::size_t bytes = 8 * sizeof(float) * static_cast<std::size_t>(size.count());
    if (sizes.size() < 4 && size.count() <= most_items && bytes <= memory_budget_bytes())
      sizes.insert(sizes.begin(), size);
  }
  return sizes;
}

/// The arrays and the sweep file, which all cases share.
class laboratory {
 public:
  explicit laboratory(const std::string& sweep_file) {
    if (sweep_file.empty()) return;
    csv_.open(sweep_file);
    csv_ << "kernel,registers,width,height,grid_x,grid_y,block_x,block_y,shared_bytes,seconds\n";
    if (!csv_) throw std::runtime_error("Cannot write " + sweep_file);
  }

  sweep_result measure(const workload& load, launchfit::dims size) {
    if (verified_.count(load.name) == 0) verify(load);
    sweep_result result = sweep(load, problem_of(size));
    for (const timed_shape& shape : result.shapes) {
      csv_ << load.name << ',' << launchfit::resources(load.kernel).registers << ',' << size.x
           << ',' << size.y << ',' << shape.grid.x << ',' << shape.grid.y << ',' << shape.block.x
           << ',' << shape.block.y << ',' << shape.shared_bytes << ',' << shape.seconds << '\n';
    }
    csv_.flush();
    return result;
  }

 private:
  problem problem_of(launchfit::dims size) {
    const auto n = static_cast<std::size_t>(size.count());
    if (!in_ || in_->size() < 4 * n) allocate(4 * n);
    return {in_->data(), out_->data(), static_cast<int>(n), static_cast<int>(size.x),
            static_cast<int>(size.y)};
  }

  /// Only shapes that agree on the result can be compared for speed.
  void verify(const workload& load) {
    const problem data = problem_of({161, 119});
    support::check(cudaMemset(data.out, 0, 4 * sizeof(float) * static_cast<std::size_t>(data.n)));
    const launchfit::buffer results =
        load.is_unordered ? launchfit::buffer(reinterpret_cast<unsigned*>(data.out), 1)
                          : launchfit::buffer(data.out, 4 * data.n);
    launchfit::verify(load.kernel, load.work(data), {results}, nullptr, data);
    verified_.insert(load.name);
  }

  void allocate(std::size_t floats) {
    in_.reset();
    out_.reset();
    std::vector<float> values(floats);
    std::minstd_rand random(1);
    for (float& value : values) value = static_cast<float>(random() % (1U << 24U)) / (1U << 24U);
    in_ = std::make_unique<support::device_buffer<float>>(values);
    out_ = std::make_unique<support::device_buffer<float>>(floats);
  }

  std::unique_ptr<support::device_buffer<float>> in_;
  std::unique_ptr<support::device_buffer<float>> out_;
  std::set<std::string> verified_;
  std::ofstream csv_;
};

using ratios_by_policy = std::map<std::string, figures>;

void run_case(benchmark::State& state, laboratory& lab, const workload& load, launchfit::dims size,
              const ratios_by_policy& ratios) {
  const sweep_result result = lab.measure(load, size);
  for (const policy_result& each : result.policies) {
    const double ratio = each.shape.seconds / result.best.seconds;
    state.counters[each.policy] = ratio;
    ratios.at(each.policy)->push_back(ratio);
    state.counters[text({curve_prefix, each.policy, "_", each.shape.block.count()})] =
        1e6 * each.shape.seconds;
  }
  for (const timed_shape& shape : result.shapes) {
    double& least = state.counters[text({curve_prefix, shape.block.count()})].value;
    if (least == 0 || 1e6 * shape.seconds < least) least = 1e6 * shape.seconds;
  }
  const timed_shape& ours = result.policies.front().shape;
  state.SetIterationTime(ours.seconds);
  state.SetLabel(
      text({launchfit::resources(load.kernel).registers, " registers; <<<", ours.grid, ", ",
            ours.block, ">>>; best <<<", result.best.grid, ", ", result.best.block, ">>>"}));
}

void register_group(const std::string& group, const std::vector<workload>& loads,
                    const std::vector<launchfit::dims>& sizes,
                    const std::shared_ptr<laboratory>& lab) {
  ratios_by_policy ratios;
  for (const std::string& policy : policy_names())
    ratios[policy] = std::make_shared<std::vector<double>>();
  for (const workload& load : loads) {
    for (const launchfit::dims size : sizes) {
      const std::string name = text({"policy/", group, "/", load.name, "/", size.x, "x", size.y});
      add_single_run(name,
                     [=](benchmark::State& state) { run_case(state, *lab, load, size, ratios); });
    }
  }
  for (const std::string& policy : policy_names())
    add_summary(text({"policy/", group, "/summary/", policy}), ratios[policy], worst_is::most);
}

}  // namespace

void register_policies(const settings& given) {
  const auto lab = std::make_shared<laboratory>(given.sweep_file);
  const std::vector<launchfit::dims> sizes = sizes_for_this_gpu(given.is_long);
  register_group("design", design_workloads(), sizes, lab);
  register_group("held_out", held_out_workloads(), sizes, lab);
}

}  // namespace bench
