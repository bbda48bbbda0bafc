// A kernel with its work and arguments, at one size.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <launchfit/launchfit.hpp>
#include <string>
#include <vector>

namespace bench {

/// What every kernel of this suite takes. Both arrays hold `4 * n` floats.
struct problem {
  const float* in;  ///< Random, in [0, 1).
  float* out;
  int n;  ///< Items: `width * height`.
  int width;
  int height;
};

/// sizes.hpp has each family's members.
enum class size_family { images, waves, rows };

struct workload {
  std::string name;
  void (*kernel)(problem);
  std::function<launchfit::work(const problem&)> work;
  size_family sizes = size_family::images;
  /// Whether all of `out` but its first word depends on the order in which blocks run.
  bool is_unordered = false;
};

// The kernels on whose timings the policy and the learning were designed.
std::vector<workload> textbook_workloads();
std::vector<workload> vision_workloads();
std::vector<workload> row_workloads();
std::vector<workload> strided_workloads();

/// Kernels that had no say in either, and so show how they do on new ones.
std::vector<workload> held_out_workloads();

}  // namespace bench
