// The rival. It is absent where the toolkit has no cuBLAS.
#pragma once

#include <launchfit/kernels/gemm.hpp>
#include <stdexcept>
#include <string>

#ifdef LAUNCHFIT_WITH_CUBLAS
#include <cublas_v2.h>
#endif

namespace bench {

#ifdef LAUNCHFIT_WITH_CUBLAS
constexpr bool has_cublas = true;

inline void check_cublas(cublasStatus_t code) {
  if (code != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS failed with status " + std::to_string(code));
}

/// In the default math mode, which keeps float in float, with no TF32.
inline cublasHandle_t cublas_handle() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) check_cublas(cublasCreate(&handle));
  return handle;
}

template <class T>
cudaDataType cublas_type() {
#if LAUNCHFIT_HAS_BFLOAT16
  if (std::is_same<T, __nv_bfloat16>::value) return CUDA_R_16BF;
#endif
  return sizeof(T) == 2 ? CUDA_R_16F : sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
}

template <class T>
void cublas_gemm(const launchfit::detail::gemm_arguments<T>& given) {
  const auto op = [](launchfit::transpose how) {
    return how == launchfit::transpose::no ? CUBLAS_OP_N : CUBLAS_OP_T;
  };
  const auto narrow = [](std::int64_t size) { return static_cast<int>(size); };
  // Before CUDA 11 tensor cores had to be asked for. For float, that would allow lower precision.
  const cublasGemmAlgo_t algorithm = sizeof(T) == 2 && !LAUNCHFIT_HAS_BFLOAT16
                                         ? CUBLAS_GEMM_DEFAULT_TENSOR_OP
                                         : CUBLAS_GEMM_DEFAULT;
  const launchfit::gemm_shape& shape = given.shape;
  if (shape.batch > 1) {
    check_cublas(cublasGemmStridedBatchedEx(
        cublas_handle(), op(shape.op_a), op(shape.op_b), narrow(shape.m), narrow(shape.n),
        narrow(shape.k), &given.alpha, given.a.data, cublas_type<T>(), narrow(given.a.ld),
        given.a.stride, given.b.data, cublas_type<T>(), narrow(given.b.ld), given.b.stride,
        &given.beta, given.c.data, cublas_type<T>(), narrow(given.c.ld), given.c.stride,
        narrow(shape.batch), cublas_type<launchfit::real_of<T>>(), algorithm));
    return;
  }
  check_cublas(cublasGemmEx(cublas_handle(), op(shape.op_a), op(shape.op_b), narrow(shape.m),
                            narrow(shape.n), narrow(shape.k), &given.alpha, given.a.data,
                            cublas_type<T>(), narrow(given.a.ld), given.b.data, cublas_type<T>(),
                            narrow(given.b.ld), &given.beta, given.c.data, cublas_type<T>(),
                            narrow(given.c.ld), cublas_type<launchfit::real_of<T>>(), algorithm));
}
#else
constexpr bool has_cublas = false;

template <class T>
void cublas_gemm(const launchfit::detail::gemm_arguments<T>& /*given*/) {
  throw std::runtime_error("this build has no cuBLAS");
}
#endif

}  // namespace bench
