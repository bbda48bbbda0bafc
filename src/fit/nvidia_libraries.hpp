// Recognises the code of NVIDIA's own libraries. They choose their kernels and blocks for each GPU,
// so one that does not fit a board is one that the board is never asked to run.
#pragma once

#include <string>

#include "src/io/strings.hpp"

namespace cli {

/// A wheel may have added a hash to the name, as in libcublas-1a2b3c4d.so.11.
inline bool is_nvidia_library(const std::string& path) {
  return matches_any(path.substr(path.find_last_of("/(") + 1),
                     {
                         "lib@(cublas?(Lt)|cusolver?(Mg)|cusparse?(Lt))?(_static*)[.-]*",
                         "lib@(cufft|curand|cutensor?(Mg)|nccl|nvjpeg)?(_static*)[.-]*",
                         "libnpp@(s|i|ial|icc|icom|idei|if|ig|im|ist|isu|itc)?(_static*)[.-]*",
                         "libcudnn?(_@(adv|cnn|ops|engines|graph|heuristic|static)*)[.-]*",
                         "libnvinfer?(_@(plugin|lean|builder_resource|static)*)[.-]*",
                     });
}

/// By its demangled name, which is all that a trace has. Only names that a user would not choose.
inline bool is_nvidia_kernel(const std::string& name) {
  // Its namespaces, its own name, and the start of its template arguments.
  const std::string start = name.substr(starts_with(name, "void ") ? 5 : 0, 200);
  return matches_any(
      start,
      {
          "@(cudnn|cublas|cublasLt|cusparse)::*",
          "@(cask_plugin|cask_trt|xmma_cudnn|xmma_new|cutlass_cudnn*)::*",
          "+([a-z_])__+([0-9])x_@(cudnn|cublas|trt)::*",
          "_ZN+([0-9])+([a-z_])__+([0-9])x_@(cudnn|cublas|trt)*",
          "@(nvjet|sm+([0-9])_xmma|cutlass3x_sm+([0-9])*|nccl?(Dev)Kernel)_*",
          "cutlass::Kernel?(2)<cutlass_@(+([0-9])|tensorop|simt)_*",
          "?(trt_)@(maxwell|volta|turing|ampere|hopper)_*([a-z0-9_])@(gemm|cudnn)_*[0-9]x[0-9]*",
          "@(implicit|explicit|precomputed)_convolve_?gemm<*",
          "@(wgrad_alg[01]|dgrad)_engine*<*",
          "@(gemmSN_[NT][NT]|gemmk1|gemv2[NT]|gemvNSP|splitKreduce)_kernel*<*",
          "std::enable_if<*internal::gemvx::kernel<*",
          "sgemm_largek_lds64<*",
          "scal_kernel<*>(cublas*",
          "@(nchwAddPaddingKernel|nhwcAddPaddingKernel|tensorTransformGeneric)<*",
      });
}

}  // namespace cli
