#include <launchfit/kernels/tune_gemm.hpp>
#include <launchfit/tuning/offline_search.hpp>
#include <random>

#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/tuning_key.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A batch of dense matrices. They are random, since zeros draw less power and so run faster.
template <class T>
class sample_matrices {
 public:
  sample_matrices(stored_size size, std::int64_t batch)
      : view{nullptr, size.rows, saturating_multiply(size.rows, size.columns)},
        bytes_(static_cast<std::size_t>(
            saturating_multiply(saturating_multiply(view.stride, batch), sizeof(T)))) {}
  ~sample_matrices() {
    const pending_error_guard guarded;
    if (view.data != nullptr) guarded(cudaFree(view.data));
  }
  sample_matrices(const sample_matrices&) = delete;
  sample_matrices& operator=(const sample_matrices&) = delete;

  status fill(cudaStream_t stream) {
    std::vector<T> values(smaller<std::size_t>(bytes_ / sizeof(T), 1000003));
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> any(-1, 1);
    for (T& value : values) value = static_cast<T>(any(random));

    const pending_error_guard guarded;
    void* memory = nullptr;
    cudaError_t code = guarded(cudaMalloc(&memory, bytes_));
    view.data = static_cast<T*>(memory);
    const std::size_t step = values.size() * sizeof(T);
    for (std::size_t done = 0; done < bytes_ && code == cudaSuccess; done += step) {
      code = guarded(cudaMemcpyAsync(static_cast<char*>(memory) + done, values.data(),
                                     smaller(step, bytes_ - done), cudaMemcpyHostToDevice, stream));
    }
    if (code == cudaSuccess) code = wait_for(stream);
    if (code == cudaSuccess) return {};
    return cuda_failure(text({"tune_gemm cannot set up ", bytes_, " bytes of matrices"}), code);
  }

  matrices<const T> as_input() const { return {view.data, view.ld, view.stride}; }

  matrices<T> view;

 private:
  std::size_t bytes_;
};

template <class T>
result<tuning_result> race_variants(gemm_job<T> job, const tuning_options& options,
                                    cudaStream_t stream) {
  const result<device_limits> gpu = try_device();
  if (!gpu.ok()) return status(gpu);
  limit_clusters(job, *gpu, stream);
  const std::vector<gemm_choice<T>> choices = promising_gemm_choices(job, *gpu);
  if (choices.empty()) return status(choose_gemm(rank_gemm_variants(job, *gpu), *gpu));

  const bool is_split = job.room_for_partials > 0;
  tuning_record record{hash_of_gemm(job, is_split), key_of_gemm(job, *gpu, is_split), {}};
  std::vector<search_candidate> field;
  for (const gemm_choice<T>& each : choices) {
    record.choice.variant = each.variant->label.number;
    field.push_back({record.choice.variant, each.plan, {record}});
  }
  const auto run = [&](const search_candidate& next) {
    return choices[static_cast<std::size_t>(&next - field.data())].submit(job, stream);
  };
  return run_search(field, run, options, stream);
}

}  // namespace

template <class T>
result<tuning_result> search_gemm_variants(const gemm_shape& shape, const tuning_options& options,
                                           cudaStream_t stream) {
  status outcome = check_gemm_shape(shape);
  if (!outcome.ok()) return outcome;
  if (is_empty(shape) || shape.k == 0)
    return status(reason::invalid_argument, "tune_gemm: m, n, k and batch must all be positive.");
  outcome = prepare_search(options, stream);

  sample_matrices<T> a(size_of_a(shape), shape.batch);
  sample_matrices<T> b(size_of_b(shape), shape.batch);
  sample_matrices<T> c({shape.m, shape.n}, shape.batch);
  for (sample_matrices<T>* each : {&a, &b, &c}) {
    if (outcome.ok()) outcome = each->fill(stream);
  }
  if (!outcome.ok()) return outcome;
  const gemm_arguments<T> arguments{shape, 1, a.as_input(), b.as_input(), 0, c.view};
  gemm_job<T> job = job_of(arguments);
  result<tuning_result> whole = race_variants(job, options, stream);
  if (!whole.ok()) return whole;

  job.room_for_partials = useful_workspace<T>(shape, whole->plan.gpu.sm_count);
  if (!is_filed_as_split(job, whole->plan.gpu)) return whole;
  sample_matrices<real_of<T>> workspace({job.room_for_partials, 1}, 1);
  outcome = workspace.fill(stream);
  if (!outcome.ok()) return outcome;
  job.partials = workspace.view.data;
  const result<tuning_result> split = race_variants(job, options, stream);
  return split.ok() ? whole : split;
}

#define LAUNCHFIT_INSTANTIATE(T)                                                                   \
  template result<tuning_result> search_gemm_variants<T>(const gemm_shape&, const tuning_options&, \
                                                         cudaStream_t);
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
