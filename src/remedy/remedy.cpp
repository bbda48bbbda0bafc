#include "src/remedy/remedy.hpp"

#include "src/remedy/regrouping.hpp"
#include "src/remedy/renumbering.hpp"

namespace cli {
namespace {

using launchfit::dims;
using launchfit::warp_size;
using launchfit::detail::ceil_div;
using launchfit::detail::max_threads_per_block;
using launchfit::detail::narrow;
using launchfit::detail::round_up;

/// Any kernel fits any GPU in such blocks. Registers are granted for that many threads at a time.
constexpr std::int64_t four_warps = 4 * warp_size;

/// Each step returns whether it has settled the choice, or found that a fact is lacking.
class chooser {
 public:
  explicit chooser(const remedy_question& question)
      : question_(question),
        asked_(question.launch),
        threads_(asked_.threads()),
        max_threads_(std::min<std::int64_t>(
            question.max_threads,
            largest_block(question.gpu, question.kernel, asked_.shared_bytes))) {}

  remedy choose() {
    chosen_.opts_in = asked_.shared_bytes > question_.max_dynamic_shared;
    if (asked_.is_empty() || threads_ == 0 || max_threads_ == 0) return chosen_;
    if (chosen_.opts_in && !permits(remedy::opt_in)) return chosen_;
    if (threads_ <= max_threads_ && asked_.has_legal_block() && asked_.has_legal_grid() &&
        !question_.is_forced) {
      if (chosen_.opts_in) take(remedy::opt_in, narrow(asked_.block));
      return chosen_;
    }
    // Warps that are mostly empty are slower than a renumbered twin, but safer than the rest.
    (void)(split(0.5) || renumber() || split(0) || bound() || shrink());
    return chosen_;
  }

 private:
  bool permits(remedy::kind_type kind) const { return question_.permitted[kind]; }

  /// The most threads of a block that is to be smaller, or to mend the grid.
  std::int64_t room() const {
    return question_.is_forced ? std::min(max_threads_, threads_ - 1) : max_threads_;
  }

  /// Unless the launch still fails for something else.
  bool take(remedy::kind_type kind, dims block, const twin_spec& twin = {}) {
    const remedy candidate{kind, block, twin, chosen_.opts_in};
    const std::optional<dims> grid = grid_under(candidate, asked_);
    if (!grid) return candidate.has_twin() && refuse_twin(no_twin::huge_launch);
    const std::vector<twin_spec>& unusable = question_.unusable_twins;
    if (candidate.has_twin() && std::count(unusable.begin(), unusable.end(), twin) != 0)
      return refuse_twin(no_twin::unusable);
    launchfit::kernel_resources kernel = question_.kernel;
    if (kind == remedy::bound) kernel.registers = std::min(kernel.registers, twin.max_registers);
    const launch_shape mended{*grid, block, asked_.shared_bytes};
    if (judge_fit(question_.gpu, kernel, mended.as_work()).fails()) return false;
    chosen_ = candidate;
    return true;
  }

  bool ask_for(remedy::fact lacking) {
    chosen_.lacks = lacking;
    return true;
  }

  bool refuse_split(no_split why) {
    chosen_.why_not_split = why;
    return false;
  }

  bool refuse_twin(no_twin why) {
    if (chosen_.why_no_twin == no_twin::none) chosen_.why_no_twin = why;
    return false;
  }

  bool split(double min_lanes_filled) {
    if (!permits(remedy::split) || (question_.is_forced && threads_ <= warp_size)) return false;
    if (asked_.stays_whole) return refuse_split(no_split::tied_blocks);
    if (asked_.shared_bytes > 0 || question_.kernel.static_shared > 0)
      return refuse_split(no_split::shared_memory);
    if (question_.proof == nullptr) return ask_for(remedy::fact::split_verdict);
    const split_verdict& proof = *question_.proof;

    const fit_verdict plain =
        judge_fit(question_.gpu, question_.kernel,
                  launchfit::split(asked_.grid, asked_.block, proof.axes()).max_block(room()));
    if (plain.fits() && take(remedy::split, plain.block)) return chosen_.is_plain_split = true;
    const std::optional<dims> block = regrouped_block(asked_, proof, room());
    if (block && lanes_filled_by(*block) >= min_lanes_filled && take(remedy::split, *block)) {
      chosen_.needs_flat_launch = !proof.allows(0) && block->x != asked_.block.x;
      return true;
    }

    for (int axis = 0; axis < 3; ++axis) {
      const bool matters =
          asked_.block[axis] > 1 || asked_.grid[axis] > launchfit::detail::max_grid_blocks_on(axis);
      chosen_.axis = static_cast<std::size_t>(axis);
      if (matters && !proof.allows(chosen_.axis)) return refuse_split(no_split::unproved);
    }
    return refuse_split(no_split::no_other_block);
  }

