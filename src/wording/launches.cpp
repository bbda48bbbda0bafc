#include "src/wording/launches.hpp"

#include <launchfit/model/text.hpp>
#include <launchfit/planner/kernel_name.hpp>

#include "src/wording/causes.hpp"
#include "src/wording/remedies.hpp"

namespace cli::wording {
namespace {

using launchfit::detail::text;
using protocol::launch_report;

std::string kernel_in(const std::string& symbol, const std::string& file) {
  std::string name = launchfit::detail::demangle(symbol);
  if (name.size() > 200) name.replace(197, std::string::npos, "...");
  return name + (file.empty() ? "" : ", of " + file + ",");
}

std::string what_was_wrong(const launch_report& launch) {
  const launch_shape& asked = launch.asked;
  if (launch.fits) return text({" was launched with blocks of ", asked.block});
  if (!asked.has_legal_grid()) return text({" does not fit in a grid of ", asked.grid});
  if (asked.threads() > launch.kernel.max_threads || !asked.has_legal_block())
    return text({" does not fit in blocks of ", asked.block});
  return text({" does not fit in blocks of ", asked.block, " (", launch.kernel.registers,
               " registers on ", +launch.gpu.name, ")"});
}

std::string what_was_done(const launch_report& launch) {
  const remedy& chosen = launch.mended_by;
  switch (chosen.kind) {
    case remedy::renumber:
      return text({"runs renumbered: a twin from its PTX has the same indices, in blocks of ",
                   chosen.block, "."});
    case remedy::bound:
      return text({"runs bounded: a twin from its PTX has at most ", chosen.twin.max_registers,
                   " registers. ",
                   launch.spill_bytes > 0
                       ? text({"It spills ", launch.spill_bytes,
                               " bytes a thread, which can make it many times slower."})
                       : "It spills nothing."});
    case remedy::shrink:
      return text(
          {"is shrunk to blocks of ", chosen.block, ", as --shrink asks. That is unproved."});
    default: return text({"runs as the same threads in blocks of ", chosen.block, "."});
  }
}

std::string of_rescue(const launch_report& launch, const std::string& kernel) {
  if (launch.mended_by.kind == remedy::opt_in) {
    return text({kernel, " asks for ", launch.asked.shared_bytes,
                 " bytes of dynamic shared memory and was given ", launch.max_dynamic_shared,
                 ", so launchfit has opted in for it."});
  }
  return text(
      {kernel, what_was_wrong(launch), ", and ", what_was_done(launch),
       launch.mended_by.opts_in ? " launchfit has opted in to its shared memory too." : ""});
}

std::string of_failure(const launch_report& launch, const std::string& kernel) {
  if (launch.asked.is_empty()) {
    return text({kernel, " cannot launch an empty grid, of ", launch.asked.grid,
                 " blocks.\nSkip the launch when there is no work, as for an empty tensor."});
  }
  const fit_verdict verdict = judge_fit(launch.gpu, launch.kernel, launch.asked.as_work());
  if (verdict.fails()) return of(*verdict.why.plan, kernel.c_str());
  if (launch.asked.shared_bytes <= launch.max_dynamic_shared)
    return text({kernel, " cannot launch ", launch.asked.block, " threads per block."});
  return text({kernel, " asks for ", launch.asked.shared_bytes,
               " bytes of dynamic shared memory, and may have ", launch.max_dynamic_shared,
               ".\nRaise its cudaFuncAttributeMaxDynamicSharedMemorySize."});
}

std::vector<std::string> why_not_rescued(const protocol::kernel_report& report) {
  const remedy& chosen = report.launch.mended_by;
  if (!chosen)
    return why_no_remedy(chosen, report.proof, report.twins, name_to_shrink(report.symbol));
  return {text(
      {"It could be ", remedy_names[chosen.kind].done, ", but ",
       report.launch.was_remedy_tried ? "that launch failed too." : "--rescue never was given."})};
}

std::string of_rejection(const protocol::kernel_report& report, const std::string& kernel) {
  const protocol::rejection& driver = report.launch.by_driver;
  if (driver.argument_bytes >= 0 && driver.argument_bytes != driver.parameter_bytes) {
    return text({kernel, " was rejected (", report.error, "). Its argument buffer has ",
                 driver.argument_bytes, " bytes, ",
                 driver.parameter_bytes >= 0
                     ? text({"and its parameters take ", driver.parameter_bytes})
                     : "which may not be what its parameters take",
                 "."});
  }
  if (!driver.is_about_the_launch) {
    return text({kernel, " did not launch: ", report.error,
                 ".\nThat comes from earlier work, or from the state of its stream or context, and "
                 "not from its size."});
  }
  return text(
      {kernel, " was rejected (", report.error, "), though a grid of ", report.launch.asked.grid,
       " with blocks of ", report.launch.asked.block, " is within the GPU's limits.\n",
       report.launch.asked.stays_whole
           ? "A cooperative grid must be resident all at once, and clusters must divide the grid."
           : "Check its arguments, and whether it requires its block or a cluster."});
}

}  // namespace

std::string of(const protocol::kernel_report& report) {
  const launch_report& launch = report.launch;
  const std::string kernel = kernel_in(report.symbol, report.file);
  switch (launch.outcome) {
    case launch_report::rescued: return of_rescue(launch, kernel);
    case launch_report::rejected: return of_rejection(report, kernel);
    case launch_report::refused_opt_in:
      return text({kernel, " cannot opt in to ", launch.asked.shared_bytes,
                   " bytes of dynamic shared memory: on ", +launch.gpu.name, " it may have ",
                   launch.gpu.shared_bytes_opt_in - launch.kernel.static_shared, "."});
    case launch_report::too_large: break;
  }
  std::string lines = of_failure(launch, kernel);
  for (const std::string& sentence : why_not_rescued(report)) lines += '\n' + sentence;
  return lines;
}

}  // namespace cli::wording
