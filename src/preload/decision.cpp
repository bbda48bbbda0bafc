#include "src/preload/decision.hpp"

namespace preload {

namespace lf = launchfit;

namespace {

using cli::remedy;
using protocol::launch_report;
using protocol::rescue_mode;

cli::fit_verdict as_asked(const launch_report& launch) {
  return cli::judge_fit(launch.gpu, launch.kernel, launch.asked.as_work());
}

/// By the driver's own figures and not by our model, so that no launch that would work is changed.
bool is_within_limits(const cli::launch_shape& asked, const kernel_figures& figures) {
  return asked.threads() <= figures.max_threads && asked.has_legal_block() &&
         asked.has_legal_grid() && asked.shared_bytes <= figures.max_dynamic_shared;
}

/// Puts the board's limits and figures in place of this GPU's. Returns false if it takes the
/// kernel's proof to know them.
bool hold_to_board(const lf::device_limits& board, const protocol::board_figures& figures,
                   const kernel_facts& known, launch_report& launch) {
  launch.gpu = board;
  if (figures.is_known) launch.kernel = figures.resources;
  if (figures.is_known || as_asked(launch).fits()) return true;
  if (!known.proof) return false;
  if (const int bounds = known.proof->launch_bounds)
    launch.kernel.registers = cli::registers_under_bounds(board, launch.kernel.registers, bounds);
  return true;
}

cuda_result error_of(const cli::fit_verdict& verdict) {
  if (verdict.fits()) return CUDA_SUCCESS;
  return verdict.why.plan->obstacle.kind == lf::detail::obstacle::registers
             ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
             : CUDA_ERROR_INVALID_VALUE;
}

const twin_facts* twin_for(const remedy& chosen, const kernel_facts& known) {
  for (const twin_facts& each : known.twins) {
    if (each.spec == chosen.twin) return &each;
  }
  return nullptr;
}

/// Passes over each twin that has turned out not to compile, or not to fit.
remedy remedy_for(const launch_report& launch, const kernel_facts& known,
                  const run_settings& settings) {
  cli::remedy_question question{launch.gpu, launch.kernel, launch.asked, known.proof.get(),
                                known.twin_verdict.get()};
  question.kernel.static_shared =
      std::max(launch.kernel.static_shared, known.figures.resources.static_shared);
  question.may_shrink = known.may_shrink;
  question.max_threads = known.figures.max_threads;
  question.max_dynamic_shared = known.figures.max_dynamic_shared;
  question.is_forced = launch.fits;
  if (settings.only != remedy::none || launch.fits)
    question.permitted =
        cli::only_remedy(settings.only != remedy::none ? settings.only : remedy::split);
  for (;;) {
    const remedy chosen = cli::choose_remedy(question);
    const twin_facts* const twin = chosen.has_twin() ? twin_for(chosen, known) : nullptr;
    if (twin == nullptr || twin->max_threads >= chosen.block.count()) return chosen;
    question.unusable_twins.push_back(twin->spec);
  }
}

}  // namespace

decision decide(const cli::launch_shape& asked, bool was_rejected, const kernel_facts& known,
                const run_settings& settings) {
  launch_report launch{asked, known.gpu, known.figures.resources, known.figures.max_dynamic_shared};
  if (settings.board != nullptr && !known.on_board) return {decision::ask_for_board_figures};
  const protocol::board_figures figures = known.on_board.value_or(protocol::board_figures());
  const bool is_emulated = settings.board != nullptr && !figures.is_exempt;
  if (is_emulated && !hold_to_board(*settings.board, figures, known, launch))
    return {decision::ask_for_proof};

  const bool fits_here = is_within_limits(asked, known.figures);
  const cuda_result on_board = is_emulated ? error_of(as_asked(launch)) : CUDA_SUCCESS;
  launch.fits = fits_here && on_board == CUDA_SUCCESS;
  // The driver also rejects what those figures do not show, such as an empty grid or a large stack.
  if (launch.fits && was_rejected)
    return {asked.is_empty() || as_asked(launch).fails() ? decision::fail : decision::pass, launch};
  if (launch.fits && settings.rescue != rescue_mode::always) return {};

  const remedy& chosen = launch.mended_by = remedy_for(launch, known, settings);
  if (chosen.lacks == remedy::fact::split_verdict) return {decision::ask_for_proof};
  if (chosen.lacks == remedy::fact::twin_verdict) return {decision::ask_for_twin_verdict};
  const cuda_result refusal = fits_here ? on_board : CUDA_SUCCESS;
  if (chosen && settings.rescue != rescue_mode::never) {
    const twin_facts* const twin = twin_for(chosen, known);
    if (chosen.has_twin() && twin == nullptr) return {decision::compile_twin, launch};
    if (chosen.has_twin()) launch.spill_bytes = twin->spill_bytes;
    return {decision::rescue, launch, refusal};
  }
  if (!was_rejected && refusal == CUDA_SUCCESS) return {};
  if (on_board == CUDA_SUCCESS) {
    launch.gpu = known.gpu;
    launch.kernel = known.figures.resources;
  }
  return {decision::fail, launch, refusal};
}

}  // namespace preload
