#include "src/devices/live_gpus.hpp"

#include <dlfcn.h>

#include <launchfit/model.hpp>

#include "src/driver/device_attributes.hpp"
#include "src/io/strings.hpp"

#ifdef LAUNCHFIT_WITH_CUDA
#include <launchfit/versions.hpp>
#endif

namespace cli {
namespace {

template <class... Arguments>
bool driver_does(void* driver, const char* function, Arguments... arguments) {
  void* const found = dlsym(driver, function);
  return found != nullptr && reinterpret_cast<int (*)(Arguments...)>(found)(arguments...) == 0;
}

}  // namespace

live_gpus find_live_gpus() {
  void* const driver = dlopen(cuda_driver::driver_name, RTLD_LAZY);
  if (driver == nullptr) return {{}, "the NVIDIA driver is missing"};
  int count = 0;
  if (!driver_does(driver, "cuInit", 0U) || !driver_does(driver, "cuDeviceGetCount", &count) ||
      count == 0)
    return {{}, "the NVIDIA driver sees none"};

  live_gpus found;
  const std::string emulated = environment_variable("LAUNCHFIT_EMULATE");
  for (int index = 0; index < count; ++index) {
    launchfit::device_limits gpu = cuda_driver::limits_by([&](int attribute) {
      int value = 0;
      return driver_does(driver, "cuDeviceGetAttribute", &value, attribute, index) ? value : 0;
    });
    driver_does(driver, "cuDeviceGetName", +gpu.name, static_cast<int>(sizeof gpu.name - 1), index);
    if (!emulated.empty()) gpu = launchfit::detail::emulate(launchfit::profile(emulated), gpu);
    found.devices.push_back({"gpu" + std::to_string(index), gpu, ""});
  }
  return found;
}

software find_software() {
#ifdef LAUNCHFIT_WITH_CUDA
  const launchfit::version_report report = launchfit::versions();
  const auto known = [](const std::string& version) {
    return version.empty() ? json() : json(version);
  };
  json libraries = json::array();
  for (const launchfit::loaded_library& library : report.libraries) {
    libraries.push_back(
        {{"name", library.name}, {"version", known(library.version)}, {"path", library.path}});
  }
  return {{{"launchfit", report.launchfit},
           {"cuda_headers", known(report.cuda_headers)},
           {"cuda_runtime", known(report.cuda_runtime)},
           {"cuda_driver", known(report.cuda_driver)},
           {"libraries", libraries}},
          launchfit::explain(report) + "\n\n"};
#else
  return {};
#endif
}

}  // namespace cli
