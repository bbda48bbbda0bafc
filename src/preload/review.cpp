#include "src/preload/review.hpp"

#include "src/preload/questions.hpp"
#include "src/preload/recorder.hpp"
#include "src/preload/session.hpp"

namespace preload {

bool may_take_shortcuts() {
  const protocol::shared_page& shared = *page();
  return !shared.records() && !shared.has_board && shared.rescue != protocol::rescue_mode::always;
}

review::review(const launch& asked, bool was_rejected)
    : asked_(asked),
      code_(find_kernel(asked.function)),
      context_(current_context()),
      device_(current_device().value_or(-1)) {
  protocol::shared_page& shared = *page();
  const bool is_known = device_ >= 0 && read_facts(was_rejected);
  if (shared.records() && !was_rejected && (!is_known || !record(asked, *code_, known_)))
    ++shared.unrecorded;
  if (!is_known) return;

  const run_settings settings{shared.rescue, shared.has_board ? &shared.board : nullptr,
                              shared.only_remedy};
  cli::launch_shape shape = asked.shape();
  shape.stays_whole = shape.stays_whole || known_.figures.has_clusters;
  for (;;) {
    decided_ = decide(shape, was_rejected, known_, settings);
    if (decided_.action <= decision::fail) break;
    learn(decided_);
  }
  if (known_.on_board && known_.on_board->is_exempt && !was_rejected) ++shared.exempt;
  keep_facts();
}

/// The figures may be outdated if the launch was rejected, or seems to lack the opt-in.
/// Returns whether the driver knows the kernel.
bool review::read_facts(bool reread) {
  bool was_seen = false;
  {
    const std::scoped_lock<std::mutex> lock(code_->mutex);
    const auto known = code_->by_device.find(device_);
    was_seen = known != code_->by_device.end();
    if (was_seen) known_ = known->second;
    std::copy_if(code_->twins.begin(), code_->twins.end(), std::back_inserter(twins_),
                 [&](const std::shared_ptr<twin>& each) { return each->context() == context_; });
  }
  if (!was_seen) {
    known_ = kernel_facts{limits_of(device_)};
    known_.may_shrink = page()->has_names_to_shrink && ask_whether_to_shrink(*code_);
  }
  if (reread || known_.figures.max_threads == 0 || asked_.shared_bytes != 0) {
    const std::optional<kernel_figures> figures =
        figures_of(asked_.function, code_->is_library_kernel, device_, known_.gpu);
    if (!figures) return false;
    known_.figures = *figures;
  }
  if (code_->is_in_other_context(asked_.context, context_)) twins_.clear();
  known_.twins.clear();
  for (const std::shared_ptr<twin>& each : twins_) known_.twins.push_back(each->facts());
  return true;
}

void review::learn(const decision& wanting) {
  if (wanting.action == decision::ask_for_board_figures) {
    known_.on_board = ask_for_board_figures(*code_);
  } else if (wanting.action == decision::ask_for_proof) {
    known_.proof = std::make_shared<const cli::split_verdict>(ask_for_proof(*code_, known_));
  } else if (wanting.action == decision::ask_for_twin_verdict) {
    known_.twin_verdict =
        std::make_shared<const cli::twin_verdict>(ask_for_twin_verdict(*code_, known_));
  } else {
    compile_twin(wanting.report.mended_by.twin);
  }
}

/// Threads that get here together each compile one, since none may wait for another.
void review::compile_twin(const cli::twin_spec& spec) {
  if (code_->is_in_other_context(asked_.context, context_)) {
    known_.twins.push_back({spec, {cli::twin_obstacle::other_context}});
    return;
  }
  twins_.push_back(std::make_shared<twin>(asked_, *code_, known_, spec));
  known_.twins.push_back(twins_.back()->facts());
  const std::scoped_lock<std::mutex> lock(code_->mutex);
  code_->twins.push_back(twins_.back());
}

/// GPUs of two kinds share a CUkernel, so what is known to fit must fit them all.
void review::keep_facts() {
  int max_threads = known_.figures.max_threads;
  int max_shared = known_.figures.max_dynamic_shared;
  const std::scoped_lock<std::mutex> lock(code_->mutex);
  code_->by_device[device_] = known_;
  for (const auto& each : code_->by_device) {
    max_threads = std::min(max_threads, each.second.figures.max_threads);
    max_shared = std::min(max_shared, each.second.figures.max_dynamic_shared);
  }
  if (!may_take_shortcuts()) return;
  known_fits::set_threads(asked_.function, max_threads);
  known_fits::set_shared_bytes(asked_.function, max_shared);
}

recipe review::remedy() const {
  const protocol::launch_report& report = decided_.report;
  recipe made{report.mended_by, asked_.block, asked_.shared_bytes, asked_.stays_whole, context_};
  made.is_for_long_grids = !report.asked.has_legal_grid();
  for (const std::shared_ptr<twin>& each : twins_) {
    if (made.chosen.has_twin() && !made.stand_in && each->facts().spec == made.chosen.twin)
      made.stand_in = each;
  }
  return made;
}

}  // namespace preload
