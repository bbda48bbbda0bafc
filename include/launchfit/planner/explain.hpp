// Puts a plan into words: its occupancy, the resource that limits it, and the arithmetic.
#pragma once

#include <launchfit/model/explain.hpp>
#include <launchfit/model/occupancy.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int resource_count = 5;

/// The resident blocks that one resource allows.
struct resource_limit {
  const char* name;  ///< Null if the plan does not use it.
  int blocks;
};

/// For each `index` below `resource_count`. It adds the sum behind the figure to `arithmetic`.
LAUNCHFIT_COLD inline resource_limit limit_by(int index, const launch_plan& plan,
                                              std::string& arithmetic) {
  const device_limits& gpu = plan.gpu;
  const kernel_resources& kernel = plan.kernel;
  const int threads = static_cast<int>(plan.block.count());
  const int warps = warps_in(threads);
  const int shared = static_cast<int>(kernel.static_shared) + static_cast<int>(plan.shared_bytes);

  if (index == 0) {
    append(arithmetic, {warps * warp_size, " of an SM's ", gpu.max_threads_per_sm});
    return {"threads", blocks_by_threads(gpu, threads)};
  }
  if (index == 1 && kernel.registers > 0) {
    append(arithmetic,
           {kernel.registers, " per thread take ", registers_per_warp(kernel.registers) * warps,
            " of an SM's ", gpu.registers_per_sm});
    return {"registers", blocks_by_registers(gpu, kernel.registers, threads)};
  }
  if (index == 2 && shared > 0) {
    append(arithmetic,
           {kernel.static_shared, " static + ", plan.shared_bytes, " dynamic bytes",
            shared > gpu.shared_bytes_per_block ? " (opted in)" : "", " take ",
            shared_bytes_allocated(gpu, shared), " of an SM's ", gpu.shared_bytes_per_sm});
    return {"shared memory", blocks_by_shared(gpu, shared)};
  }
  if (index == 3 && blocks_by_barriers(gpu, kernel.barriers) < gpu.max_blocks_per_sm) {
    append(arithmetic, {kernel.barriers, " per block"});
    return {"barriers", blocks_by_barriers(gpu, kernel.barriers)};
  }
  if (index != 4) return {nullptr, 0};
  append(arithmetic, {"1 of an SM's ", gpu.max_blocks_per_sm});
  return {"block slots", gpu.max_blocks_per_sm};
}

/// "threads", or "threads and registers" for a tie.
LAUNCHFIT_COLD inline std::string limiting_resources(const launch_plan& plan) {
  std::string names;
  std::string unused;
  for (int index = 0; index < resource_count; ++index) {
    const resource_limit limit = limit_by(index, plan, unused);
    if (limit.name != nullptr && limit.blocks == plan.blocks_per_sm)
      append(names, {names.empty() ? "" : " and ", limit.name});
  }
  // The driver knows of barriers and carve-outs that the kernel's attributes do not show.
  if (names.empty()) names += "the driver's occupancy figure";
  return names;
}

inline int occupancy_percent(const launch_plan& plan) {
  return static_cast<int>(plan.occupancy() * 200 + 1) / 2;
}

/// The plan in one line.
LAUNCHFIT_COLD inline std::string summarise(const launch_plan& plan) {
  std::string line = text({plan.name, " on ", describe(plan.gpu), ": "});
  if (plan.empty()) {
    append(line, {"no items, so nothing is launched."});
    return line;
  }
  append(line, {shape_text(plan.grid, plan.block)});
  if (plan.shared_bytes != 0) append(line, {", ", plan.shared_bytes, " dynamic shared bytes"});
  if (plan.modes.has_cluster()) append(line, {", in clusters of ", plan.modes.cluster});
  append(line, {plan.modes.cooperative ? ", cooperative" : "",
                plan.modes.programmatic_dependency ? ", with a programmatic dependency" : "", "."});
  return line;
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

#ifdef LAUNCHFIT_DEFINE_API
LAUNCHFIT_BEGIN_FORM

LAUNCHFIT_API std::string explain(const launch_plan& plan) {
  using detail::counted;
  using detail::text;
  std::string lines = detail::summarise(plan);
  if (plan.empty()) return lines;

  lines += text({"\nOccupancy ", detail::occupancy_percent(plan),
                 "%: ", counted(plan.blocks_per_sm, "block"), " per SM, limited by ",
                 detail::limiting_resources(plan), "."});
  for (int index = 0; index < detail::resource_count; ++index) {
    std::string arithmetic;
    const detail::resource_limit limit = detail::limit_by(index, plan, arithmetic);
    if (limit.name == nullptr) continue;
    lines +=
        text({"\n  ", limit.name, ": ", arithmetic, ", room for ", counted(limit.blocks, "block")});
  }

  const std::int64_t wave = std::int64_t{plan.blocks_per_sm} * plan.gpu.sm_count;
  lines += text(
      {"\nA wave on ", counted(plan.gpu.sm_count, "SM"), " is ", counted(wave, "block"),
       "; the grid takes ",
       counted(detail::ceil_div(plan.grid.count(), detail::larger<std::int64_t>(wave, 1)), "wave"),
       "."});
  return lines + detail::provenance_note(plan.gpu.source);
}

LAUNCHFIT_END_FORM
#endif

LAUNCHFIT_END_NAMESPACE
