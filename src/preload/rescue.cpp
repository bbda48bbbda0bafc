#include "src/preload/rescue.hpp"

#include "src/preload/graph_nodes.hpp"
#include "src/preload/questions.hpp"
#include "src/preload/review.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

using protocol::launch_report;

/// To the GPU's maximum, since a limit for each launch would race between threads.
bool opt_in(const launch& asked, const review& reviewed) {
  const kernel_facts& known = reviewed.facts();
  const auto bytes =
      static_cast<int>(known.gpu.shared_bytes_opt_in - known.figures.resources.static_shared);
  const bool is_done =
      CALL_DRIVER(cuFuncSetAttribute,
                  function_in_context(asked.function, reviewed.code().is_library_kernel),
                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes) == CUDA_SUCCESS;
  twin::note_change_of_attributes();
  return is_done;
}

bool follow(const recipe& steps, const launch& asked, submitter to_driver) {
  const std::optional<launchfit::dims> grid = cli::grid_under(steps.chosen, asked.shape());
  if (!grid) return false;
  launch mended = asked;
  mended.grid = *grid;
  mended.block = steps.chosen.block;
  const bool needs_mark = !steps.stand_in && mended.block != asked.block &&
                          (asked.to == destination::graph || is_capturing(asked.stream));
  if (needs_mark && !mark_node(asked, steps.chosen.kind, mended)) return false;
  const cuda_result result =
      steps.stand_in ? steps.stand_in->submit(asked, mended, to_driver) : to_driver(mended);
  if (result == CUDA_SUCCESS)
    page()->rescued[steps.chosen.kind].fetch_add(1, std::memory_order_relaxed);
  return result == CUDA_SUCCESS;
}

bool rescue(const launch& asked, const review& reviewed, submitter to_driver) {
  const recipe steps = reviewed.remedy();
  if ((steps.chosen.opts_in && !opt_in(asked, reviewed)) || !follow(steps, asked, to_driver))
    return false;
  // It has been launched, so from here on nothing may make it look otherwise.
  try {
    if (may_take_shortcuts() && steps.chosen.kind != cli::remedy::opt_in)
      reviewed.code().keep(steps);
    launch_report report = reviewed.decided().report;
    report.outcome = launch_report::rescued;
    report_once(report, reviewed.code(), reviewed.facts());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  return true;
}

void explain_size(const review& reviewed) {
  launch_report report = reviewed.decided().report;
  report.was_remedy_tried = reviewed.decided().action == decision::rescue;
  report_once(report, reviewed.code(), reviewed.facts());
}

bool is_about_the_launch(cuda_result error) {
  return error == CUDA_ERROR_INVALID_VALUE || error == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
         error == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ||
         error == CUDA_ERROR_INVALID_CLUSTER_SIZE;
}

void explain_rejection(const launch& asked, cuda_result error) {
  const std::shared_ptr<kernel> code = find_kernel(asked.function);
  launch_report report{asked.shape()};
  report.outcome = launch_report::rejected;
  report.by_driver.is_about_the_launch = is_about_the_launch(error);
  const std::optional<argument_buffer> buffer = buffer_in(asked.extra);
  if (buffer && is_about_the_launch(error)) {
    report.by_driver.argument_bytes = static_cast<std::int64_t>(buffer->size);
    report.by_driver.parameter_bytes =
        parameter_bytes_of(function_in_context(asked.function, code->is_library_kernel));
  }
  report_once(report, *code, {}, error);
}

/// Nothing if the driver is to get it as it is.
std::optional<cuda_result> intervene(const launch& asked, submitter to_driver) try {
  if (asked.to == destination::stream && may_take_shortcuts()) {
    const std::optional<recipe> kept =
        find_kernel(asked.function)->recipe_for(asked, current_context());
    if (kept && follow(*kept, asked, to_driver)) return CUDA_SUCCESS;
  }
  const review reviewed(asked, false);
  const decision& decided = reviewed.decided();
  if (decided.action == decision::rescue && rescue(asked, reviewed, to_driver)) return CUDA_SUCCESS;
  if (decided.refusal == CUDA_SUCCESS) return {};
  ++page()->failed;
  explain_size(reviewed);
  return decided.refusal;
} catch (const std::exception&) {
  return {};
}

}  // namespace

cuda_result submit_with_care(const launch& asked, submitter to_driver) noexcept {
  if (page() == nullptr || asked.function == nullptr) return to_driver(asked);
  if (const std::optional<cuda_result> result = intervene(asked, to_driver)) return *result;
  const cuda_result result = to_driver(asked);
  return result == CUDA_SUCCESS ? result : after_rejection(asked, result, to_driver);
}

cuda_result after_rejection(const launch& asked, cuda_result error, submitter to_driver) noexcept
    try {
  if (page() == nullptr || asked.function == nullptr) return error;
  if (is_about_the_launch(error)) {
    const review reviewed(asked, true);
    const decision::action_type action = reviewed.decided().action;
    if (action == decision::rescue && rescue(asked, reviewed, to_driver)) return CUDA_SUCCESS;
    if (action != decision::pass) {
      ++page()->failed;
      explain_size(reviewed);
      return error;
    }
  }
  // Programs, and lf::launch too, add nodes only to learn whether the driver takes them.
  if (asked.to == destination::graph) return error;
  ++page()->failed;
  explain_rejection(asked, error);
  return error;
} catch (const std::exception&) {
  return error;
}

}  // namespace preload
