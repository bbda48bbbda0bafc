// How much of the GPU a cooperative launch or a cluster may count on.
#pragma once

#include <launchfit/planner/mode_rules.hpp>
#include <launchfit/runtime/shared_opt_in.hpp>
#include <launchfit/runtime/stream_sms.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Where the driver fails to answer, these set no limit, and the launch itself reports the cause.
class live_answers final : public driver_answers {
 public:
  live_answers(kernel_entry& entry, cudaStream_t stream) : entry_(entry), stream_(stream) {}

  int sm_count() const override { return sms_of_stream(stream_, entry_.fit.gpu.sm_count); }

  int blocks_per_sm(const decision& shape) const override {
    const pending_error_guard guarded;
    int blocks = 0;
    if (allow_shared(entry_, shape.shared_bytes) != cudaSuccess ||
        guarded(entry_.calls.resident_blocks(
            entry_.key.kernel, static_cast<int>(shape.block.count()),
            static_cast<std::size_t>(shape.shared_bytes), blocks)) != cudaSuccess) {
      return shape.blocks_per_sm;
    }
    const bool is_emulated = entry_.fit.gpu.source == limits_source::emulated;
    return is_emulated ? smaller(blocks, shape.blocks_per_sm) : blocks;
  }

  int max_cluster_blocks() const override { return read_max_cluster_blocks(entry_, stream_); }

  std::int64_t blocks_in_clusters(const decision& shape, dims cluster) const override {
    const launch_config config{
        cluster, shape.block, static_cast<std::size_t>(shape.shared_bytes), stream_, {cluster}};
    const pending_error_guard guarded;
    int clusters = 0;
    const bool answered =
        allow_shared(entry_, shape.shared_bytes) == cudaSuccess &&
        guarded(entry_.calls.resident_clusters(entry_.key.kernel, config, clusters)) == cudaSuccess;
    return answered ? clusters * cluster.count() : INT64_MAX;
  }

 private:
  kernel_entry& entry_;
  cudaStream_t stream_;
};

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
