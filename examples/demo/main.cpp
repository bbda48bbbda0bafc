// A launch of 1024 threads that fails, and the same kernel through launchfit.
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

#include "examples/demo/demo.hpp"

#ifdef LAUNCHFIT_WITH_CUDA
#include <launchfit/launchfit.hpp>

#include "support/device_buffer.hpp"
#endif

namespace {

namespace lf = launchfit;

constexpr const char* usage =
    "Usage: launchfit_demo [IMAGE]\n"
    "Shows a launch failing at 1024 threads and running through launchfit, doubles IMAGE (a PNG "
    "or\n"
    "JPEG; a generated one by default) into upsampled.png, and prints plans for other GPUs.\n";

void heading(const std::string& title) { std::cout << "\n== " << title << " ==\n"; }

void run_without_gpu(const std::string& why) {
  std::cout << why << "\nNothing is launched or upsampled, but planning needs no GPU.\n";
  const auto pixels = [](const lf::device_limits&) {
    return lf::cover(1280, 960).named("upsample_bilinear<float>");
  };
  demo::planned_kernel kernel{{}, pixels};
  const lf::device_limits px2 = lf::profile("px2-igpu");
  kernel.resources.registers = 40;

  heading("A launch of 1024 threads, assuming a kernel of 40 registers");
  std::cout << lf::try_plan(px2, kernel.resources, pixels(px2).block(1024)).message() << '\n';
  heading("Its plans for 1280 x 960 pixels");
  demo::print_plans(kernel);
}

#ifdef LAUNCHFIT_WITH_CUDA
#ifdef LAUNCHFIT_WITH_IMAGE_FILES
demo::image load(const std::string& path) { return demo::read_image(path); }

void save(const demo::image& picture) {
  demo::write_png(picture, "upsampled.png");
  std::cout << "Wrote upsampled.png.\n";
}
#else
demo::image load(const std::string& path) {
  throw std::runtime_error("Cannot read " + path +
                           ": the demo was built without libpng and libjpeg.");
}

void save(const demo::image& /*picture*/) {
  std::cout << "No PNG was written: the demo was built without libpng and libjpeg.\n";
}
#endif

void run(const std::string& path) {
  const demo::image picture = path.empty() ? demo::generate_image(640, 480) : load(path);
  const std::string missing = support::why_no_gpu();
  if (!missing.empty()) {
    run_without_gpu("No GPU was found: " + missing + ".");
    return;
  }

  heading("A register-heavy kernel on " + demo::label_of(lf::device().name, lf::device().sm));
  demo::show_failing_launch();

  heading("Bilinear upsampling of " + (path.empty() ? "a generated image" : path));
  const demo::upsampled result = demo::upsample_and_check(picture);
  save(result.picture);

  heading("The upsampling kernel's plans, at the " +
          std::to_string(result.kernel.resources.registers) + " registers that it has here");
  demo::print_plans(result.kernel, {lf::device()});
}
#else
void run(const std::string& /*path*/) {
  run_without_gpu("No CUDA toolkit was found at build time.");
}
#endif

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::string argument = argc > 1 ? argv[1] : "";
    const bool help = argument == "--help" || argument == "-h";
    if (help || argc > 2) {
      (help ? std::cout : std::cerr) << usage;
      return help ? 0 : 2;
    }
    run(argument);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
