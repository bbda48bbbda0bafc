// Puts a refusal into words: what cannot launch where, the numbers, and the fix, a line each.
#pragma once

#include <launchfit/model/text.hpp>
#include <launchfit/planner/mode_rules.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The cap that __launch_bounds__(threads) puts on registers per thread.
LAUNCHFIT_COLD inline int max_registers_for(const device_limits& gpu, int threads) {
  int registers = max_registers_per_thread;
  while (registers > 0 && blocks_by_registers(gpu, registers, threads) == 0) --registers;
  return registers;
}

class refusal_writer {
 public:
  refusal_writer(const kernel_fit& fit, const launch_request& request, const decision& shape)
      : fit_(fit),
        request_(request),
        fixed_(fixed_axes(fit, request)),
        block_(is_whole(fixed_) ? fixed_ : extents(shape.block)),
        kind_(shape.refused.kind),
        axis_(shape.refused.axis),
        need_(shape.refused.need),
        room_(shape.refused.room) {}

  LAUNCHFIT_COLD status write() const {
    switch (kind_) {
      case obstacle::none: break;
      case obstacle::mistake: return mistake();
      case obstacle::split_with_shared: return split_with_shared();
      case obstacle::architecture: return architecture();
      case obstacle::stack: return stack();
      case obstacle::missing_mode: return mode();
      case obstacle::cluster_size: return cluster_size();
      case obstacle::no_permitted_block: return no_permitted_block();
      case obstacle::required_block: return required_block();
      case obstacle::not_a_split: return not_a_split();
      case obstacle::block_axis: return block_axis();
      case obstacle::block_threads: return block_threads();
      case obstacle::caller_bounds: return caller_bounds();
      case obstacle::launch_bounds: return launch_bounds();
      case obstacle::registers: return registers();
      case obstacle::shared_memory: return shared_memory();
      case obstacle::grid_axis: return grid_axis();
      case obstacle::index_range: return index_range();
      case obstacle::partial_cluster: return partial_cluster();
      case obstacle::cluster_room: return cluster_room();
      case obstacle::residency: return residency();
    }
    return {};
  }

 private:
  LAUNCHFIT_COLD status refuse(reason code, pieces what, pieces why, pieces fix) const {
    std::string message = text({kernel_name(fit_, request_), " cannot launch"});
    append(message, what);
    append(message, {" on ", describe(fit_.gpu), ":\n"});
    append(message, why);
    append(message, {"\n"});
    append(message, fix);
    return {code, std::move(message)};
  }

  LAUNCHFIT_COLD status refuse_block(reason code, pieces why, pieces fix) const {
    return refuse(code, {" ", block_, " threads per block"}, why, fix);
  }

  LAUNCHFIT_COLD std::string use_fewer_threads() const {
    if (fit_.max_threads == 0) return text({"No block of this kernel fits"});
    return text({"Use at most ", fit_.max_threads, " threads",
                 request_.kind != work_kind::split ? ""
                 : request_.shared_bytes != 0 ? " (split() leaves a block with shared memory whole)"
                                              : " (this is as small as its split() gets)"});
  }

  LAUNCHFIT_COLD std::string caller_range() const {
    if (request_.max_threads == INT64_MAX) return text({"min_block(", request_.min_threads, ")"});
    if (request_.min_threads == 1) return text({"max_block(", request_.max_threads, ")"});
    return text(
        {"min_block(", request_.min_threads, ") and max_block(", request_.max_threads, ")"});
  }

  LAUNCHFIT_COLD status mistake() const {
    std::string problem = text({request_.mistake});
    const std::size_t slot = problem.find('%');
    if (slot != std::string::npos) problem.replace(slot, 1, text({request_.mistaken_value}));
    return {reason::invalid_work,
            text({kernel_name(fit_, request_), " cannot launch this work: ", problem})};
  }

  LAUNCHFIT_COLD status split_with_shared() const {
    return refuse(reason::invalid_work, {" as a split()"},
                  {"it has ", fit_.kernel.static_shared,
                   " bytes of shared memory, so a block's threads work together."},
                  {"Use exact(), or blocks() if it is right at any block size."});
  }

  LAUNCHFIT_COLD status architecture() const {
    const int sm = request_.required_sm;
    if (sm > fit_.gpu.sm) {
      return refuse(reason::architecture, {}, {"its body exists only from sm_", sm, " on."},
                    {"Give first_fit a variant for sm_", fit_.gpu.sm, " as well."});
    }
    return refuse(reason::architecture, {},
                  {"its body exists only from sm_", sm,
                   " on, and the loaded code was compiled for sm_", fit_.kernel.compiled_sm, "."},
                  {"Compile it for sm_", sm, " or later."});
  }

