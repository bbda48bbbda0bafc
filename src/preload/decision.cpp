#include "src/preload/decision.hpp"

namespace preload {
namespace {

namespace lf = launchfit;
using protocol::launch_report;
using protocol::rescue_mode;

cli::fit_verdict as_asked(const launch_report& launch) {
  return cli::judge_fit(launch.gpu, launch.kernel, launch.asked.as_work());
}

/// Puts the board's limits and figures in place of this GPU's. Returns false if it takes the
/// kernel's proof to know them.
bool hold_to_board(const lf::device_limits& board, const kernel_facts& known,
                   launch_report& launch) {
  launch.gpu = board;
  if (known.on_board->is_known) launch.kernel = known.on_board->resources;
  if (known.on_board->is_known || as_asked(launch).fits()) return true;
  if (!known.proof) return false;
  if (const int bounds = known.proof->launch_bounds)
    launch.kernel.registers = cli::registers_under_bounds(board, launch.kernel.registers, bounds);
  return true;
}

/// Nothing if it takes the kernel's proof to tell.
std::optional<cli::remedy> remedy_for(const launch_report& launch, const kernel_facts& known) {
  const std::int64_t threads = launch.asked.threads();
  cli::remedy none;
  none.why_not = cli::split_ruled_out(known.figures.resources, launch.asked);
  if (none.why_not == cli::no_split::none && threads > lf::detail::max_threads_per_block)
    none.why_not = cli::no_split::oversized_block;
  if (none.why_not == cli::no_split::none && threads <= lf::warp_size)
    none.why_not = cli::no_split::no_smaller_block;
  if (none.why_not != cli::no_split::none) return none;
  if (!known.proof) return {};
  return cli::choose_remedy(launch.gpu, launch.kernel, launch.asked, *known.proof,
                            std::min<std::int64_t>(known.figures.max_threads, threads - 1));
}

}  // namespace

decision decide(const cli::launch_shape& asked, bool was_rejected, const kernel_facts& known,
                const run_settings& settings) {
  const launch_report here{asked, known.gpu, known.figures.resources,
                           known.figures.max_dynamic_shared};
  launch_report launch = here;
  if (settings.board != nullptr && !known.on_board) return {decision::ask_for_board_figures};
  const bool is_emulated = settings.board != nullptr && !known.on_board->is_exempt;
  if (is_emulated && !hold_to_board(*settings.board, known, launch))
    return {decision::ask_for_proof};

  const bool is_block_legal = asked.threads() <= known.figures.max_threads;
  const bool fits_here = is_block_legal && !was_rejected;
  const bool fits_board = !is_emulated || as_asked(launch).fits();
  launch.fits = fits_here && fits_board;
  if (launch.fits && settings.rescue != rescue_mode::always) return {};

  // The driver may reject a launch for reasons that have nothing to do with its block.
  const bool may_be_mended = launch.fits || !is_block_legal || as_asked(launch).fails();
  const bool lacks_opt_in = asked.shared_bytes > known.figures.max_dynamic_shared;
  if (!may_be_mended && !lacks_opt_in && as_asked(here).fits()) return {};
  const std::optional<cli::remedy> remedy = remedy_for(launch, known);
  if (!remedy) return {decision::ask_for_proof};
  launch.is_rescued = *remedy && may_be_mended && settings.rescue != rescue_mode::never;
  launch.mended_by = *remedy;
  if (launch.is_rescued) return {decision::rescue, launch};
  if (launch.fits) return {};

  if (fits_board) launch = here;
  launch.mended_by = *remedy;
  const cli::fit_verdict verdict = as_asked(launch);
  if (verdict.fits() && !lacks_opt_in) return {};
  if (!fits_here) return {decision::fail, launch};
  const bool lacks_registers = verdict.why.plan->obstacle.kind == lf::detail::obstacle::registers;
  return {decision::fail, launch,
          lacks_registers ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES : CUDA_ERROR_INVALID_VALUE};
}

}  // namespace preload
