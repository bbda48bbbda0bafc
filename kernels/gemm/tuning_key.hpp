// What a product is filed under in a tuning file. Its choice is a place in `all_gemm_variants`.
#pragma once

#include <launchfit/tuning/lookup.hpp>

#include "kernels/gemm/choose.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
tuning_hash hash_of_gemm(const gemm_job<T>& job) {
  tuning_hash hash = hash_of_current_device();
  hash.add(&all_gemm_variants<T>());
  hash.add(4 * static_cast<int>(needs_met_by(job)) + (job.a.k_contiguous ? 2 : 0) +
           (job.b.k_contiguous ? 1 : 0));
  for (const std::int64_t size : {job.a.extent, job.b.extent, job.k, job.batch})
    hash.add(size_class(size));
  return hash;
}

template <class T>
LAUNCHFIT_COLD tuning_key key_of_gemm(const gemm_job<T>& job, const device_limits& gpu) {
  const char* const type = std::is_same<T, __half>::value ? "half"
                           : sizeof(T) == 2               ? "bfloat16"
                           : sizeof(T) == 4               ? "float"
                                                          : "double";
  std::string resources;
  for (const gemm_variant<T>& each : all_gemm_variants<T>()) {
    const result<kernel_resources> found = try_resources(each.kernel);
    resources += text({resources.empty() ? "" : "; ", found.ok() ? resources_field(*found) : "-"});
  }
  const char* const alignments[] = {"unaligned", "aligned inputs", "aligned"};
  return {gpu_field(gpu), text({"gemm<", type, ">"}), resources,
          text({job.a.k_contiguous ? "T" : "N", job.b.k_contiguous ? "N " : "T ",
                alignments[static_cast<int>(needs_met_by(job))]}),
          text({size_class(job.a.extent), " x ", size_class(job.b.extent), " x ", size_class(job.k),
                ", batch ", size_class(job.batch)})};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
