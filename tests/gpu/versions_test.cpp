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

}  // namespace

TEST_CASE("the report has the toolkit's versions, and loads no library") {
  const lf::version_report report = lf::versions();
  CHECK(report.cuda_headers ==
        lf::detail::text({CUDART_VERSION / 1000, ".", CUDART_VERSION % 100 / 10}));
  CHECK(report.cuda_runtime == report.cuda_headers);
  for (const lf::loaded_library& library : report.libraries)
    CHECK_THAT(mapped_files(), contains(library.path.substr(library.path.rfind('/'))));
  CHECK_THAT(mapped_files(),
             !contains("libcublas") && !contains("libcudnn") && !contains("libnccl"));
}

TEST_CASE("a library is reported with its path and version once the process has loaded it",
          "[.loaded-libraries]") {
  using entry = std::pair<const char*, const char*>;
  const entry library = GENERATE(entry{"cuBLAS", "libcublas.so"}, entry{"cuDNN", "libcudnn.so"},
                                 entry{"NCCL", "libnccl.so"});
  CHECK_THAT(lf::explain(lf::versions()), !contains(library.first));
  if (dlopen(library.second, RTLD_LAZY) == nullptr && skipped(std::string("no ") + library.second))
    return;

  const std::string report = lf::explain(lf::versions());
  INFO(report);
  CHECK(std::regex_search(
      report, std::regex(lf::detail::text(
                  {library.first, R"( [1-9]\d*\.\d+\.\d+ from /.*)", library.second}))));
}
