#include "src/cli/plan_command.hpp"

#include <launchfit/model.hpp>
#include <ostream>
#include <stdexcept>

#include "src/devices/device_choice.hpp"
#include "src/devices/device_file.hpp"
#include "src/io/exit_status.hpp"
#include "src/wording/remedies.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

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

/// Those that `run` could take for the --block, best first. Which one depends on the kernel's code.
std::vector<remedy::kind_type> possible_remedies(const lf::device_limits& gpu,
                                                 const lf::kernel_resources& kernel,
                                                 const plan_options& options) {
  if (!options.block) return {};
  const split_verdict splittable;
  twin_verdict with_ptx;
  if (kernel.static_shared > 0) with_ptx.why_not_spread = {split_obstacle::shared_memory};
  remedy_question question{
      gpu, kernel, {1, *options.block, options.shared_bytes}, &splittable, &with_ptx};
  question.launch.grid = lf::detail::ceil_div(options.items, question.launch.threads());
  question.may_shrink = true;
  std::vector<remedy::kind_type> kinds;
  for (remedy next = choose_remedy(question); next; next = choose_remedy(question)) {
    kinds.push_back(next.kind);
    question.permitted.reset(next.kind);
  }
  return kinds;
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

  const std::vector<remedy::kind_type> remedies =
      plan.ok() ? std::vector<remedy::kind_type>() : possible_remedies(gpu, kernel, options);
  const bool needs_opt_in =
      plan.ok() && options.shared_bytes > 0 &&
      options.shared_bytes + kernel.static_shared > gpu.shared_bytes_per_block;

  if (options.json) {
    json answer = answer_to_json(device, plan, max_block, faults);
    answer["remedies"] = json::array();
    if (needs_opt_in) answer["remedies"].push_back(wording::remedy_names[remedy::opt_in].key);
    for (const remedy::kind_type kind : remedies)
      answer["remedies"].push_back(wording::remedy_names[kind].key);
    out << to_text(answer);
  } else if (plan.ok()) {
    out << lf::explain(*plan) << "\nThe largest block that fits is " << max_block << " threads.\n";
    if (needs_opt_in)
      out << "Its shared memory needs the opt-in, which lf::launch and `launchfit run` give.\n";
  } else {
    out << faults << lf::detail::provenance_note(gpu.source) << '\n';
    if (!remedies.empty()) out << wording::of_possible(remedies) << '\n';
  }
  return plan.ok() ? exit_fits : exit_does_not_fit;
}

}  // namespace cli
