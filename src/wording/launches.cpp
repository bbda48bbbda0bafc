#include "src/wording/launches.hpp"

#include <launchfit/model/text.hpp>
#include <launchfit/planner/kernel_name.hpp>

#include "src/wording/causes.hpp"
#include "src/wording/splitting.hpp"

namespace cli::wording {
namespace {

using launchfit::detail::text;
using protocol::launch_report;

std::string kernel_in(const std::string& symbol, const std::string& file) {
  std::string name = launchfit::detail::demangle(symbol);
  if (name.size() > 200) name.replace(197, std::string::npos, "...");
  return name + (file.empty() ? "" : ", of " + file + ",");
}

std::string of_rescue(const launch_report& report, const std::string& kernel) {
  const std::string as_asked =
      report.fits ? text({" was launched with blocks of ", report.asked.block})
                  : text({" does not fit in blocks of ", report.asked.block, " (",
                          report.kernel.registers, " registers on ", +report.gpu.name, ")"});
  return text({kernel, as_asked, ", and runs as the same threads in blocks of ",
               report.mended_by.block, "."});
}

std::string of_failure(const launch_report& report, const std::string& kernel) {
  const fit_verdict verdict = judge_fit(report.gpu, report.kernel, report.asked.as_work());
  if (verdict.fails()) return of(*verdict.why.plan, kernel.c_str());
  return text({kernel, " asks for ", report.asked.shared_bytes,
               " bytes of dynamic shared memory, and may have ", report.max_dynamic_shared,
               ".\nRaise its cudaFuncAttributeMaxDynamicSharedMemorySize."});
}

std::string why_not_split(const remedy& refused, const split_verdict& proof) {
  switch (refused.why_not) {
    case no_split::none: break;
    case no_split::tied_blocks:
      return "It cannot be split: its blocks are cooperative, or in clusters.";
    case no_split::shared_memory: return "It cannot be split: it uses shared memory.";
    case no_split::oversized_block: return "It cannot be split: no GPU takes such a block.";
    case no_split::unproved:
      return "It cannot be split: it " + of(proof.why_not.at(refused.axis)) + ".";
    case no_split::no_smaller_block:
      return "It cannot be split: no smaller block both fits and leaves each warp its threads.";
  }
  return "It could be split, but --rescue never was given.";
}

}  // namespace

std::string of(const launch_report& report, const std::string& symbol, const std::string& file,
               const split_verdict& proof) {
  const std::string kernel = kernel_in(symbol, file);
  if (report.is_rescued) return of_rescue(report, kernel);
  return of_failure(report, kernel) + '\n' + why_not_split(report.mended_by, proof);
}

}  // namespace cli::wording
