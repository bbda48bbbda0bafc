#include "bench/harness/result_file.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <launchfit/versions.hpp>
#include <nlohmann/json.hpp>
#include <utility>

#include "bench/harness/emulation.hpp"
#include "bench/harness/memory_floor.hpp"
#include "bench/harness/power_mode.hpp"

namespace bench {
namespace {

namespace lf = launchfit;
using nlohmann::json;

constexpr int format_version = 1;

std::string draft_of(const std::string& path) { return path + ".partial"; }

std::runtime_error cannot_write(const std::string& path, int code) {
  return std::runtime_error("Cannot write " + path + ": " + std::strerror(code) + ".");
}

json limits_in_use() {
  const lf::device_limits& gpu = lf::device();
  return {{"sm", gpu.sm},
          {"sm_count", gpu.sm_count},
          {"registers_per_block", gpu.registers_per_block},
          {"registers_per_sm", gpu.registers_per_sm},
          {"max_threads_per_block", gpu.max_threads_per_block},
          {"max_threads_per_sm", gpu.max_threads_per_sm},
          {"max_blocks_per_sm", gpu.max_blocks_per_sm},
          {"shared_bytes_opt_in", gpu.shared_bytes_opt_in},
          {"shared_bytes_per_sm", gpu.shared_bytes_per_sm},
          {"l2_bytes", gpu.l2_bytes}};
}

json versions_in_use() {
  const lf::version_report report = lf::versions();
  json all{{"launchfit", report.launchfit},
           {"CUDA runtime", report.cuda_runtime},
           {"CUDA driver", report.cuda_driver}};
  for (const lf::loaded_library& library : report.libraries) all[library.name] = library.version;
  return all;
}

json description_of_run(const settings& given, int confined_sms) {
  cudaDeviceProp real{};
  support::check(cudaGetDeviceProperties(&real, 0));
  json emulated;
  if (is_emulated()) {
    emulated = {{"profile", lf::profile(given.emulate).name}, {"confined_sms", confined_sms}};
  }
  return {{"format", format_version},
          {"gpu", static_cast<const char*>(real.name)},
          {"integrated", real.integrated != 0},
          {"memory_bytes", real.totalGlobalMem},
          {"emulated", emulated},
          {"limits", limits_in_use()},
          {"copy_bytes_per_second", memory_floor::shared().bytes_per_second()},
          {"versions", versions_in_use()},
          {"commit", given.commit},
          {"power_mode", power_mode()},
          {"long", given.is_long},
          {"tuned", given.is_tuned}};
}

}  // namespace

result_file::result_file(const settings& given, int confined_sms)
    : path_(given.out), description_(description_of_run(given, confined_sms).dump()) {}

void check_writable(const std::string& path) {
  struct stat existing{};
  if (stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode))
    throw std::runtime_error("Cannot write " + path + ": it is not a regular file.");
  if (!std::ofstream(draft_of(path))) throw cannot_write(path, errno);
  (void)std::remove(draft_of(path).c_str());
}

void result_file::write(const std::string& reported) const {
  json results = json::parse(reported);
  json& context = results["context"];
  // Results are meant to be shared, and these say nothing about them.
  context.erase("host_name");
  context.erase("executable");
  context["launchfit"] = json::parse(description_);

  const std::string draft = draft_of(path_);
  std::ofstream file(draft);
  // A line for each case.
  file << "{\"context\": " << context << ",\n\"benchmarks\": [";
  const char* separator = "\n";
  for (const json& row : results["benchmarks"]) file << std::exchange(separator, ",\n") << row;
  file << "\n]}\n";
  file.close();
  if (file && std::rename(draft.c_str(), path_.c_str()) == 0) return;
  const int code = errno;
  (void)std::remove(draft.c_str());
  throw cannot_write(path_, code);
}

}  // namespace bench
