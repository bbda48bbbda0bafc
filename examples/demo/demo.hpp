// The parts of the demo.
#pragma once

#include <functional>
#include <launchfit/model.hpp>
#include <string>
#include <vector>

#include "examples/demo/image.hpp"

namespace demo {

/// A kernel as the planner sees it.
struct planned_kernel {
  launchfit::kernel_resources resources;
  std::function<launchfit::work(const launchfit::device_limits&)> work_on;
};

/// "Jetson Nano (sm_53)"
std::string label_of(const std::string& gpu, int sm);

/// Prints the kernel's plan on each of `live`, on the DRIVE PX2's two GPUs, and on some Jetsons.
void print_plans(const planned_kernel& kernel, std::vector<launchfit::device_limits> live = {});

// These need a GPU, and throw if a result is wrong.

/// Launches a register-heavy kernel with 1024 threads per block, and then through launchfit.
void show_failing_launch();

struct upsampled {
  image picture;
  planned_kernel kernel;
};

/// Doubles the image's width and height, and checks the result on the host.
upsampled upsample_and_check(const image& picture);

}  // namespace demo
