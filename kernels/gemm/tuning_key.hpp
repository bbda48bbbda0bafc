// What a product is filed under in a tuning file. Its choice is a variant's number.
#pragma once

#include <launchfit/runtime/tuning_lookup.hpp>

#include "kernels/gemm/choose.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Where k is worth splitting, a workspace lets other variants win, so such a product has a second
/// entry.
template <class T>
bool is_filed_as_split(const gemm_job<T>& job, const device_limits& gpu) {
  return job.room_for_partials > 0 && rank_gemm_variants(job, gpu).front().layout.splits > 1;
}

template <class T>
tuning_hash hash_of_gemm(const gemm_job<T>& job, bool is_split) {
  tuning_hash hash = hash_of_current_device();
  hash.add(&all_gemm_variants<T>());
  hash.add((is_split ? 16 : 0) + 4 * static_cast<int>(needs_met_by(job)) +
           (job.a.k_contiguous ? 2 : 0) + (job.b.k_contiguous ? 1 : 0));
  for (const std::int64_t size : {job.a.extent, job.b.extent, job.k, job.batch})
    hash.add(size_class(size));
  return hash;
}

/// A number means the same tile and method in every build, so an entry is never stale.
template <class T>
LAUNCHFIT_COLD tuning_key key_of_gemm(const gemm_job<T>& job, const device_limits& gpu,
                                      bool is_split) {
  const char* const type = std::is_same<T, __half>::value ? "half"
                           : sizeof(T) == 2               ? "bfloat16"
                           : sizeof(T) == 4               ? "float"
                                                          : "double";
  const char* const alignments[] = {"unaligned", "aligned inputs", "aligned"};
  return {gpu_field(gpu), text({"gemm<", type, ">"}), any_resources,
          text({job.a.k_contiguous ? "T" : "N", job.b.k_contiguous ? "N " : "T ",
                alignments[static_cast<int>(needs_met_by(job))], is_split ? ", split k" : ""}),
          text({size_class(job.a.extent), " x ", size_class(job.b.extent), " x ", size_class(job.k),
                ", batch ", size_class(job.batch)})};
}

/// Release 0.1.0 stored a place in its list of variants, and listed each one's resources. Those
/// places are the numbers, except that its list for half was shorter before CUDA 11.
template <class T>
int number_in(const tuning_entry& entry) {
  const std::string& listed = entry.key.resources;
  const bool lacked_async = sizeof(T) == 2 && std::count(listed.begin(), listed.end(), ';') == 2;
  const int stored = entry.choice.variant;
  return lacked_async && (stored == 1 || stored == 2) ? stored + 3 : stored;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
