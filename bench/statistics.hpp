// Summaries of samples. Each needs at least one.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace bench {

inline double median(std::vector<double> samples) {
  const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

inline double geometric_mean(const std::vector<double>& samples) {
  double sum = 0;
  for (const double sample : samples) sum += std::log(sample);
  return std::exp(sum / static_cast<double>(samples.size()));
}

}  // namespace bench