  bool may_have_twin(bool is_renumbered) {
    const twin_verdict& twins = *question_.twins;
    const int bounds = question_.kernel.max_threads;
    if (twins.why_not) return refuse_twin(no_twin::impossible);
    // Its author, and its compiler, may have counted on them.
    if (bounds < max_threads_per_block && threads_ > bounds)
      return refuse_twin(no_twin::launch_bounds);
    if (twins.fixes_its_shape || (is_renumbered && asked_.stays_whole))
      return refuse_twin(no_twin::fixed_shape);
    if (twins.assumes_legal_indices && !(asked_.has_legal_grid() && asked_.has_legal_block()))
      return refuse_twin(no_twin::illegal_indices);
    return true;
  }

  /// For a twin whose blocks keep their threads.
  bool take_whole(remedy::kind_type kind, twin_spec twin) {
    if (twin.renumbering == twin_spec::folded && flat_grid(asked_))
      twin.renumbering = asked_.grid.z == 1 ? twin_spec::flat_2d : twin_spec::flat_3d;
    if (asked_.has_legal_block()) return take(kind, narrow(asked_.block), twin);
    twin.renumbering = twin_spec::threads;
    return take(kind, narrow(threads_), twin);
  }

  /// Parts of equal size, and of about the size that suits most kernels.
  dims part_of_block() const {
    const bool has_room = max_threads_ >= 3 * four_warps;
    const std::int64_t part = std::min(room(), has_room ? 2 * four_warps : four_warps);
    const std::int64_t parts = ceil_div(threads_, part / warp_size * warp_size);
    return narrow(round_up<std::int64_t>(ceil_div(threads_, parts), warp_size));
  }

  bool renumber() {
    if (!permits(remedy::renumber)) return false;
    if (question_.twins == nullptr) return ask_for(remedy::fact::twin_verdict);
    if (!may_have_twin(true)) return false;
    const bool is_independent = !question_.twins->why_not_spread && asked_.shared_bytes == 0;
    if (is_independent && threads_ > room() && room() >= warp_size) {
      if (threads_ > max_spread_threads) return refuse_twin(no_twin::huge_launch);
      return take(remedy::renumber, part_of_block(), {twin_spec::threads});
    }
    if (threads_ <= max_threads_) return take_whole(remedy::renumber, {twin_spec::folded});
    return threads_ > max_threads_per_block && refuse_twin(no_twin::threads_work_together);
  }

  bool bound() {
    if (!permits(remedy::bound) || threads_ > max_threads_per_block) return false;
    if (question_.twins == nullptr) return ask_for(remedy::fact::twin_verdict);
    if (!may_have_twin(!asked_.has_legal_grid() || !asked_.has_legal_block())) return false;
    const auto bounds = static_cast<int>(round_up(threads_, four_warps));
    return take_whole(remedy::bound,
                      {asked_.has_legal_grid() ? twin_spec::as_launched : twin_spec::folded, bounds,
                       registers_under_bounds(
                           question_.gpu, launchfit::detail::max_registers_per_thread, bounds)});
  }

  /// To powers of two, which a kernel's reductions may need, and with x last, to keep warps whole.
  bool shrink() {
    if (!permits(remedy::shrink) || asked_.stays_whole || threads_ <= room()) return false;
    launch_shape smaller = asked_;
    for (int axis = 2; axis >= 0; --axis) {
      std::int64_t& size = smaller.block.on(axis);
      while (size > 1 && smaller.threads() > room()) {
        std::int64_t power = 1;
        while (2 * power < size) power *= 2;
        size = power;
      }
    }
    const remedy refused = chosen_;
    if (smaller.threads() < warp_size || !take(remedy::shrink, narrow(smaller.block))) return false;
    if (question_.may_shrink) return true;
    chosen_ = refused;
    chosen_.could_shrink = true;
    chosen_.block = narrow(smaller.block);
    return false;
  }

  const remedy_question& question_;
  const launch_shape& asked_;
  std::int64_t threads_;
  std::int64_t max_threads_;
  remedy chosen_;
};

}  // namespace

remedy choose_remedy(const remedy_question& question) { return chooser(question).choose(); }

std::optional<dims> grid_under(const remedy& chosen, const launch_shape& asked) {
  if (asked.is_empty() || (chosen.needs_flat_launch && !asked.is_flat())) return std::nullopt;
  if (chosen.kind == remedy::split) return regrouped_grid(asked, chosen.block);
  switch (chosen.twin.renumbering) {
    case twin_spec::as_launched:
      return asked.has_legal_grid() ? std::optional(narrow(asked.grid)) : std::nullopt;
    case twin_spec::flat_2d: return asked.grid.z == 1 ? flat_grid(asked) : std::nullopt;
    case twin_spec::flat_3d: return flat_grid(asked);
    default: return folded_grid(asked, chosen.block);
  }
}

}  // namespace cli
