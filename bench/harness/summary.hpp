// A row that sums up one figure over the cases before it.
#pragma once

#include <algorithm>
#include <memory>

#include "bench/harness/statistics.hpp"
#include "bench/harness/suites.hpp"

namespace bench {

using figures = std::shared_ptr<std::vector<double>>;

enum class worst_is { least, most };

/// A figure of 0 stands for a launch that failed.
inline void add_summary(const std::string& name, const figures& of, worst_is worst) {
  add_single_run(name, [=](benchmark::State& state) {
    std::vector<double> good = *of;
    good.erase(std::remove(good.begin(), good.end(), 0.0), good.end());
    state.counters["cases"] = static_cast<double>(of->size());
    state.counters["failed"] = static_cast<double>(of->size() - good.size());
    if (good.empty()) return;
    std::sort(good.begin(), good.end());
    state.counters["geometric_mean"] = geometric_mean(good);
    state.counters["median"] = median(good);
    state.counters["worst"] = worst == worst_is::least ? good.front() : good.back();
  });
}

}  // namespace bench
