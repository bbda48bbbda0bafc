// Which kernel runs a product. The variants that suit its matrices are ranked by a rough time, and
// first_fit takes the best that this GPU can hold.
#pragma once

#include <algorithm>
#include <launchfit/launchfit.hpp>

#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
gemm_variants<T> joined(gemm_variants<T> first, const gemm_variants<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The families that have kernels for a type. This is for the 16-bit ones.
template <class T>
gemm_variants<T> list_gemm_variants() {
  gemm_variants<T> all = joined(register_tiled_variants<T>(), tensor_core_variants<T>());
#if LAUNCHFIT_HAS_TENSOR_MAPS
  all = joined(all, hopper_variants<T>());
#endif
  return all;
}

template <>
inline gemm_variants<float> list_gemm_variants() {
  return register_tiled_variants<float>();
}

template <>
inline gemm_variants<double> list_gemm_variants() {
  return joined(register_tiled_variants<double>(), tensor_core_variants<double>());
}

/// Never destroyed, so that static destructors may still multiply.
template <class T>
const gemm_variants<T>& all_gemm_variants() {
  static const auto* const all = new gemm_variants<T>(list_gemm_variants<T>());
  return *all;
}

/// The copy engine counts in 32 bits, and is given only whole 16-byte runs of C to write.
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

/// Hopper's blocks come in pairs, side by side.
template <class T>
std::int64_t blocks_for(const gemm_variant<T>& variant, const gemm_job<T>& job) {
  const std::int64_t together = variant.needs == gemm_needs::tensor_maps ? 2 : 1;
  const std::int64_t across = round_up(blocks_to_cover(job.b.extent, variant.columns), together);
  return blocks_to_cover(job.a.extent, variant.rows) * across * job.batch;
}

template <class T>
work work_for(const gemm_variant<T>& variant, const gemm_job<T>& job, const device_limits& gpu) {
  const std::int64_t blocks = blocks_for(variant, job);
  const auto with_grid = [&](std::int64_t grid) {
    return exact(grid, variant.threads)
        .shared(variant.shared_bytes)
        .requires_sm(variant.sm)
        .named(variant.name);
  };
  if (variant.needs != gemm_needs::tensor_maps || blocks > INT32_MAX) return with_grid(blocks);
  const std::int64_t resident = larger(2, gpu.sm_count / 2 * 2);
  return with_grid(smaller(blocks, resident)).cluster(2).programmatic_dependency();
}

/// The busiest SM's time, in no unit. Large tiles run faster, but round the work up further.
template <class T>
double rough_time(const gemm_variant<T>& variant, const gemm_job<T>& job,
                  const device_limits& gpu) {
  constexpr double per_output = 0.13;  // As long as 100 steps of k in the fastest variant.
  const auto tiles = static_cast<double>(blocks_to_cover(blocks_for(variant, job), gpu.sm_count));
  return tiles * variant.rows * variant.columns *
         (static_cast<double>(job.k) / variant.tflops + per_output);
}

/// A job's variants as first_fit takes them, best first.
template <class T>
class gemm_ranking {
 public:
  /// `favourite` is a place in `all_gemm_variants`, and goes first if it suits the job.
  gemm_ranking(const gemm_job<T>& job, const device_limits& gpu, int favourite = -1) {
    const gemm_variants<T>& all = all_gemm_variants<T>();
    const gemm_needs met = needs_met_by(job);
    places_.reserve(all.size());
    for (int place = 0; place < static_cast<int>(all.size()); ++place) {
      const gemm_variant<T>& each = all[static_cast<std::size_t>(place)];
      if (each.needs > met || each.sm > gpu.sm) continue;
      places_.emplace_back(place == favourite ? 0 : rough_time(each, job, gpu), place);
    }
    std::sort(places_.begin(), places_.end());
    list_.reserve(places_.size());
    for (int rank = 0; rank < static_cast<int>(places_.size()); ++rank)
      list_.push_back({(*this)[rank].kernel, work_for((*this)[rank], job, gpu)});
  }

  const std::vector<kernel_variant<const void*>>& list() const { return list_; }
  int place(int rank) const { return places_[static_cast<std::size_t>(rank)].second; }

  const gemm_variant<T>& operator[](int rank) const {
    return all_gemm_variants<T>()[static_cast<std::size_t>(place(rank))];
  }

 private:
  std::vector<std::pair<double, int>> places_;
  std::vector<kernel_variant<const void*>> list_;
};

/// A variant with its plan for one job.
template <class T>
struct gemm_choice {
  const gemm_variant<T>* variant = nullptr;
  int place = -1;  ///< In `all_gemm_variants`.
  launch_plan plan;

  status submit(const gemm_job<T>& job, cudaStream_t stream) const {
    return variant->submit(variant->kernel, plan, job, stream);
  }
};

template <class T>
result<gemm_choice<T>> choose_gemm(const gemm_job<T>& job, const device_limits& gpu,
                                   int favourite) {
  const gemm_ranking<T> ranking(job, gpu, favourite);
  gemm_choice<T> choice;
  status failure;
  // A product has an entry of its own in a tuning file, which the ranking has already followed.
  const int rank = choose_variant(variant_list(ranking.list(), /*is_tunable=*/false),
                                  cudaStreamLegacy, choice.plan, failure);
  if (!failure.ok()) return failure;
  choice.variant = &ranking[rank];
  choice.place = ranking.place(rank);
  return choice;
}

/// Every variant that suits the job and fits the current GPU, best first.
template <class T>
std::vector<gemm_choice<T>> gemm_choices(const gemm_job<T>& job, const device_limits& gpu) {
  const gemm_ranking<T> ranking(job, gpu);
  std::vector<gemm_choice<T>> choices;
  for (int rank = 0; rank < static_cast<int>(ranking.list().size()); ++rank) {
    const auto& each = ranking.list()[static_cast<std::size_t>(rank)];
    const result<launch_plan> plan = try_plan(each.kernel, each.what);
    if (plan.ok()) choices.push_back({&ranking[rank], ranking.place(rank), *plan});
  }
  return choices;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
