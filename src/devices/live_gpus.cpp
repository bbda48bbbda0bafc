#include "src/devices/live_gpus.hpp"

#ifdef LAUNCHFIT_WITH_CUDA
#include <launchfit/launchfit.hpp>
#include <launchfit/versions.hpp>

#include "support/cuda.hpp"
#endif

namespace cli {

live_gpus find_live_gpus() {
  live_gpus found;
#ifdef LAUNCHFIT_WITH_CUDA
  found.why_none = support::why_no_gpu();
  int count = 0;
  if (found.why_none.empty()) support::check(cudaGetDeviceCount(&count));
  for (int index = 0; index < count; ++index) {
    found.devices.push_back({"gpu" + std::to_string(index), launchfit::device(index), ""});
  }
#else
  found.why_none = "this command was built without the CUDA toolkit";
#endif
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
