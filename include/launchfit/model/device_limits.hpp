// What a GPU has, as far as launching is concerned.
#pragma once

#include <cstdint>
#include <launchfit/model/arithmetic.hpp>
#include <launchfit/model/status.hpp>
#include <launchfit/model/text.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE

/// The threads of a warp, on every CUDA GPU.
constexpr int warp_size = 32;

/// Where a device's figures come from.
enum class limits_source {
  custom,    ///< Filled in by the caller, or read from a file.
  profile,   ///< Built in, from published figures.
  live,      ///< Reported by the driver.
  emulated,  ///< A live GPU, narrowed to a profile by LAUNCHFIT_EMULATE.
};

/// Whether a GPU has a feature. Published figures do not always say.
enum class support { unknown, no, yes };

/// A plain value: plans carry a copy, so they outlive whatever they were made from.
struct device_limits {
  char name[96] = {};
  limits_source source = limits_source::custom;
  int sm = 0;  ///< Compute capability as in sm_62: major * 10 + minor.
  int sm_count = 0;
  int registers_per_block = 65536;
  int registers_per_sm = 65536;
  int max_threads_per_block = 1024;
  int max_threads_per_sm = 2048;
  int max_blocks_per_sm = 32;
  int shared_bytes_per_block = 49152;  ///< Without the opt-in.
  int shared_bytes_opt_in = 49152;     ///< With it. Static and dynamic bytes both count.
  int shared_bytes_per_sm = 65536;
  int shared_bytes_reserved = 0;  ///< Taken from the SM for each block, on top of the kernel's.
  bool integrated = false;
  support cooperative_launch = support::unknown;
  std::int64_t l2_bytes = 0;  ///< 0 if unknown.

  /// A name too long to hold is cut.
  void set_name(const std::string& new_name) { name[new_name.copy(name, sizeof name - 1)] = '\0'; }
};

namespace detail {

// The same on every GPU since sm_30.
constexpr int max_threads_per_block = 1024;
constexpr int max_warps_per_block = max_threads_per_block / warp_size;
constexpr int max_stack_bytes = 512 * 1024;
constexpr int max_registers_per_thread = 255;
constexpr int max_block_threads_on(int axis) { return axis == 2 ? 64 : 1024; }
constexpr std::int64_t max_grid_blocks_on(int axis) { return axis == 0 ? INT32_MAX : 65535; }

inline const char* name_of(const device_limits& gpu) {
  return gpu.name[0] != '\0' ? gpu.name : "an unnamed GPU";
}

/// "DRIVE PX2 iGPU (sm_62)"
LAUNCHFIT_COLD inline std::string describe(const device_limits& gpu) {
  return text({name_of(gpu), " (sm_", gpu.sm, ")"});
}

struct field_range {
  const char* name;
  std::int64_t value;
  std::int64_t least;
  std::int64_t most;
};

inline status check_ranges(const char* owner, std::initializer_list<field_range> fields) {
  for (const field_range& field : fields) {
    if (field.value >= field.least && field.value <= field.most) continue;
    return {reason::invalid_argument,
            text({owner, ": ", field.name, " is ", field.value, ", and must be ", field.least,
                  " to ", field.most, "."})};
  }
  return {};
}

/// The limits that hold on `real` and on `profile` at once.
LAUNCHFIT_COLD inline device_limits emulate(const device_limits& profile,
                                            const device_limits& real) {
  device_limits both = profile;
  both.set_name(text({profile.name, ", emulated on ", real.name}));
  both.source = limits_source::emulated;
  for (const auto limit :
       {&device_limits::sm, &device_limits::sm_count, &device_limits::registers_per_block,
        &device_limits::registers_per_sm, &device_limits::max_threads_per_block,
        &device_limits::max_threads_per_sm, &device_limits::max_blocks_per_sm,
        &device_limits::shared_bytes_per_block, &device_limits::shared_bytes_opt_in,
        &device_limits::shared_bytes_per_sm, &device_limits::shared_bytes_reserved}) {
    both.*limit = smaller(profile.*limit, real.*limit);
  }
  if (real.cooperative_launch == support::no) both.cooperative_launch = support::no;
  return both;
}

}  // namespace detail

/// Checks hand-made limits, and names the first field that no GPU could have.
LAUNCHFIT_NODISCARD inline status validate(const device_limits& gpu) {
  constexpr int plenty = 1 << 28;  // Far above any GPU, and low enough for int arithmetic.
  return detail::check_ranges(
      detail::name_of(gpu),
      {{"sm", gpu.sm, 30, 999},
       {"sm_count", gpu.sm_count, 1, 65536},
       {"registers_per_sm", gpu.registers_per_sm, 1024, plenty},
       {"registers_per_block", gpu.registers_per_block, 1024, gpu.registers_per_sm},
       {"max_threads_per_block", gpu.max_threads_per_block, warp_size,
        detail::max_threads_per_block},
       {"max_threads_per_sm", gpu.max_threads_per_sm, gpu.max_threads_per_block, 8192},
       {"max_blocks_per_sm", gpu.max_blocks_per_sm, 1, 255},
       {"shared_bytes_per_sm", gpu.shared_bytes_per_sm, 1, plenty},
       {"shared_bytes_reserved", gpu.shared_bytes_reserved, 0, gpu.shared_bytes_per_sm},
       {"shared_bytes_opt_in", gpu.shared_bytes_opt_in, 0,
        std::int64_t{gpu.shared_bytes_per_sm} - gpu.shared_bytes_reserved},
       {"shared_bytes_per_block", gpu.shared_bytes_per_block, 0, gpu.shared_bytes_opt_in},
       {"l2_bytes", gpu.l2_bytes, 0, INT64_MAX}});
}

LAUNCHFIT_END_NAMESPACE
