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

#include "bench/harness/progress.hpp"
#include "bench/harness/summary.hpp"
#include "bench/suites/policies/sizes.hpp"
#include "bench/suites/policies/sweep.hpp"
#include "support/device_buffer.hpp"

namespace bench {
namespace {

using launchfit::detail::text;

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

using figures_by_name = std::map<std::string, figures>;

void run_case(benchmark::State& state, laboratory& lab, const workload& load, launchfit::dims size,
              const figures_by_name& summed) {
  const sweep_result result = lab.measure(load, size);
  const auto report = [&](const std::string& name, double figure) {
    state.counters[name] = figure;
    if (summed.count(name) != 0) summed.at(name)->push_back(figure);
  };
  const auto seconds_of = [&](const char* policy) { return result.policies.at(policy).seconds; };
  for (const auto& policy : result.policies) {
    const timed_shape& shape = policy.second;
    report(policy.first, shape.seconds / result.best.seconds);
    report(text({curve_prefix, policy.first, "_", shape.block.count()}), 1e6 * shape.seconds);
  }
  report("learning_cost", result.learning_cost);
  if (result.is_strided) state.counters["strided"] = 1;
  if (result.policies.count("original") != 0 && seconds_of("original") > 0)
    report("split_over_original", seconds_of("launchfit") / seconds_of("original"));
  if (result.policies.count("unhinted") != 0 && size.x >= 1000) {
    const double fixed = seconds_of("fixed_512") > 0
                             ? std::min(seconds_of("fixed_512"), seconds_of("fixed_256"))
                             : seconds_of("fixed_256");
    report("unhinted_over_fixed", seconds_of("unhinted") / fixed);
  }
  for (const timed_shape& shape : result.shapes) {
    double& least = state.counters[text({curve_prefix, shape.block.count()})].value;
    if (least == 0 || 1e6 * shape.seconds < least) least = 1e6 * shape.seconds;
  }
  const timed_shape& ours = result.policies.at("launchfit");
  state.SetIterationTime(ours.seconds);
  state.SetLabel(
      text({launchfit::resources(load.kernel).registers, " registers; <<<", ours.grid, ", ",
            ours.block, ">>>; best <<<", result.best.grid, ", ", result.best.block, ">>>"}));
}

void register_group(const std::string& group, const std::vector<workload>& loads, bool is_long,
                    const std::shared_ptr<laboratory>& lab) {
  std::vector<std::string> names = policy_names();
  names.insert(names.end(), {"learning_cost", "split_over_original", "unhinted_over_fixed"});
  figures_by_name summed;
  for (const std::string& name : names) summed[name] = std::make_shared<std::vector<double>>();
  for (const workload& load : loads) {
    for (const launchfit::dims size : sizes_of(load.sizes, is_long)) {
      const std::string name = text({"policy/", group, "/", load.name, "/", size.x, "x", size.y});
      add_single_run(name,
                     [=](benchmark::State& state) { run_case(state, *lab, load, size, summed); });
    }
  }
  for (const std::string& name : names)
    add_summary(text({"policy/", group, "/summary/", name}), summed[name], worst_is::most);
}

}  // namespace

void register_policies(const settings& given) {
  const auto lab = std::make_shared<laboratory>(given.sweep_file);
  std::vector<workload> design = textbook_workloads();
  for (const std::vector<workload>& more :
       {vision_workloads(), row_workloads(), strided_workloads()})
    design.insert(design.end(), more.begin(), more.end());
  register_group("design", design, given.is_long, lab);
  register_group("held_out", held_out_workloads(), given.is_long, lab);
}

}  // namespace bench
