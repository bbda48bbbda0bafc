#include "src/preload/rescue.hpp"

#include "src/preload/graph_nodes.hpp"
#include "src/preload/recorder.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

using cli::split_obstacle;
using cli::split_verdict;
using protocol::bytes_of;
using protocol::rescue_mode;

split_verdict ask_for_proof(const kernel& code, const kernel_facts& known) {
  const std::string_view image = code.origin.image ? code.origin.image->bytes() : "";
  const std::string file = code.origin.image ? "" : code.file();
  if (image.empty() && file.empty()) return split_verdict::never({split_obstacle::loaded_unseen});
  if (file.find(" (deleted)") != std::string::npos)
    return split_verdict::never({split_obstacle::replaced_file});

  const protocol::loaded_code loaded{
      known.gpu.sm,
      environment_forces_ptx() || (code.origin.image && code.origin.image->prefers_ptx()),
      known.figures.virtual_sm};
  return protocol::verdict_in(
      ask({protocol::ask_verdict, code.origin.symbol, bytes_of(loaded), file, image}));
}

/// Adds to `known` whatever the decision asks for.
decision decide_fully(const launch& asked, bool was_rejected, const run_settings& settings,
                      const kernel& code, kernel_facts& known) {
  const cli::launch_shape shape{asked.grid, asked.block, asked.shared_bytes, asked.stays_whole};
  for (;;) {
    const decision made = decide(shape, was_rejected, known, settings);
    if (made.action == decision::ask_for_proof) {
      known.proof = std::make_shared<const split_verdict>(ask_for_proof(code, known));
    } else if (made.action == decision::ask_for_board_figures) {
      known.on_board = protocol::from_bytes<protocol::board_figures>(
          ask({protocol::ask_figures, code.origin.symbol, code.file()}).at(0));
    } else {
      return made;
    }
  }
}

/// Nothing if it goes into a graph, and its node cannot be marked.
std::optional<launch> with_remedy(launch changed, const cli::remedy& remedy) {
  if (changed.to == destination::graph || is_capturing(changed.stream)) {
    const std::optional<unsigned> mark =
        mark_of_split(changed.function, changed.block, remedy.block);
    if (!mark) return {};
    changed.shared_bytes = *mark;
  }
  changed.grid = remedy.grid;
  changed.block = remedy.block;
  return changed;
}

void report_once(const protocol::launch_report& report, kernel& code, const kernel_facts& known) {
  if ((report.is_rescued ? code.was_reported_rescued : code.was_reported_failed).exchange(true))
    return;
  protocol::message fields{protocol::ask_report, bytes_of(report), code.origin.symbol, code.file()};
  protocol::append(known.proof ? *known.proof : split_verdict(), fields);
  ask({fields.begin(), fields.end()});
}

reviewed_launch carry_out(const launch& asked, bool was_rejected, kernel& code,
                          kernel_facts& known) {
  protocol::shared_page& shared = *page();
  run_settings settings{shared.rescue, shared.has_board ? &shared.board : nullptr};
  decision made = decide_fully(asked, was_rejected, settings, code, known);
  if (shared.has_board && known.on_board && known.on_board->is_exempt && !was_rejected)
    ++shared.exempt;
  if (made.action == decision::rescue) {
    if (const std::optional<launch> changed = with_remedy(asked, made.report.mended_by)) {
      ++shared.split;
      report_once(made.report, code, known);
      return {*changed, true};
    }
    settings.rescue = rescue_mode::never;
    made = decide_fully(asked, was_rejected, settings, code, known);
  }
  if (made.action != decision::fail) return {asked};
  report_once(made.report, code, known);
  return {asked, false, true, made.refusal};
}

/// A copy, so that no lock is held while the driver or the helper is asked. Nothing if the driver
/// does not know the kernel. A rejected launch may have met outdated figures.
std::optional<kernel_facts> on_device(kernel& code, handle function, int device, bool reread) {
  kernel_facts here;
  {
    const std::scoped_lock<std::mutex> lock(code.mutex);
    const auto known = code.by_device.find(device);
    if (known != code.by_device.end() && !reread) return known->second;
    if (known != code.by_device.end()) here = known->second;
  }
  here.gpu = limits_of(device);
  const std::optional<kernel_figures> figures =
      figures_of(function, code.is_library_kernel, device, here.gpu);
  if (!figures) return {};
  here.figures = *figures;
  return here;
}

/// Returns the largest block that fits every GPU, since those of two kinds share a CUkernel.
int remember(kernel& code, int device, const kernel_facts& here) {
  const std::scoped_lock<std::mutex> lock(code.mutex);
  code.by_device[device] = here;
  int max_threads = here.figures.max_threads;
  for (const auto& each : code.by_device)
    max_threads = std::min(max_threads, each.second.figures.max_threads);
  return max_threads;
}

}  // namespace

reviewed_launch review(const launch& asked, bool was_rejected) noexcept try {
  protocol::shared_page* const shared = page();
  if (shared == nullptr || asked.function == nullptr) return {asked};
  if (asked.to == destination::graph) count_launch();
  const std::shared_ptr<kernel> code = find_kernel(asked.function);
  const std::optional<int> device = current_device();
  std::optional<kernel_facts> here =
      device ? on_device(*code, asked.function, *device, was_rejected) : std::nullopt;
  if (shared->records() && !was_rejected && (!here || !record(asked, *code, *here)))
    ++shared->unrecorded;
  if (!device || !here) return {asked};

  const reviewed_launch made = carry_out(asked, was_rejected, *code, *here);
  const int max_threads = remember(*code, *device, *here);
  if (!shared->records() && !shared->has_board && shared->rescue != rescue_mode::always)
    known_fits::set(asked.function, max_threads);
  return made;
} catch (const std::exception&) {
  return {asked};
}

}  // namespace preload
