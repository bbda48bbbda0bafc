// The built-in profiles. None was measured by this project: each row names its evidence, and what
// that evidence leaves out comes from NVIDIA's table of compute capabilities.
#pragma once

#include <launchfit/model/device_limits.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE

struct profile_entry {
  const char* id;  ///< The name to pass to `profile()`, such as "px2-igpu".
  device_limits limits;
  const char* evidence;  ///< Where the figures come from.
};

namespace detail {

inline profile_entry row(const char* id, const char* name, int sm, int sm_count,
                         int kibi_registers_per_block, int max_threads_per_sm,
                         int max_blocks_per_sm, int shared_kib_opt_in, int shared_kib_per_sm,
                         int l2_kib, bool integrated, support cooperative, const char* evidence) {
  device_limits gpu;
  gpu.set_name(name);
  gpu.source = limits_source::profile;
  gpu.sm = sm;
  gpu.sm_count = sm_count;
  gpu.registers_per_block = kibi_registers_per_block * 1024;
  gpu.max_threads_per_sm = max_threads_per_sm;
  gpu.max_blocks_per_sm = max_blocks_per_sm;
  gpu.shared_bytes_opt_in = shared_kib_opt_in * 1024;
  gpu.shared_bytes_per_sm = shared_kib_per_sm * 1024;
  gpu.shared_bytes_reserved = sm >= 80 ? 1024 : 0;
  gpu.integrated = integrated;
  gpu.cooperative_launch = cooperative;
  gpu.l2_bytes = std::int64_t{l2_kib} * 1024;
  return {id, gpu, evidence};
}

LAUNCHFIT_COLD inline std::vector<profile_entry> make_profiles() {
  constexpr bool integrated = true;
  constexpr bool discrete = false;
  constexpr support unknown = support::unknown;
  constexpr support no = support::no;
  constexpr support yes = support::yes;
  const char* const listing = "a published deviceQuery listing";
  const char* const orin_listing = "a published deviceQuery listing; some power modes have 4 SMs";
  // clang-format off
  return {
      //                                                         Ki  per SM:   shared KiB:
      //  id                  name                     sm  SMs regs thr. blk. blk.  SM  L2 KiB              coop.    evidence
      row("px2-igpu",         "DRIVE PX2 iGPU",        62,   2, 32, 2048, 32,  48,  64,    512, integrated, unknown, "the same GPU in a Jetson TX2; no PX2 listing was found"),
      row("px2-dgpu",         "DRIVE PX2 dGPU",        61,   9, 64, 2048, 32,  48,  96,      0, discrete,   unknown, "the compute-capability table alone; 9 SMs assumed, as a GP106 has 9 or 10"),
      row("jetson-nano",      "Jetson Nano",           53,   1, 32, 2048, 32,  48,  64,    256, integrated, no,      listing),
      row("jetson-tx1",       "Jetson TX1",            53,   2, 32, 2048, 32,  48,  64,    256, integrated, unknown, "the same Tegra X1 in a Nintendo Switch"),
      row("jetson-tx2",       "Jetson TX2",            62,   2, 32, 2048, 32,  48,  64,    512, integrated, yes,     listing),
      row("jetson-xavier-nx", "Jetson Xavier NX",      72,   6, 64, 2048, 32,  96,  96,    512, integrated, yes,     listing),
      row("jetson-agx-xavier", "Jetson AGX Xavier",     72,   8, 64, 2048, 32,  96,  96,    512, integrated, yes,     listing),
      row("jetson-orin-nano", "Jetson Orin Nano 8GB",  87,   8, 64, 1536, 16, 163, 164,   2048, integrated, yes,     orin_listing),
      row("jetson-orin-nx",   "Jetson Orin NX 16GB",   87,   8, 64, 1536, 16, 163, 164,   2048, integrated, yes,     orin_listing),
      row("jetson-agx-orin",  "Jetson AGX Orin",       87,  16, 64, 1536, 16, 163, 164,   4096, integrated, yes,     listing),
      row("jetson-thor",      "Jetson AGX Thor",      110,  20, 64, 1536, 24, 227, 228,  32768, integrated, yes,     listing),
      row("dgx-spark",        "DGX Spark GB10",       121,  48, 64, 1536, 24,  99, 100,  24576, integrated, unknown, "an abridged published deviceQuery listing"),
      row("gtx-1080",         "GTX 1080",              61,  20, 64, 2048, 32,  48,  96,   2048, discrete,   yes,     listing),
      row("v100",             "V100 SXM3 32GB",        70,  80, 64, 2048, 32,  96,  96,   6144, discrete,   yes,     listing),
      row("t4",               "T4",                    75,  40, 64, 1024, 16,  64,  64,   4096, discrete,   yes,     listing),
      row("a100",             "A100 SXM4 80GB",        80, 108, 64, 2048, 32, 163, 164,  40960, discrete,   yes,     listing),
      row("rtx-3090",         "RTX 3090",              86,  82, 64, 1536, 16,  99, 100,   6144, discrete,   yes,     listing),
      row("rtx-4090",         "RTX 4090",              89, 128, 64, 1536, 24,  99, 100,  73728, discrete,   unknown, listing),
      row("h100",             "H100 SXM",              90, 132, 64, 2048, 32, 227, 228,  51200, discrete,   yes,     listing),
      row("b200",             "B200",                 100, 148, 64, 2048, 32, 227, 228, 129536, discrete,   unknown, "XLA's device specification"),
      row("rtx-5090",         "RTX 5090",             120, 170, 64, 1536, 24,  99, 100,  98304, discrete,   yes,     listing),
  };
  // clang-format on
}

}  // namespace detail

/// Every built-in profile.
LAUNCHFIT_HIDDEN inline const std::vector<profile_entry>& profiles() {
  // Never destroyed, so that static destructors may still launch.
  static const auto* const table = new std::vector<profile_entry>(detail::make_profiles());
  return *table;
}

LAUNCHFIT_END_NAMESPACE
