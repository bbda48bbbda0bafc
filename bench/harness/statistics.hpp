// Summaries of samples. Each needs at least one.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace bench {

inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

inline double geometric_mean(const std::vector<double>& samples) {
  double sum = 0;
  for (const double sample : samples) sum += std::log(sample);
  return std::exp(sum / static_cast<double>(samples.size()));
}

}  // namespace bench
