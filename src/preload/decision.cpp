#include "src/preload/decision.hpp"

#include <launchfit/planner/kernel_name.hpp>

#include "src/preload/graph_nodes.hpp"
#include "src/preload/recorder.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

namespace lf = launchfit;
using cli::split_verdict;
using lf::detail::text;
using run_protocol::bytes_of;
using run_protocol::from_bytes;
using run_protocol::rescue_mode;

split_verdict ask_for_verdict(const kernel& code, const kernel_on_device& here) {
  const std::string_view image = code.origin.image ? code.origin.image->bytes() : "";
  const std::string file = code.origin.image ? "" : code.file();
  if (image.empty() && file.empty())
    return split_verdict::unexamined("its code was loaded out of launchfit's sight");
  if (file.find(" (deleted)") != std::string::npos)
    return split_verdict::unexamined("its file has been replaced since it was loaded");

  const cli::loader gpu{
      here.gpu.sm,
      environment_forces_ptx() || (code.origin.image && code.origin.image->prefers_ptx()),
      here.figures.virtual_sm};
  return run_protocol::verdict_in(
      ask({run_protocol::ask_verdict, code.origin.symbol, bytes_of(gpu), file, image}));
}

/// Judges one launch, and adds what it learns to `here`.
class judge {
 public:
  judge(const launch& asked, kernel& code, kernel_on_device& here)
      : asked_(asked),
        code_(code),
        here_(here),
        shared_(*page()),
        gpu_(&here.gpu),
        resources_(here.figures.resources),
        threads_(lf::detail::saturating_multiply(
            std::int64_t{asked.block.x} * std::min(asked.block.y, 2048U), asked.block.z)) {}

  decision decide(bool was_rejected) {
    decision result = as_it_is(asked_);
    const bool fits_here = threads_ <= here_.figures.max_threads && !was_rejected;
    const bool fits_board = !shared_.has_board || hold_to_board(was_rejected);
    const bool fits = fits_here && fits_board;
    if (fits && shared_.rescue != rescue_mode::always) return result;

    if (shared_.rescue != rescue_mode::never && split(fits, result)) return result;
    if (fits) return result;
    result.is_explained = explain(fits_board);
    if (fits_here)
      result.refusal =
          plan_as_asked().code() == lf::reason::registers ? out_of_resources : invalid_value;
    return result;
  }

 private:
  const split_verdict& verdict() {
    if (!here_.verdict)
      here_.verdict = std::make_shared<const split_verdict>(ask_for_verdict(code_, here_));
    return *here_.verdict;
  }

  lf::result<lf::launch_plan> plan_as_asked(const char* name = "The kernel") const {
    return lf::try_plan(
        *gpu_, resources_,
        lf::exact(asked_.grid, asked_.block).shared(asked_.shared_bytes).named(name));
  }

  /// From here on the board's limits count. Returns whether the launch fits them.
  bool hold_to_board(bool was_counted) {
    if (!here_.on_board) {
      const run_protocol::message reply =
          ask({run_protocol::ask_figures, code_.origin.symbol, code_.file()});
      here_.on_board = from_bytes<run_protocol::board_figures>(reply.at(0));
    }
    if (here_.on_board->is_exempt) {
      shared_.exempt += was_counted ? 0 : 1;
      return true;
    }
    gpu_ = &shared_.board;
    if (here_.on_board->is_known) resources_ = here_.on_board->resources;
    if (plan_as_asked().ok()) return true;
    if (here_.on_board->is_known) return false;
    // The board's compiler would keep to the launch bounds.
    if (const int bounds = verdict().launch_bounds)
      resources_.registers =
          std::min(resources_.registers, lf::detail::most_registers_for(*gpu_, bounds));
    return plan_as_asked().ok();
  }

  const char* why_not_by_launch() const {
    if (asked_.stays_whole) return "its blocks are cooperative, or in clusters";
    if (asked_.shared_bytes > 0 || here_.figures.resources.static_shared > 0)
      return "it uses shared memory";
    return threads_ > lf::detail::most_threads_per_block ? "no GPU takes such a block" : nullptr;
  }

  std::optional<lf::launch_plan> plan_split(std::int64_t most_threads) {
    if (why_not_by_launch() != nullptr || threads_ <= lf::warp_size) return {};
    const lf::work same_threads = lf::split(asked_.grid, asked_.block, verdict().axes());
    const auto plan = lf::try_plan(*gpu_, resources_,
                                   same_threads.max_block(std::min(most_threads, threads_ - 1)));
    if (!plan.ok() || plan->empty()) return {};
    return *plan;
  }

