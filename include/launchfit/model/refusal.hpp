// Puts a refusal into words: what cannot launch where, the numbers, and the fix, a line each.
#pragma once

#include <launchfit/model/planner.hpp>
#include <launchfit/model/text.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The cap that __launch_bounds__(threads) puts on registers per thread.
inline int most_registers_for(const device_limits& gpu, int threads) {
  int registers = most_registers_per_thread;
  while (registers > 0 && blocks_by_registers(gpu, registers, threads) == 0) --registers;
  return registers;
}

class refusal_writer {
 public:
  refusal_writer(const kernel_fit& fit, const request& work, const decision& shape)
      : fit_(fit),
        work_(work),
        block_(work.block_is_pinned() ? work.block : extents(shape.block)),
        kind_(shape.refused.kind),
        axis_(shape.refused.axis),
        need_(shape.refused.need),
        room_(shape.refused.room) {}

  status write() const {
    switch (kind_) {
      case obstacle::none: break;
      case obstacle::mistake: return mistake();
      case obstacle::architecture: return architecture();
      case obstacle::missing_mode: return mode();
      case obstacle::cluster_size: return cluster_size();
      case obstacle::no_permitted_block: return no_permitted_block();
      case obstacle::block_axis: return block_axis();
      case obstacle::block_threads: return block_threads();
      case obstacle::caller_bounds: return caller_bounds();
      case obstacle::launch_bounds: return launch_bounds();
      case obstacle::registers: return registers();
      case obstacle::shared_memory: return shared_memory();
      case obstacle::grid_axis: return grid_axis();
      case obstacle::index_range: return index_range();
      case obstacle::partial_cluster: return partial_cluster();
      case obstacle::residency: return residency();
    }
    return {};
  }

 private:
  using pieces = std::initializer_list<text_piece>;

  status refuse(reason code, pieces what, pieces why, pieces fix) const {
    return {code, text({kernel_name(fit_, work_), " cannot launch", text(what), " on ",
                        describe(fit_.gpu), ":\n", text(why), "\n", text(fix)})};
  }

  status refuse_block(reason code, pieces why, pieces fix) const {
    return refuse(code, {" ", block_, " threads per block"}, why, fix);
  }

  std::string use_fewer_threads() const {
    if (fit_.max_threads == 0) return "No block of this kernel fits";
    return text({"Use at most ", fit_.max_threads, " threads"});
  }

  std::string caller_range() const {
    if (work_.max_threads == INT64_MAX) return text({"min_block(", work_.min_threads, ")"});
    if (work_.min_threads == 1) return text({"max_block(", work_.max_threads, ")"});
    return text({"min_block(", work_.min_threads, ") and max_block(", work_.max_threads, ")"});
  }

  status mistake() const {
    std::string problem = text({work_.mistake});
    const std::size_t slot = problem.find('%');
    if (slot != std::string::npos) problem.replace(slot, 1, std::to_string(work_.mistaken_value));
    return {reason::invalid_work,
            text({kernel_name(fit_, work_), " cannot launch this work: ", problem})};
  }

  status architecture() const {
    const int sm = work_.required_sm;
    if (sm > fit_.gpu.sm) {
      return refuse(reason::architecture, {}, {"its body exists only from sm_", sm, " on."},
                    {"Give first_fit a variant for sm_", fit_.gpu.sm, " as well."});
    }
    return refuse(reason::architecture, {},
                  {"its body exists only from sm_", sm,
                   " on, and the loaded code was compiled for sm_", fit_.kernel.compiled_sm, "."},
                  {"Compile it for sm_", sm, " or later."});
  }

  status mode() const {
    const auto which = static_cast<missing_mode>(need_);
    const char* const fix = "Give first_fit a variant without it.";
    if (which == missing_mode::cooperative) {
      const bool unknown = fit_.gpu.cooperative_launch == support::unknown;
      return refuse(reason::launch_mode, {},
                    {"cooperative() is not ", unknown ? "known to be " : "", "supported there."},
                    {fix});
    }
    if (which == missing_mode::cooperative_clusters) {
      return refuse(
          reason::launch_mode, {},
          {"for cooperative() with cluster(), only the driver knows how many blocks fit."},
          {"Plan it on the GPU itself."});
    }
    return refuse(reason::launch_mode, {},
                  {which == missing_mode::cluster ? "cluster()" : "programmatic_dependency()",
                   " needs ", fit_.gpu.sm < 90 ? "sm_90" : "CUDA 11.8", " or later."},
                  {fix});
  }

  status cluster_size() const {
    const dims asked = modes_of(fit_, work_).cluster;
    const dims compiled = fit_.kernel.cluster;
    if (asked.x == 0) {
      return refuse(reason::cluster_size, {},
                    {"its __cluster_dims__ leave the size to the launch."}, {"Add .cluster()."});
    }
    const std::string what = text({" clusters of ", asked, " blocks"});
    if (compiled.x != 0 && asked != compiled) {
      return refuse(reason::cluster_size, {what}, {"its __cluster_dims__ are ", compiled, "."},
                    {"Drop .cluster()."});
    }
    return refuse(reason::cluster_size, {what},
                  {"a cluster may have ", most_blocks_per_cluster, " blocks."},
                  {"Use a smaller one."});
  }

