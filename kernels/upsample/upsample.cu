#include <launchfit/kernels/upsample.hpp>
#include <launchfit/runtime/cuda_errors.hpp>

#include "kernels/upsample/arguments.hpp"
#include "kernels/upsample/choose_backward.hpp"
#include "kernels/upsample/choose_forward.hpp"
#include "kernels/upsample/elementwise.hpp"

#if LAUNCHFIT_HAS_BULK_COPIES
#include "kernels/upsample/choose_slab.hpp"
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T>
resampling<T> describe_resampling(direction way, const tensor_view<const T>& source,
                                  const tensor_view<T>& target, const upsample_options& options) {
  const nchw& input = way == direction::forward ? source.size : target.size;
  const nchw& output = way == direction::forward ? target.size : source.size;
  return {with_canonical_strides(source),
          with_canonical_strides(target),
          {input.h, output.h, options.align_corners, options.scale_h},
          {input.w, output.w, options.align_corners, options.scale_w}};
}

template <class T>
chosen_launch choose_launch(const device_limits& gpu, direction way, const resampling<T>& whole) {
#if LAUNCHFIT_HAS_BULK_COPIES
  return way == direction::forward ? forward_with_slabs(gpu, whole)
                                   : backward_with_slabs(gpu, whole);
#else
  return way == direction::forward ? choose_forward(gpu, whole) : choose_backward(gpu, whole);
#endif
}

template <template <class> class Element, class T>
status for_each_element(const resampling<T>& job, cudaStream_t stream) {
  const nchw& size = job.target.size;
  return try_for_each(size.w, size.h, size.n * size.c, stream, Element<T>{job});
}

template <class T>
status copy(const resampling<T>& job, cudaStream_t stream) {
  if (!are_dense_alike(job)) return for_each_element<copy_element>(job, stream);
  const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(job.target.size.count());
  const pending_error_guard guarded;
  const cudaError_t code =
      guarded(cudaMemcpyAsync(job.target.data, job.source.data, bytes, cudaMemcpyDefault, stream));
  return code == cudaSuccess ? status() : cuda_failure("upsample_bilinear cannot copy", code);
}

}  // namespace

template <class T>
status upsample_library<T>::run(direction way, const source_view<T>& source,
                                const tensor_view<T>& target, const upsample_options& options,
                                cudaStream_t stream) {
  status valid =
      way == direction::forward
          ? check_resampling("upsample_bilinear", {"input", source}, {"output", target}, options)
          : check_resampling("upsample_bilinear_backward", {"grad_output", source},
                             {"grad_input", target}, options);
  if (!valid.ok() || target.size.n == 0) return valid;

  const resampling<T> job = describe_resampling(way, source, target, options);
  if (source.size.h == target.size.h && source.size.w == target.size.w) return copy(job, stream);
  if (!can_be_tiled(job)) {
    return way == direction::forward ? for_each_element<forward_element>(job, stream)
                                     : for_each_element<backward_element>(job, stream);
  }

  result<device_limits> gpu = try_device();
  if (!gpu.ok()) return {std::move(gpu)};
  return choose_launch(*gpu, way, job).submit(stream);
}

template <class T>
kernel_variant<const void*> upsample_library<T>::variant_for(const device_limits& gpu,
                                                             direction way,
                                                             const source_view<T>& source,
                                                             const tensor_view<T>& target,
                                                             const upsample_options& options) {
  return choose_launch(gpu, way, describe_resampling(way, source, target, options)).variant();
}

template <class T>
status upsample_library<T>::run_as_on(const device_limits& gpu, direction way,
                                      const source_view<T>& source, const tensor_view<T>& target,
                                      const upsample_options& options) {
  return choose_launch(gpu, way, describe_resampling(way, source, target, options))
      .submit(cudaStreamLegacy);
}

#define LAUNCHFIT_INSTANTIATE(T) template struct upsample_library<T>;
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
