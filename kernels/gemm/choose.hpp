// Which kernel runs a product. The variants that suit its matrices are ranked by a rough time, and
// first_fit takes the best that this GPU can hold.
#pragma once

#include <algorithm>
#include <launchfit/launchfit.hpp>
#include <launchfit/runtime/stream_sms.hpp>
#include <tuple>

#include "kernels/gemm/layout.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
gemm_variants<T> joined(std::initializer_list<gemm_variants<T>> families) {
  gemm_variants<T> all;
  for (const gemm_variants<T>& each : families) all.insert(all.end(), each.begin(), each.end());
  return all;
}

/// The families that have kernels for a type. This is for the 16-bit ones.
template <class T>
gemm_variants<T> list_gemm_variants() {
  return joined<T>({register_tiled_variants<T>(), unstaged_variants<T>(), shifting_variants<T>(),
#if LAUNCHFIT_HAS_ASYNC_COPIES
                    async_variants<T>(),
#endif
#if LAUNCHFIT_HAS_TENSOR_MAPS
                    hopper_variants<T>()
#endif
  });
}

template <>
inline gemm_variants<float> list_gemm_variants() {
  return joined<float>({register_tiled_variants<float>(), unstaged_variants<float>()});
}

template <>
inline gemm_variants<double> list_gemm_variants() {
  return joined<double>({register_tiled_variants<double>(), unstaged_variants<double>(),
#if LAUNCHFIT_HAS_ASYNC_COPIES
                         async_variants<double>()
#endif
  });
}

/// Never destroyed, so that static destructors may still multiply.
template <class T>
const gemm_variants<T>& all_gemm_variants() {
  static const auto* const all = new gemm_variants<T>(list_gemm_variants<T>());
  return *all;
}

/// TMA counts in 32 bits, and is given only whole 16-byte runs of C to write.
template <class T>
bool suits_tensor_maps(const gemm_job<T>& job) {
  const std::int64_t sizes = job.a.extent | job.b.extent | job.k;
  const std::int64_t steps =
      job.a.ld | job.a.stride | job.b.ld | job.b.stride | job.c.ld | job.c.stride;
  return job.a.aligned && job.b.aligned && job.c_aligned && job.a.extent % 8 == 0 && job.k > 0 &&
         sizes < std::int64_t{1} << 30 && steps < std::int64_t{1} << 39;
}

/// The most demanding kernels that the matrices allow.
template <class T>
gemm_needs needs_met_by(const gemm_job<T>& job) {
  if (sizeof(T) == 2 && suits_tensor_maps(job)) return gemm_needs::tensor_maps;
  return job.a.aligned && job.b.aligned ? gemm_needs::aligned_inputs : gemm_needs::nothing;
}

/// The SMs of a green context need not be neighbours, and then a cluster holds only two blocks.
template <class T>
void limit_clusters(gemm_job<T>& job, const device_limits& gpu, cudaStream_t stream) {
  if (sizeof(T) == 2 && gpu.sm == 90 && sms_of_stream(stream, gpu.sm_count) < gpu.sm_count)
    job.room_in_cluster = 2;
}

/// A variant with its layout for one job.
template <class T>
struct gemm_candidate {
  const gemm_variant<T>* variant;
  gemm_layout layout;

  work as_work(const device_limits& gpu) const {
    const auto with_grid = [&](std::int64_t blocks) {
      return exact({blocks, layout.splits}, variant->threads)
          .shared(variant->shared_bytes)
          .requires_sm(variant->sm)
          .named(variant->label.name);
    };
    if (layout.is_cluster) {
      const work overlapping = with_grid(layout.blocks).programmatic_dependency();
      return layout.splits > 1 ? overlapping.cluster(1, layout.splits) : overlapping;
    }
    if (variant->scheme != gemm_scheme::pairs || layout.blocks > INT32_MAX)
      return with_grid(layout.blocks);
    const std::int64_t resident = larger(2, gpu.sm_count / 2 * 2);
    return with_grid(smaller(layout.blocks, resident)).cluster(2).programmatic_dependency();
  }
};

/// The variants that suit a job, best first. That is the one whose number is `favourite`, if any.
template <class T>
std::vector<gemm_candidate<T>> rank_gemm_variants(const gemm_job<T>& job, const device_limits& gpu,
                                                  int favourite = -1) {
  const gemm_needs met = needs_met_by(job);
  std::vector<gemm_candidate<T>> ranked;
  ranked.reserve(all_gemm_variants<T>().size());
  for (const gemm_variant<T>& each : all_gemm_variants<T>()) {
    if (each.needs > met || each.sm > gpu.sm) continue;
    const gemm_layout layout = best_layout(each, job, gpu.sm_count);
    if (each.scheme == gemm_scheme::threads && layout.blocks > INT32_MAX / each.threads) continue;
    ranked.push_back({&each, layout});
  }
  const auto rank_of = [&](const gemm_candidate<T>& each) {
    return std::make_tuple(each.variant->label.number != favourite, each.layout.time, each.variant);
  };
  std::sort(ranked.begin(), ranked.end(),
            [&](const auto& one, const auto& other) { return rank_of(one) < rank_of(other); });
  return ranked;
}

/// A candidate with its plan.
template <class T>
struct gemm_choice : gemm_candidate<T> {
  gemm_choice() = default;
  gemm_choice(const gemm_candidate<T>& chosen, const launch_plan& its_plan)
      : gemm_candidate<T>(chosen), plan(its_plan) {}

  status submit(const gemm_job<T>& given, cudaStream_t stream) const {
    const gemm_job<T> job = this->layout.applied_to(given);
    status outcome = this->variant->submit(this->variant->kernel, plan, job, stream);
    if (outcome.ok() && this->layout.needs_workspace())
      outcome = add_splits(job, plan.gpu.sm_count, stream);
    return outcome;
  }

  launch_plan plan;
};

/// The first of them that fits the current GPU.
template <class T>
result<gemm_choice<T>> choose_gemm(const std::vector<gemm_candidate<T>>& ranked,
                                   const device_limits& gpu) {
  std::vector<kernel_variant<const void*>> list;
  list.reserve(ranked.size());
  for (const gemm_candidate<T>& each : ranked)
    list.push_back({each.variant->kernel, each.as_work(gpu)});

  launch_plan plan;
  status failure;
  // A product has an entry of its own in a tuning file, which the ranking has already followed.
  const int rank =
      choose_variant(variant_list(list, /*is_tunable=*/false), cudaStreamLegacy, plan, failure);
  if (!failure.ok()) return failure;
  return gemm_choice<T>(ranked[static_cast<std::size_t>(rank)], plan);
}

/// Every variant that suits the job and fits the current GPU, best first.
template <class T>
std::vector<gemm_choice<T>> gemm_choices(const gemm_job<T>& job, const device_limits& gpu) {
  std::vector<gemm_choice<T>> choices;
  for (const gemm_candidate<T>& each : rank_gemm_variants(job, gpu)) {
    const result<launch_plan> plan = try_plan(each.variant->kernel, each.as_work(gpu));
    if (plan.ok()) choices.emplace_back(each, *plan);
  }
  return choices;
}

/// Those of them that are worth timing. A kernel for vectors could take minutes over a large
/// product.
template <class T>
std::vector<gemm_choice<T>> promising_gemm_choices(const gemm_job<T>& job,
                                                   const device_limits& gpu) {
  std::vector<gemm_choice<T>> choices = gemm_choices(job, gpu);
  while (!choices.empty() && choices.back().layout.time > 20 * choices.front().layout.time)
    choices.pop_back();
  return choices;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
