// How near each launch policy comes to the best permitted shape. A row's time is launchfit's; its
// counters are each policy's time over the best, and 0 where the launch failed.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>

#include "bench/policies/sweep.hpp"
#include "bench/statistics.hpp"
#include "bench/suites.hpp"
#include "support/device_buffer.hpp"

namespace bench {
namespace {

using launchfit::detail::text;

/// From less than a block per SM to far beyond any L2 cache.
const launchfit::dims sizes[] = {{160, 120}, {640, 480}, {1920, 1080}, {7680, 4320}};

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
    const auto n = static_cast<std::size_t>(size.count());
    if (!in_ || in_->size() < 4 * n) allocate(4 * n);
    const problem data{in_->data(), out_->data(), static_cast<int>(n), static_cast<int>(size.x),
                       static_cast<int>(size.y)};
    sweep_result result = sweep(load, data);
    for (const timed_shape& shape : result.shapes) {
      csv_ << load.name << ',' << launchfit::resources(load.kernel).registers << ',' << size.x
           << ',' << size.y << ',' << shape.grid.x << ',' << shape.grid.y << ',' << shape.block.x
           << ',' << shape.block.y << ',' << shape.shared_bytes << ',' << shape.seconds << '\n';
    }
    csv_.flush();
    return result;
  }

 private:
  void allocate(std::size_t floats) {
    std::vector<float> values(floats);
    std::minstd_rand random(1);
    for (float& value : values) value = static_cast<float>(random() % (1U << 24U)) / (1U << 24U);
    in_ = std::make_unique<support::device_buffer<float>>(values);
    out_ = std::make_unique<support::device_buffer<float>>(floats);
  }

  std::unique_ptr<support::device_buffer<float>> in_;
  std::unique_ptr<support::device_buffer<float>> out_;
  std::ofstream csv_;
};

/// Each policy's time over the best, case by case; 0 for a failed launch.
using ratios_by_policy = std::map<std::string, std::vector<double>>;

void run_case(benchmark::State& state, laboratory& lab, const workload& load, launchfit::dims size,
              ratios_by_policy& ratios) {
  while (state.KeepRunning()) {
    const sweep_result result = lab.measure(load, size);
    for (const policy_result& each : result.policies) {
      const double ratio = each.shape.seconds / result.best.seconds;
      state.counters[each.policy] = ratio;
      ratios[each.policy].push_back(ratio);
    }
    const timed_shape& ours = result.policies.front().shape;
    state.SetIterationTime(ours.seconds);
    state.SetLabel(
        text({launchfit::resources(load.kernel).registers, " registers; <<<", ours.grid, ", ",
              ours.block, ">>>; best <<<", result.best.grid, ", ", result.best.block, ">>>"}));
  }
}

void summarise(benchmark::State& state, std::vector<double> ratios) {
  while (state.KeepRunning()) {
  }
  const auto cases = static_cast<double>(ratios.size());
  ratios.erase(std::remove(ratios.begin(), ratios.end(), 0.0), ratios.end());
  state.counters["cases"] = cases;
  state.counters["failed"] = cases - static_cast<double>(ratios.size());
  if (ratios.empty()) return;
  state.counters["geometric_mean"] = geometric_mean(ratios);
  state.counters["worst"] = *std::max_element(ratios.begin(), ratios.end());
}

void register_group(const std::string& group, const std::vector<workload>& loads,
                    const std::shared_ptr<laboratory>& lab) {
  const auto ratios = std::make_shared<ratios_by_policy>();
  for (const workload& load : loads) {
    for (const launchfit::dims size : sizes) {
      const std::string name = text({"policy/", group, "/", load.name, "/", size.x, "x", size.y});
      add_single_run(name,
                     [=](benchmark::State& state) { run_case(state, *lab, load, size, *ratios); });
    }
  }
  for (const char* policy :
       {"launchfit", "fixed_1024", "fixed_512", "fixed_256", "occupancy_api"}) {
    const std::string name = text({"policy/", group, "/summary/", policy});
    add_single_run(name, [=](benchmark::State& state) { summarise(state, (*ratios)[policy]); });
  }
}

}  // namespace

void register_policies(const std::string& sweep_file) {
  const auto lab = std::make_shared<laboratory>(sweep_file);
  register_group("design", design_workloads(), lab);
  register_group("held_out", held_out_workloads(), lab);
}

}  // namespace bench
