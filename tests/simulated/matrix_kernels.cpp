#include "tests/simulated/builtins.hpp"
#include "tests/simulated/kernels.hpp"

// NOLINTBEGIN(bugprone-suspicious-include): they are compiled here as C++.
#include "kernels/gemm/async.cu"
#include "kernels/gemm/hopper.cu"
#include "kernels/gemm/register_tiled.cu"
#include "kernels/gemm/shifting.cu"
#include "kernels/gemm/unstaged.cu"
// NOLINTEND(bugprone-suspicious-include)
#include "kernels/gemm/choose.hpp"
#include "tests/kernels/built_for.hpp"

namespace simulated {
namespace {

namespace detail = launchfit::detail;

const void* latest_variant = nullptr;

template <class Job>
void run_kernel(const void* kernel, void** arguments) {
  const Job job = *static_cast<const Job*>(arguments[0]);
  const auto body = reinterpret_cast<void (*)(Job)>(const_cast<void*>(kernel));
  run_grid(fake::self().last, [&] { body(job); });
}

template <class T>
void add_variants(bool has_sm_90a) {
  for (const detail::gemm_variant<T>& variant : detail::all_gemm_variants<T>()) {
    const bool hopper = variant.needs == detail::gemm_needs::tensor_maps;
    fake::kernel_info info;
    // Nothing was compiled for a GPU, so each takes all the registers that its bounds allow.
    info.resources.registers = hopper ? 168 : min(255, 65536 / variant.threads / variant.resident);
    info.resources.max_threads = hopper && !has_sm_90a ? 32 : variant.threads;
    info.run = [hopper, kernel = variant.kernel](void** arguments) {
      latest_variant = kernel;
      // Any rule would do that has a clear winner.
      fake::self().clock_seconds +=
          0.02 + 1e-6 * static_cast<double>(fake::self().last.shared_bytes);
      (hopper ? run_kernel<detail::hopper_job<T>> : run_kernel<detail::gemm_job<T>>)(kernel,
                                                                                     arguments);
    };
    fake::add_kernel(variant.kernel, info);
  }
  add_kernel(detail::gemm_add_splits<T>, 256);
}

const bool are_added = (add_matrix_kernels(true), true);

}  // namespace

const void* last_variant() { return latest_variant; }

void add_matrix_kernels(bool has_sm_90a) {
  fake::start_on(fake::h100);
  fake::add_driver_function("cuTensorMapEncodeTiled", reinterpret_cast<void*>(encode_tensor_map));
  add_variants<float>(has_sm_90a);
  add_variants<double>(has_sm_90a);
  add_variants<__half>(has_sm_90a);
  add_variants<__nv_bfloat16>(has_sm_90a);
}

}  // namespace simulated

built_code built_for() { return {90, true}; }