  status no_permitted_block() const {
    if (larger(work_.block.x, work_.min_threads) > most_threads_per_block) {
      return refuse(
          reason::block_size, {},
          {"it asks for at least ", larger(work_.block.x, work_.min_threads),
           " threads per block, and a block may have ", fit_.gpu.max_threads_per_block, "."},
          {use_fewer_threads(), "."});
    }
    return refuse(
        reason::invalid_work, {},
        {"no block ", work_.block.x != 0 ? text({"of width ", work_.block.x, " "}) : "",
         "that is a ", work_.any_warp_multiple ? "multiple of 32" : "power of two", " lies within ",
         caller_range(), "."},
        {"Widen the bounds, ", work_.any_warp_multiple ? "" : "add .any_warp_multiple(), ",
         "or pin the block with .block()."});
  }

  status block_axis() const {
    return refuse_block(reason::block_size,
                        {"the block's ", axis_name(axis_), " size is ", need_,
                         ", and may be at most ", most_block_threads_on(axis_), "."},
                        {use_fewer_threads(), " in all, with at most 64 along z."});
  }

  status block_threads() const {
    return refuse_block(
        reason::block_size,
        {"that is ", need_, " threads, and a block may have ", fit_.gpu.max_threads_per_block, "."},
        {use_fewer_threads(), "."});
  }

  status caller_bounds() const {
    return refuse_block(reason::invalid_work,
                        {"the pinned block lies outside ", caller_range(), "."},
                        {"Drop the bounds or the pin."});
  }

  status launch_bounds() const {
    return refuse_block(reason::launch_bounds,
                        {"its __launch_bounds__ allow ", fit_.kernel.max_threads, " threads."},
                        {use_fewer_threads(), ", or raise the launch bounds."});
  }

  status registers() const {
    const int threads = static_cast<int>(need_);
    const int per_thread = fit_.kernel.registers;
    const int needed = registers_per_block(per_thread, threads);
    // Emulation runs the real GPU's code, whose registers those bounds would not cap.
    const std::string bounds_advice =
        fit_.gpu.source == limits_source::emulated
            ? ""
            : text({", or add __launch_bounds__(", threads, "): compiled for sm_", fit_.gpu.sm,
                    ", that caps it at ", most_registers_for(fit_.gpu, threads),
                    " registers, and may spill"});
    return refuse_block(reason::registers,
                        {per_thread, " registers per thread need ", needed, " registers",
                         needed == per_thread * threads ? "" : " as the hardware rounds them",
                         ", and a block may hold ", fit_.gpu.registers_per_block, "."},
                        {use_fewer_threads(), bounds_advice, "."});
  }

  status shared_memory() const {
    const std::int64_t fixed = fit_.kernel.static_shared;
    const int limit = fit_.gpu.shared_bytes_opt_in;
    if (need_ == INT64_MAX) {
      return refuse_block(
          reason::shared_memory,
          {"its dynamic shared memory is negative or overflows 64 bits, and a block "
           "may hold ",
           limit, " bytes."},
          {"Check the arithmetic behind the shared modifiers."});
    }
    const std::string parts =
        fixed == 0 ? "" : text({" (", fixed, " static + ", need_, " dynamic)"});
    const bool smallest = !work_.block_is_pinned() && need_ != work_.shared_bytes;
    return refuse(
        reason::shared_memory,
        {smallest || work_.block_is_pinned() ? text({" ", block_, " threads per block"}) : ""},
        {smallest ? "even that block needs " : "it needs ", saturating_add(fixed, need_),
         " bytes of shared memory", parts, ", and a block may hold ", limit, "."},
        {fixed > limit ? "Shrink its static arrays"
                       : text({"Use at most ", limit - fixed, " dynamic bytes"}),
         ", or give first_fit a variant with a smaller tile."});
  }

  status grid_axis() const {
    const char* const axis = axis_name(axis_);
    const std::int64_t limit = most_grid_blocks_on(axis_);
    if (!work_.counts_items_on(axis_)) {
      return refuse(
          reason::grid_size, {},
          {"the grid's ", axis, " size is ", need_, ", and may be at most ", limit, "."},
          {axis_ == 0 ? "Split the launch." : "Put that count on x, or split the launch."});
    }
    return refuse(reason::grid_size, {" ", work_.size, " items"},
                  {"with blocks of ", block_, " threads the grid's ", axis, " size is ", need_,
                   ", and may be at most ", limit, "."},
                  {"Give the kernel a grid-stride loop and use strided(), or split the launch."});
  }

  status index_range() const {
    return refuse(
        reason::index_overflow, {" ", work_.size, " items"},
        {work_.size[axis_], " items plus ", need_, " threads along ", axis_name(axis_),
         " pass 2^31, where an int index would wrap."},
        {"If the kernel indexes with 64 bits, add .wide_index(); otherwise split the launch."});
  }

  status partial_cluster() const {
    const std::int64_t step = extents(modes_of(fit_, work_).cluster)[axis_];
    return refuse(
        reason::cluster_size, {},
        {"the grid's ", axis_name(axis_), " size is ", need_, ", and a cluster's is ", step, "."},
        {"Make the grid a multiple of the cluster."});
  }

  status residency() const {
    return refuse(reason::not_resident, {" ", need_, " cooperative blocks of ", block_, " threads"},
                  {"all must be resident at once, and at most ", room_, " fit on the ",
                   counted(axis_, "SM"), " that it has."},
                  {work_.kind == work_kind::strided
                       ? "Make the grid's fixed axes smaller."
                       : "Give the kernel a grid-stride loop and use strided()."});
  }

  const kernel_fit& fit_;
  const request& work_;
  extents block_;
  obstacle::kind_type kind_;
  int axis_;
  std::int64_t need_;
  std::int64_t room_;
};

/// `shape` is a copy, so that the caller may keep its own in registers.
LAUNCHFIT_COLD inline status refusal(const kernel_fit& fit, const request& work, decision shape) {
  return refusal_writer(fit, work, shape).write();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
