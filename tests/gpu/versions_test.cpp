// None of this needs a GPU.
#include <dlfcn.h>

#include <fstream>
#include <launchfit/versions.hpp>
#include <regex>

#include "tests/support/checks.hpp"

namespace {

std::string mapped_files() {
  std::ifstream maps("/proc/self/maps");
  return {std::istreambuf_iterator<char>(maps), {}};
}

void check_reported_once_loaded(const char* name, const char* file) {
  CHECK_THAT(lf::explain(lf::versions()), !contains(name));
  if (dlopen(file, RTLD_LAZY) == nullptr && skipped(std::string("no ") + file)) return;
  const bool is_stub = mapped_files().find(std::string("/stubs/") + file) != std::string::npos;
  if (is_stub && skipped(std::string(file) + " is only the toolkit's stub")) return;

  const std::string report = lf::explain(lf::versions());
  INFO(report);
  CHECK(std::regex_search(
      report, std::regex(lf::detail::text({name, R"( [1-9]\d*\.\d+\.\d+ from /.*)", file}))));
}

}  // namespace

TEST_CASE("the report has the toolkit's versions, and loads no library") {
  const lf::version_report report = lf::versions();
  CHECK(report.cuda_headers ==
        lf::detail::text({CUDART_VERSION / 1000, ".", CUDART_VERSION % 100 / 10}));
  // An old runtime tells its version only if there is a driver.
  if (CUDART_VERSION >= 12000 || !report.cuda_driver.empty())
    CHECK(report.cuda_runtime == report.cuda_headers);
  for (const lf::loaded_library& library : report.libraries)
    CHECK_THAT(mapped_files(), contains(library.path.substr(library.path.rfind('/'))));
  CHECK_THAT(mapped_files(),
             !contains("libcublas") && !contains("libcudnn") && !contains("libnccl"));
}

TEST_CASE("cuBLAS is reported once it is loaded", "[.loaded-cuBLAS]") {
  check_reported_once_loaded("cuBLAS", "libcublas.so");
}

TEST_CASE("cuDNN is reported once it is loaded", "[.loaded-cuDNN]") {
  check_reported_once_loaded("cuDNN", "libcudnn.so");
}

TEST_CASE("NCCL is reported once it is loaded", "[.loaded-NCCL]") {
  check_reported_once_loaded("NCCL", "libnccl.so");
}
