#include "src/cli/plan_command.hpp"

#include <launchfit/model.hpp>
#include <ostream>
#include <stdexcept>

#include "src/devices/device_choice.hpp"
#include "src/devices/device_file.hpp"
#include "src/io/exit_status.hpp"
#include "src/remedy/fit_verdict.hpp"

namespace cli {
namespace {

namespace lf = launchfit;

lf::work work_from(const plan_options& options) {
  lf::work work = (options.strided ? lf::strided(options.items) : lf::cover(options.items))
                      .shared(options.shared_bytes);
  if (options.block) work = work.block(*options.block);
  return options.wide_index ? work.wide_index() : work;
}

/// The planner stops at a block that is too large. Shared memory may not fit either.
std::string every_fault(const lf::device_limits& gpu, const lf::kernel_resources& kernel,
                        std::int64_t shared_bytes, const lf::result<lf::launch_plan>& refused) {
  const auto with_one_warp =
      lf::try_plan(gpu, kernel, lf::exact(1, lf::warp_size).shared(shared_bytes));
  if (with_one_warp.ok() || with_one_warp.code() == refused.code()) return refused.message();
  const std::string& other = with_one_warp.message();
  return refused.message() + "\nBesides, " + other.substr(other.find('\n') + 1);
}

json answer_to_json(const named_device& device, const lf::result<lf::launch_plan>& plan,
                    int max_block, const std::string& faults) {
  json answer{
      {"format", "launchfit-plan"}, {"version", 1}, {"fits", plan.ok()}, {"max_block", max_block}};
  if (plan.ok()) {
    answer["grid"] = {plan->grid.x, plan->grid.y, plan->grid.z};
    answer["block"] = {plan->block.x, plan->block.y, plan->block.z};
    answer["shared_bytes"] = plan->shared_bytes;
    answer["blocks_per_sm"] = plan->blocks_per_sm;
    answer["occupancy"] = plan->occupancy();
    answer["message"] = lf::explain(*plan);
  } else {
    answer["reason"] = lf::to_string(plan.code());
    answer["message"] = faults;
  }
  answer["device"] = device_to_json(device);
  return answer;
}

}  // namespace

int run_plan(const plan_options& options, std::ostream& out) {
  const named_device device = choose_device(options.device);
  const lf::device_limits gpu = device.modelled();
  // What is over the opt-in too gets the planner's refusal.
  if (gpu.sm < 90 && options.static_shared_bytes > gpu.shared_bytes_per_block &&
      options.static_shared_bytes <= gpu.shared_bytes_opt_in) {
    throw std::runtime_error(lf::detail::text(
        {"Before sm_90, no kernel compiles with over ", gpu.shared_bytes_per_block,
         " static shared bytes. Make the rest dynamic, and give it as --shared."}));
  }
  lf::kernel_resources kernel;
  kernel.registers = options.registers;
  kernel.static_shared = options.static_shared_bytes;
  kernel.max_threads = options.launch_bounds;

  const lf::result<lf::launch_plan> plan = lf::try_plan(gpu, kernel, work_from(options));
  const int max_block = largest_block(gpu, kernel, options.shared_bytes);
  const std::string faults = plan.ok() ? "" : every_fault(gpu, kernel, options.shared_bytes, plan);

  if (options.json) {
    out << to_text(answer_to_json(device, plan, max_block, faults));
  } else if (plan.ok()) {
    out << lf::explain(*plan) << "\nThe largest block that fits is " << max_block << " threads.\n";
  } else {
    out << faults << lf::detail::provenance_note(gpu.source) << '\n';
  }
  return plan.ok() ? exit_fits : exit_does_not_fit;
}

}  // namespace cli
