// Puts a plan into words: its occupancy, the resource that limits it, and the arithmetic.
#pragma once

#include <launchfit/model/launch_plan.hpp>
#include <launchfit/model/occupancy.hpp>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The resident blocks that one resource allows.
struct resource_limit {
  const char* name;
  int blocks;
  std::string arithmetic;
};

inline std::vector<resource_limit> resource_limits(const launch_plan& plan) {
  const device_limits& gpu = plan.gpu;
  const kernel_resources& kernel = plan.kernel;
  const int threads = static_cast<int>(plan.block.count());
  const int warps = warps_in(threads);
  const int shared = static_cast<int>(kernel.static_shared) + static_cast<int>(plan.shared_bytes);

  std::vector<resource_limit> limits;
  limits.push_back({"threads", blocks_by_threads(gpu, threads),
                    text({warps * warp_size, " of an SM's ", gpu.max_threads_per_sm})});
  if (kernel.registers > 0) {
    limits.push_back(
        {"registers", blocks_by_registers(gpu, kernel.registers, threads),
         text({kernel.registers, " per thread take ", registers_per_warp(kernel.registers) * warps,
               " of an SM's ", gpu.registers_per_sm})});
  }
  if (shared > 0) {
    limits.push_back(
        {"shared memory", blocks_by_shared(gpu, shared),
         text({kernel.static_shared, " static + ", plan.shared_bytes, " dynamic bytes",
               shared > gpu.shared_bytes_per_block ? " (opted in)" : "", " take ",
               shared_bytes_allocated(gpu, shared), " of an SM's ", gpu.shared_bytes_per_sm})});
  }
  if (blocks_by_barriers(gpu, kernel.barriers) < gpu.max_blocks_per_sm) {
    limits.push_back({"barriers", blocks_by_barriers(gpu, kernel.barriers),
                      text({kernel.barriers, " per block"})});
  }
  limits.push_back(
      {"block slots", gpu.max_blocks_per_sm, text({"1 of an SM's ", gpu.max_blocks_per_sm})});
  return limits;
}

/// "threads", or "threads and registers" for a tie.
inline std::string limiting_resources(const launch_plan& plan) {
  std::string names;
  for (const resource_limit& limit : resource_limits(plan)) {
    if (limit.blocks == plan.blocks_per_sm)
      names += text({names.empty() ? "" : " and ", limit.name});
  }
  // The driver knows of barriers and carve-outs that the kernel's attributes do not show.
  return names.empty() ? "the driver's occupancy figure" : names;
}

inline int occupancy_percent(const launch_plan& plan) {
  return static_cast<int>(plan.occupancy() * 200 + 1) / 2;
}

/// The plan in one line.
inline std::string summarise(const launch_plan& plan) {
  const std::string subject = text({plan.name, " on ", describe(plan.gpu), ": "});
  if (plan.empty()) return subject + "no items, so nothing is launched.";
  return text(
      {subject, shape_text(plan.grid, plan.block),
       plan.shared_bytes == 0 ? "" : text({", ", plan.shared_bytes, " dynamic shared bytes"}),
       plan.modes.has_cluster() ? text({", in clusters of ", plan.modes.cluster}) : "",
       plan.modes.cooperative ? ", cooperative" : "",
       plan.modes.programmatic_dependency ? ", with a programmatic dependency" : "", "."});
}

inline const char* provenance_note(limits_source source) {
  switch (source) {
    case limits_source::profile: return "\nModelled from a profile, not measured.";
    case limits_source::custom: return "\nModelled from the given limits, not measured.";
    case limits_source::emulated:
      return "\nEmulated: the limits are a profile's, the register count is the real GPU's code's.";
    case limits_source::live: break;
  }
  return "";
}

}  // namespace detail

/// Several lines on a plan that `plan` returned, for people to read. The wording may change.
inline std::string explain(const launch_plan& plan) {
  using detail::counted;
  using detail::text;
  std::string lines = detail::summarise(plan);
  if (plan.empty()) return lines;

  lines += text({"\nOccupancy ", detail::occupancy_percent(plan),
                 "%: ", counted(plan.blocks_per_sm, "block"), " per SM, limited by ",
                 detail::limiting_resources(plan), "."});
  for (const detail::resource_limit& limit : detail::resource_limits(plan)) {
    lines += text({"\n  ", limit.name, ": ", limit.arithmetic, ", room for ",
                   counted(limit.blocks, "block")});
  }

  const std::int64_t wave = std::int64_t{plan.blocks_per_sm} * plan.gpu.sm_count;
  lines += text(
      {"\nA wave on ", counted(plan.gpu.sm_count, "SM"), " is ", counted(wave, "block"),
       "; the grid takes ",
       counted(detail::ceil_div(plan.grid.count(), detail::larger<std::int64_t>(wave, 1)), "wave"),
       "."});
  return lines + detail::provenance_note(plan.gpu.source);
}

LAUNCHFIT_END_NAMESPACE
