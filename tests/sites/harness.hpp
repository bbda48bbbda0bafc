#pragma once

#include "src/io/scratch_folder.hpp"
#include "tests/audit/harness.hpp"

/// A folder of sources, which is the working folder while it lives.
class project {
 public:
  project() { cli::fs::current_path(folder_.path()); }
  ~project() {
    std::error_code ignored;
    cli::fs::current_path(earlier_, ignored);
  }
  project(const project&) = delete;
  project& operator=(const project&) = delete;

  void write(const std::string& name, const std::string& text) const {
    cli::fs::create_directories((folder_.path() / name).parent_path());
    folder_.write(name.c_str(), text);
  }

  /// Judges the sources for a TX2 by a build log, which is written last, as a build's would be.
  outcome audit_by(const std::string& log, std::vector<std::string> more = {}) const {
    write("build.log", log);
    more.insert(more.begin(), {"build.log", "--source", "."});
    return audit("jetson-tx2", more);
  }

  nlohmann::json findings_by(const std::string& log, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), "--json");
    const outcome result = audit_by(log, more);
    REQUIRE(result.err.empty());
    return result.json()["devices"][0]["kernels"];
  }

  /// The binary has the kernels of launches.cu, for every GPU.
  void build() const {
    write("kernels.ptx", replaced(contents_of(BUILT_DATA "/migrate/launches.ptx"), ".target sm_75",
                                  ".target sm_53"));
  }

  /// Their source is there too, unless the test has its own kernels.cuh.
  outcome migrate(std::vector<std::string> more = {}) const {
    const std::string source = contents_of(TEST_DATA "/migrate/launches.cu");
    const std::size_t start = source.find("constexpr int count");
    if (!cli::fs::exists("kernels.cuh"))
      write("kernels.cuh", source.substr(start, source.find("namespace {") - start));
    build();
    more.insert(more.begin(), {"migrate", ".", "--binary", "kernels.ptx"});
    return launchfit_command(more);
  }

 private:
  cli::fs::path earlier_ = cli::fs::current_path();
  cli::scratch_folder folder_;
};

/// `void k()` with 40 registers, so that a TX2 takes 768 threads.
inline std::string log_of_k() { return logged("_Z1kv", 62, 40); }

inline void make_newer(const std::string& path) {
  cli::fs::last_write_time(path, cli::fs::last_write_time(path) + std::chrono::hours(1));
}
