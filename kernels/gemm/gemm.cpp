#include <launchfit/kernels/gemm.hpp>

#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/scratch.hpp"
#include "kernels/gemm/tuning_key.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The variants for a job, best first, and the tuning file's entry for it, if it has one.
template <class T>
struct ranking {
  std::vector<gemm_candidate<T>> candidates;
  const tuning_entry* tuned = nullptr;

  ranking(const gemm_job<T>& job, const device_limits& gpu) {
    if (has_tuning_file()) {
      const bool is_split = is_filed_as_split(job, gpu);
      tuned =
          find_tuned(hash_of_gemm(job, is_split), [&] { return key_of_gemm(job, gpu, is_split); });
    }
    candidates = rank_gemm_variants(job, gpu, favourite());
  }

  int favourite() const { return tuned != nullptr ? number_in<T>(*tuned) : -1; }
  gemm_layout best() const {
    return candidates.empty() ? gemm_layout{} : candidates.front().layout;
  }

  result<gemm_choice<T>> choose(const device_limits& gpu) const {
    result<gemm_choice<T>> choice = choose_gemm(candidates, gpu);
    if (choice.ok() && tuned != nullptr && choice->variant->label.number != favourite())
      warn_of_unusable(*tuned);
    return choice;
  }
};

/// Below this `rough_time`, the host would take longer to borrow a workspace and launch two kernels
/// than the GPU takes over the product.
constexpr double shortest_to_borrow_us = 12;

/// A job that has no workspace may borrow one of up to `room_to_borrow` sums.
template <class T>
status launch_job(const gemm_job<T>& job, std::int64_t room_to_borrow, const device_limits& gpu,
                  cudaStream_t stream) {
  const ranking<T> as_given(job, gpu);
  if (room_to_borrow > 0 && as_given.best().time > shortest_to_borrow_us) {
    gemm_job<T> roomy = job;
    roomy.room_for_partials = room_to_borrow;
    const ranking<T> with_room(roomy, gpu);
    if (with_room.best().needs_workspace()) {
      result<gemm_choice<T>> choice = with_room.choose(gpu);
      if (!choice.ok()) return {std::move(choice)};
      const gemm_job<T> split = choice->layout.applied_to(roomy);
      const auto sums = static_cast<std::size_t>(split.splits * split.partials_per_split());
      const scratch_memory workspace(sums * sizeof(real_of<T>), stream);
      roomy.partials = static_cast<real_of<T>*>(workspace.data());
      if (roomy.partials != nullptr) return choice->submit(roomy, stream);
    }
  }
  result<gemm_choice<T>> choice = as_given.choose(gpu);
  if (!choice.ok()) return {std::move(choice)};
  return choice->submit(job, stream);
}

/// As many matrices as surely fit one grid, in tiles that every type and GPU has.
std::int64_t batch_per_launch(const gemm_shape& shape) {
  const std::int64_t tiles = (shape.m / 64 + 1) * (shape.n / 32 + 2);
  return larger<std::int64_t>(1, INT32_MAX / tiles);
}

}  // namespace

template <class T>
result<std::size_t> workspace_bytes_for(const gemm_shape& shape) {
  status valid = check_gemm_shape(shape);
  if (!valid.ok()) return valid;
  result<device_limits> gpu = try_device();
  if (!gpu.ok()) return status(std::move(gpu));
  return sizeof(real_of<T>) * static_cast<std::size_t>(useful_workspace<T>(shape, gpu->sm_count));
}

template <class T>
status run_gemm(const gemm_arguments<T>& arguments, const gemm_workspace* workspace,
                cudaStream_t stream) {
  status outcome = check_gemm(arguments);
  if (outcome.ok() && workspace != nullptr) outcome = check_gemm_workspace(*workspace);
  if (!outcome.ok() || is_empty(arguments.shape)) return outcome;
  gemm_job<T> job = job_of(arguments);
  if (job.k == 0 && job.beta == 1) return outcome;
  result<device_limits> gpu = try_device();
  if (!gpu.ok()) return {std::move(gpu)};
  limit_clusters(job, *gpu, stream);
  const std::int64_t useful = useful_workspace<T>(arguments.shape, gpu->sm_count);
  if (workspace != nullptr) {
    job.partials = static_cast<real_of<T>*>(workspace->data);
    job.room_for_partials =
        smaller(static_cast<std::int64_t>(workspace->bytes / sizeof(real_of<T>)), useful);
  }

  const std::int64_t most = batch_per_launch(arguments.shape);
  for (std::int64_t left = arguments.shape.batch;; left -= most) {
    job.batch = smaller(left, most);
    outcome = launch_job(job, workspace == nullptr ? useful : 0, *gpu, stream);
    if (!outcome.ok() || left <= most) return outcome;
    job.a.data += most * job.a.stride;
    job.b.data += most * job.b.stride;
    job.c.data += most * job.c.stride;
  }
}

#define LAUNCHFIT_INSTANTIATE(T)                                          \
  template result<std::size_t> workspace_bytes_for<T>(const gemm_shape&); \
  template status run_gemm(const gemm_arguments<T>&, const gemm_workspace*, cudaStream_t);
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