  LAUNCHFIT_COLD status stack() const {
    const std::int64_t bytes = fit_.kernel.stack_bytes;
    const char* const fix = "Move its large local arrays to global memory.";
    if (bytes > max_stack_bytes) {
      return refuse(
          reason::stack, {},
          {"its stack is ", bytes, " bytes, and a thread may have ", max_stack_bytes, "."}, {fix});
    }
    return refuse(reason::stack, {},
                  {"its stack is ", bytes,
                   " bytes, and the driver sets one aside for every thread that the GPU can hold.",
                   " Its memory has room for ", fit_.stack_room, " each."},
                  {fix});
  }

  LAUNCHFIT_COLD status mode() const {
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

  LAUNCHFIT_COLD status cluster_size() const {
    const dims asked = modes_of(fit_, request_).cluster;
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
    return refuse(
        reason::cluster_size, {what},
        {room_ < max_portable_cluster_blocks ? "with its launch bounds, " : "",
         "a cluster may have ", room_, " blocks."},
        {"Use a smaller one", room_ == max_portable_cluster_blocks
                                  ? ", or set cudaFuncAttributeNonPortableClusterSizeAllowed."
                                  : "."});
  }

  LAUNCHFIT_COLD status cluster_room() const {
    return refuse(reason::cluster_size,
                  {" clusters of ", modes_of(fit_, request_).cluster, " blocks"},
                  {"the driver finds no room for one with blocks of ", block_, " threads."},
                  {"Use a smaller cluster, or less shared memory."});
  }

  LAUNCHFIT_COLD status required_block() const {
    return refuse_block(reason::required_block,
                        {"its __block_size__ or .reqntid is ", fit_.kernel.required_block, "."},
                        {"Drop the pin, or pin that."});
  }

  LAUNCHFIT_COLD status not_a_split() const {
    return refuse_block(
        fit_.kernel.required_block.x != 0 ? reason::required_block : reason::invalid_work,
        {"that is no split of ", request_.original, " threads."},
        {"A split divides the block along the axes given to split(), keeps warps "
         "whole, and leaves blocks in clusters or with shared memory as they are."});
  }

  LAUNCHFIT_COLD status no_permitted_block() const {
    const std::int64_t fewest = larger(fixed_threads(fixed_), request_.min_threads);
    if (fewest > max_threads_per_block) {
      return refuse(reason::block_size, {},
                    {"it asks for at least ", fewest, " threads per block, and a block may have ",
                     fit_.gpu.max_threads_per_block, "."},
                    {use_fewer_threads(), "."});
    }
    if (fixed_.z > max_block_threads_on(2)) {
      return refuse(reason::block_size, {},
                    {"the block's z size is ", fixed_.z, ", and may be at most 64."},
                    {"Put those threads on x or y."});
    }
    if (request_.kind == work_kind::split) {
      return refuse(
          reason::invalid_work, {},
          {"no split of ", request_.original,
           " threads keeps warps whole, is a legal block, and meets the work's modifiers."},
          {"Start from a block whose x is a multiple of 32, or drop the modifiers."});
    }
    return refuse(
        reason::invalid_work, {},
        {"no block ", fixed_threads(fixed_) > 1 ? "with the pinned sizes " : "", "that is a ",
         request_.any_warp_multiple ? "multiple of 32" : "power of two", " lies within ",
         caller_range(), "."},
        {"Widen the bounds, ", request_.any_warp_multiple ? "" : "add .any_warp_multiple(), ",
         "or pin the block with .block()."});
  }

  LAUNCHFIT_COLD status block_axis() const {
    return refuse_block(reason::block_size,
                        {"the block's ", axis_name(axis_), " size is ", need_,
                         ", and may be at most ", max_block_threads_on(axis_), "."},
                        {use_fewer_threads(), " in all, with at most 64 along z."});
  }

  LAUNCHFIT_COLD status block_threads() const {
    return refuse_block(
        reason::block_size,
        {"that is ", need_, " threads, and a block may have ", fit_.gpu.max_threads_per_block, "."},
        {use_fewer_threads(), "."});
  }

  LAUNCHFIT_COLD status caller_bounds() const {
    return refuse_block(reason::invalid_work,
                        {"the pinned block lies outside ", caller_range(), "."},
                        {"Drop the bounds or the pin."});
  }

  LAUNCHFIT_COLD status launch_bounds() const {
    return refuse_block(reason::launch_bounds,
                        {"its __launch_bounds__ allow ", fit_.kernel.max_threads, " threads."},
                        {use_fewer_threads(), ", or raise the launch bounds."});
  }

  LAUNCHFIT_COLD status registers() const {
    const int threads = static_cast<int>(need_);
    const int per_thread = fit_.kernel.registers;
    const int needed = registers_per_block(per_thread, threads);
    // Emulation runs the real GPU's code, whose registers those bounds would not cap.
    const std::string bounds_advice =
        fit_.gpu.source == limits_source::emulated
            ? ""
            : text({", or add __launch_bounds__(", threads, "): compiled for sm_", fit_.gpu.sm,
                    ", that caps it at ", max_registers_for(fit_.gpu, threads),
                    " registers, and may spill"});
    return refuse_block(reason::registers,
                        {per_thread, " registers per thread need ", needed, " registers",
                         needed == per_thread * threads ? "" : " as the hardware rounds them",
                         ", and a block may hold ", fit_.gpu.registers_per_block, "."},
                        {use_fewer_threads(), bounds_advice, "."});
  }

  LAUNCHFIT_COLD status shared_memory() const {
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
    if (fixed <= limit && fixed > max_static_shared_bytes(fit_.gpu)) {
      return refuse(
          reason::shared_memory, {},
          {"it has ", fixed, " bytes of static shared memory, and may have ",
           max_static_shared_bytes(fit_.gpu), "."},
          {"Make the arrays dynamic shared memory, of which a block may hold ", limit, " bytes."});
    }
    const std::string parts =
        fixed == 0 ? "" : text({" (", fixed, " static + ", need_, " dynamic)"});
    const bool smallest = !is_whole(fixed_) && need_ != request_.shared_bytes;
    return refuse(reason::shared_memory,
                  {smallest || is_whole(fixed_) ? text({" ", block_, " threads per block"}) : ""},
                  {smallest ? "even that block needs " : "it needs ", saturating_add(fixed, need_),
                   " bytes of shared memory", parts, ", and a block may hold ", limit, "."},
                  {fixed > limit ? "Shrink its static arrays"
                                 : text({"Use at most ", limit - fixed, " dynamic bytes"}),
                   ", or give first_fit a variant with a smaller tile."});
  }

  LAUNCHFIT_COLD status grid_axis() const {
    const char* const axis = axis_name(axis_);
    const std::int64_t limit = max_grid_blocks_on(axis_);
    if (request_.kind == work_kind::split && need_ != request_.size[axis_]) {
      return refuse_block(reason::grid_size,
                          {"split so far, the grid's ", axis, " size is ", need_,
                           ", and may be at most ", limit, "."},
                          {"Launch the work in parts, or let another axis be split."});
    }
    if (!request_.counts_items_on(axis_)) {
      return refuse(reason::grid_size, {},
                    {"the grid's ", axis, " size is ", need_, ", and may be at most ", limit, "."},
                    {axis_ == 0 ? "Launch the work in parts."
                                : "Put that count on x, or launch it in parts."});
    }
    return refuse(reason::grid_size, {" ", request_.size, " items"},
                  {"with blocks of ", block_, " threads the grid's ", axis, " size is ", need_,
                   ", and may be at most ", limit, "."},
                  {"Give the kernel a grid-stride loop and use strided(), or launch it in parts."});
  }

  LAUNCHFIT_COLD status index_range() const {
    return refuse(
        reason::index_overflow, {" ", request_.size, " items"},
        {request_.size[axis_], " items plus ", need_, " threads along ", axis_name(axis_),
         " pass 2^31, where an int index would wrap."},
        {"If the kernel indexes with 64 bits, add .wide_index(); otherwise launch it in parts."});
  }

  LAUNCHFIT_COLD status partial_cluster() const {
    const std::int64_t step = extents(modes_of(fit_, request_).cluster)[axis_];
    return refuse(
        reason::cluster_size, {},
        {"the grid's ", axis_name(axis_), " size is ", need_, ", and a cluster's is ", step, "."},
        {"Make the grid a multiple of the cluster."});
  }

  LAUNCHFIT_COLD status residency() const {
    return refuse(reason::not_resident, {" ", need_, " cooperative blocks of ", block_, " threads"},
                  {"all must be resident at once, and at most ", room_, " fit on the ",
                   counted(axis_, "SM"), " that it has."},
                  {request_.kind == work_kind::strided
                       ? "Make the grid's fixed axes smaller."
                       : "Give the kernel a grid-stride loop and use strided()."});
  }

  const kernel_fit& fit_;
  const launch_request& request_;
  extents fixed_;
  extents block_;
  obstacle::kind_type kind_;
  int axis_;
  std::int64_t need_;
  std::int64_t room_;
};

/// `shape` is a copy, so that the caller may keep its own in registers.
LAUNCHFIT_COLD inline status refusal(const kernel_fit& fit, const launch_request& request,
                                     decision shape) {
  return refusal_writer(fit, request, shape).write();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
