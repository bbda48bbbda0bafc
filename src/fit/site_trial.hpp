// Tries a kernel at the sizes that a site may give it.
#pragma once

#include "src/fit/kernel_judge.hpp"
#include "src/sites/launch_work.hpp"

namespace cli {

inline std::int64_t clamped_size(double number, double least) {
  return static_cast<std::int64_t>(std::min(std::max(number, least), double{INT32_MAX}));
}

/// The two ends of what a work's sizes may be in one case.
struct size_range {
  std::vector<launchfit::extents> least;
  std::vector<launchfit::extents> most;
  bool is_block_open = false;  ///< The source puts no bound on it.
  bool is_shared_open = false;
  bool is_other_open = false;
};

inline size_range size_range_of(const std::vector<sites::shape>& values,
                                const std::vector<sites::written_work::role>& roles) {
  size_range found;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const sites::shape value = values[index].x().is_none() ? sites::shape() : values[index];
    const auto& [x, y, z] = value.axes;
    const double floor = roles[index] == sites::written_work::role::shared ? 0 : 1;
    const launchfit::extents least(clamped_size(x.least, floor), clamped_size(y.least, 1),
                                   clamped_size(z.least, 1));
    launchfit::extents most(clamped_size(x.most, floor), clamped_size(y.most, 1),
                            clamped_size(z.most, 1));
    if (roles[index] == sites::written_work::role::block && !value.is_exact() &&
        x.most * y.most * z.most > launchfit::detail::max_threads_per_block) {
      found.is_block_open = true;
      most = least;
    }
    if (roles[index] == sites::written_work::role::shared && x.most > INT32_MAX) {
      found.is_shared_open = true;
      most = least;
    }
    found.is_other_open = found.is_other_open ||
                          (roles[index] == sites::written_work::role::other && !value.is_exact());
    found.least.push_back(least);
    found.most.push_back(most);
  }
  return found;
}

class site_trial {
 public:
  site_trial(const launchfit::device_limits& gpu, const inventory& code, const std::string& symbol,
             const sites::written_work& work)
      : gpu_(&gpu),
        code_(&code),
        kernel_(&code.kernels.at(symbol)),
        work_(&work),
        start_(finding_named(symbol)) {
    start_.code_symbols = {symbol};
  }

  finding at(const std::vector<launchfit::extents>& sizes) const {
    const bool has_cluster =
        std::any_of(kernel_->builds.begin(), kernel_->builds.end(),
                    [](const auto& build) { return build.resources.cluster.x != 0; });
    const launchfit::work work = work_->with(sizes, has_cluster);
    const launchfit::detail::launch_request& request = launchfit::detail::request_of(work);
    finding item = start_;
    item.launch.block = work_->is_split()
                            ? launchfit::extents(request.original)
                            : launchfit::extents(std::max<std::int64_t>(request.block.x, 1),
                                                 std::max<std::int64_t>(request.block.y, 1),
                                                 std::max<std::int64_t>(request.block.z, 1));
    item = judge_kernel(*gpu_, *code_, *kernel_, {{}, 0, work}, item);
    item.launch.shared_bytes = request.shared_bytes;
    return item;
  }

  /// A split block must be cut into whole warps, so the largest need not be the worst.
  finding at_worst(const size_range& sizes) const {
    finding worst = at(sizes.most);
    std::vector<launchfit::extents> smaller = sizes.most;
    while (work_->is_split() && !worst.fit.fails() && --smaller[0].x >= sizes.least[0].x) {
      if (const finding item = at(smaller); item.fit.fails()) worst = item;
    }
    return worst;
  }

 private:
  const launchfit::device_limits* gpu_;
  const inventory* code_;
  const kernel_code* kernel_;
  const sites::written_work* work_;
  finding start_;
};

}  // namespace cli
