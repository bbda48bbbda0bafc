#include <cmath>
#include <iomanip>
#include <iostream>

#include "examples/demo/demo.hpp"

namespace demo {
namespace {

namespace lf = launchfit;

std::string size_text(lf::dims size) {
  return std::to_string(size.x) + (size.y * size.z == 1 ? "" : " x " + std::to_string(size.y)) +
         (size.z == 1 ? "" : " x " + std::to_string(size.z));
}

void print_row(const std::string& gpu, const std::string& fixed, const std::string& largest,
               const std::string& plan) {
  std::cout << "  " << std::left << std::setw(30) << gpu << std::setw(15) << fixed << std::setw(15)
            << largest << plan << '\n';
}

}  // namespace

std::string label_of(const std::string& gpu, int sm) {
  return gpu + " (sm_" + std::to_string(sm) + ")";
}

void print_plans(const planned_kernel& kernel, std::vector<lf::device_limits> live) {
  for (const char* name : {"px2-dgpu", "px2-igpu", "jetson-nano", "jetson-tx2", "jetson-agx-xavier",
                           "jetson-agx-orin", "jetson-thor"}) {
    live.push_back(lf::profile(name));
  }

  print_row("GPU", "1024 threads", "largest block", "launchfit's plan");
  for (const lf::device_limits& gpu : live) {
    const int largest = lf::max_block(gpu, kernel.resources);
    const lf::launch_plan plan = lf::plan(gpu, kernel.resources, kernel.work_on(gpu));
    const char* const at_1024 = kernel.resources.max_threads < 1024 ? "over bounds"
                                : largest < 1024                    ? "fails"
                                                                    : "fits";
    const char* const name = gpu.source == lf::limits_source::profile ? gpu.name
                             : gpu.source == lf::limits_source::live  ? "this GPU"
                                                                      : "this GPU, emulating";
    print_row(label_of(name, gpu.sm), at_1024, std::to_string(largest),
              size_text(plan.grid) + " blocks of " + size_text(plan.block) + ", occupancy " +
                  std::to_string(std::lround(100 * plan.occupancy())) + "%");
  }
  std::cout
      << "The boards' rows are modelled from profiles, not measured; each board's own compiler\n"
         "would give its own register count.\n";
}

}  // namespace demo
