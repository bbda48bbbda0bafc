#include <launchfit/kernels/gemm.hpp>

#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/tuning_key.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T>
status launch_job(const gemm_job<T>& job, const device_limits& gpu, cudaStream_t stream) {
  const tuning_entry* const tuned =
      has_tuning_file() ? find_tuned(hash_of_gemm(job), [&] { return key_of_gemm(job, gpu); })
                        : nullptr;
  result<gemm_choice<T>> choice =
      choose_gemm(job, gpu, tuned != nullptr ? tuned->choice.variant : -1);
  if (!choice.ok()) return {std::move(choice)};
  if (tuned != nullptr && choice->place != tuned->choice.variant) warn_of_unusable(*tuned);
  return choice->submit(job, stream);
}

/// As many matrices as surely fit one grid, in the smallest tiles.
std::int64_t batch_per_launch(const gemm_shape& shape) {
  const std::int64_t tiles = (shape.m / 64 + 1) * (shape.n / 32 + 2);
  return larger<std::int64_t>(1, INT32_MAX / tiles);
}

}  // namespace

template <class T>
status run_gemm(const gemm_arguments<T>& arguments, cudaStream_t stream) {
  status outcome = check_gemm(arguments);
  if (!outcome.ok() || is_empty(arguments.shape)) return outcome;
  gemm_job<T> job = job_of(arguments);
  if (job.k == 0 && job.beta == 1) return outcome;
  result<device_limits> gpu = try_device();
  if (!gpu.ok()) return {std::move(gpu)};

  const std::int64_t most = batch_per_launch(arguments.shape);
  for (std::int64_t left = arguments.shape.batch;; left -= most) {
    job.batch = smaller(left, most);
    outcome = launch_job(job, *gpu, stream);
    if (!outcome.ok() || left <= most) return outcome;
    job.a.data += most * job.a.stride;
    job.b.data += most * job.b.stride;
    job.c.data += most * job.c.stride;
  }
}

template status run_gemm(const gemm_arguments<float>&, cudaStream_t);
template status run_gemm(const gemm_arguments<double>&, cudaStream_t);
template status run_gemm(const gemm_arguments<__half>&, cudaStream_t);
#if LAUNCHFIT_HAS_BFLOAT16
template status run_gemm(const gemm_arguments<__nv_bfloat16>&, cudaStream_t);
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