  bool split(bool fits, decision& result) {
    // The driver may reject a launch for reasons that have nothing to do with its block.
    if (!fits && threads_ <= here_.figures.max_threads && plan_as_asked().ok()) return false;
    const std::optional<lf::launch_plan> plan = plan_split(here_.figures.max_threads);
    if (!plan) return false;
    if (asked_.to == destination::graph || is_capturing(asked_.stream)) {
      const std::optional<unsigned> mark =
          mark_of_split(asked_.function, asked_.block, plan->block);
      if (!mark) return false;
      result.shared_bytes = *mark;
    }
    result.grid = plan->grid;
    result.block = plan->block;
    ++shared_.split;
    if (!code_.was_reported_split.exchange(true)) {
      report(
          "split",
          text({name(), fits ? " was launched with blocks of " : " does not fit in blocks of ",
                asked_.block,
                fits ? "" : text({" (", resources_.registers, " registers on ", gpu_->name, ")"}),
                ", and runs as the same threads in blocks of ", plan->block, "."}));
    }
    return true;
  }

  std::string why_not_split() {
    if (const char* const why = why_not_by_launch())
      return text({"It cannot be split: ", why, "."});
    if (plan_split(here_.figures.max_threads))
      return "It could be split, but --rescue never was given.";
    const unsigned sizes[] = {asked_.block.x, asked_.block.y, asked_.block.z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string& why = verdict().why_not[axis];
      if (sizes[axis] > 1 && !why.empty()) return "It cannot be split: it " + why + ".";
    }
    return "It cannot be split: no smaller block both fits and leaves each warp its threads.";
  }

  /// Returns false if the launch's size is not what is wrong with it.
  bool explain(bool fits_board) {
    if (fits_board) {
      gpu_ = &here_.gpu;
      resources_ = here_.figures.resources;
    }
    const bool lacks_opt_in =
        asked_.shared_bytes > static_cast<unsigned>(here_.figures.max_dynamic_shared);
    if (plan_as_asked().ok() && !lacks_opt_in) return false;
    if (code_.was_reported_failed.exchange(true)) return true;

    const std::string label = name();
    std::string why = plan_as_asked(label.c_str()).message();
    if (why.empty()) {
      why =
          text({label, " asks for ", asked_.shared_bytes,
                " bytes of dynamic shared memory, and may have ", here_.figures.max_dynamic_shared,
                ".\nRaise its cudaFuncAttributeMaxDynamicSharedMemorySize."});
    }
    report("failed", why + '\n' + why_not_split());
    return true;
  }

  std::string name() const {
    std::string kernel_name = lf::detail::demangle(code_.origin.symbol);
    if (kernel_name.size() > 200) kernel_name.replace(197, std::string::npos, "...");
    const std::string file = code_.file();
    return kernel_name + (file.empty() ? "" : ", of " + file + ",");
  }

  void report(const char* kind, const std::string& words) const {
    ask({run_protocol::ask_report, kind + code_.origin.symbol + code_.file(), words});
  }

  const launch& asked_;
  kernel& code_;
  kernel_on_device& here_;
  run_protocol::shared_page& shared_;
  const lf::device_limits* gpu_;
  lf::kernel_resources resources_;
  std::int64_t threads_;
};

/// A copy, so that no lock is held while the driver or the helper is asked. Nothing if the driver
/// does not know the kernel. A rejected launch may have met outdated figures.
std::optional<kernel_on_device> on_device(kernel& code, handle function, int device, bool reread) {
  kernel_on_device here;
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
int remember(kernel& code, int device, const kernel_on_device& here) {
  const std::scoped_lock<std::mutex> lock(code.mutex);
  code.by_device[device] = here;
  int max_threads = here.figures.max_threads;
  for (const auto& each : code.by_device)
    max_threads = std::min(max_threads, each.second.figures.max_threads);
  return max_threads;
}

}  // namespace

decision decide(const launch& asked, bool was_rejected) noexcept try {
  run_protocol::shared_page* const shared = page();
  if (shared == nullptr || asked.function == nullptr) return as_it_is(asked);
  if (asked.to == destination::graph) count_launch();
  const std::shared_ptr<kernel> code = find_kernel(asked.function);
  const std::optional<int> device = current_device();
  std::optional<kernel_on_device> here =
      device ? on_device(*code, asked.function, *device, was_rejected) : std::nullopt;
  if (shared->records() && !was_rejected && (!here || !record(asked, *code, *here)))
    ++shared->unrecorded;
  if (!device || !here) return as_it_is(asked);

  const decision made = judge(asked, *code, *here).decide(was_rejected);
  const int max_threads = remember(*code, *device, *here);
  if (!shared->records() && !shared->has_board && shared->rescue != rescue_mode::always)
    known_fits::set(asked.function, max_threads);
  return made;
} catch (const std::exception&) {
  return as_it_is(asked);
}

}  // namespace preload
