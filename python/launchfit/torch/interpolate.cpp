// Registers resampling with PyTorch's dispatcher. All of it is C++, so that a call costs about
// what one of PyTorch's own does.
#include <launchfit/kernels/upsample.hpp>
#include <launchfit/torch.hpp>

#include "versions.hpp"

#if LAUNCHFIT_HAS_BINDING
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/utils/pybind.h>
#endif

namespace {

namespace lf = launchfit;
using scale = pytorch::optional_double;
using size_list = c10::ArrayRef<pytorch::size>;

/// Resampling and its gradient are each other's transpose, and alike in all else: both take a
/// tensor, the height and width of the result, and the options of the forward direction.
enum class direction { forward, backward };

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes a template argument for one.
template <direction Way>
constexpr const char* name = Way == direction::forward ? "launchfit::upsample_bilinear2d"
                                                       : "launchfit::upsample_bilinear2d_backward";

template <direction Way>
constexpr direction transpose =
    Way == direction::forward ? direction::backward : direction::forward;
// NOLINTEND(modernize-avoid-c-style-cast)

/// Goes through the dispatcher, so that autograd, tracing and autocast all see it.
template <direction Way>
at::Tensor call(const at::Tensor& source, size_list size, bool align_corners, scale scale_h,
                scale scale_w) {
  static const auto op = c10::Dispatcher::singleton()
                             .findSchemaOrThrow(name<Way>, "")
                             .template typed<decltype(call<Way>)>();
  return op.call(source, size, align_corners, scale_h, scale_w);
}

/// Also the fake kernel, so that the compiler and the GPU cannot disagree about strides.
template <direction Way, decltype(&pytorch::empty) Empty>
at::Tensor allocate(const at::Tensor& source, size_list size, bool /*align_corners*/,
                    scale /*scale_h*/, scale /*scale_w*/) {
  TORCH_CHECK(source.dim() == 4 && size.size() == 2, name<Way>,
              " takes a 4-D tensor and two sizes, and was given ", pytorch::sizes_of(source),
              " and ", size, ".");
  TORCH_CHECK(pytorch::is_positive(size[0]) && pytorch::is_positive(size[1]), name<Way>,
              " cannot resample to ", size, ": both sizes must be positive.");
  const size_list given = pytorch::sizes_of(source);
  return Empty({given[0], given[1], size[0], size[1]},
               source.options().memory_format(source.suggest_memory_format()));
}

template <class T>
lf::tensor_view<T> view_of(T* data, const at::Tensor& tensor) {
  const auto four = [](at::IntArrayRef all) { return lf::nchw{all[0], all[1], all[2], all[3]}; };
  return {data, four(tensor.sizes()), four(tensor.strides())};
}

/// ATen's ops take a scale of 0 or less as absent.
lf::scale_factor factor_of(scale given) {
  return !given.has_value() || *given <= 0 ? lf::scale_factor() : lf::scale_factor(*given);
}

template <direction Way, class T>
lf::status run(const at::Tensor& source, const at::Tensor& target,
               const lf::upsample_options& options, cudaStream_t stream) {
  const auto kernel =
      Way == direction::forward ? lf::upsample_bilinear<T> : lf::upsample_bilinear_backward<T>;
  return kernel(view_of(static_cast<const T*>(pytorch::data_of(source)), source),
                view_of(static_cast<T*>(target.data_ptr()), target), options, stream);
}

template <direction Way>
auto run_for(at::ScalarType type) {
  switch (type) {
    case at::kFloat: return run<Way, float>;
    case at::kDouble: return run<Way, double>;
    case at::kHalf: return run<Way, __half>;
#if LAUNCHFIT_HAS_BFLOAT16
    case at::kBFloat16: return run<Way, __nv_bfloat16>;
#endif
    default: TORCH_CHECK_NOT_IMPLEMENTED(false, name<Way>, " is not implemented for ", type, ".");
  }
}

template <direction Way>
at::Tensor on_gpu(const at::Tensor& source, size_list size, bool align_corners, scale scale_h,
                  scale scale_w) {
  const lf::aten::on_device gpu(source);
  at::Tensor target =
      allocate<Way, pytorch::empty_on_gpu>(source, size, align_corners, scale_h, scale_w);
  lf::aten::check(run_for<Way>(source.scalar_type())(
      source, target, {align_corners, factor_of(scale_h), factor_of(scale_w)}, gpu.stream()));
  return target;
}

/// The map is linear, so its gradient of any order is one of the two directions.
template <direction Way>
struct differentiable : torch::autograd::Function<differentiable<Way>> {
  static constexpr bool is_traceable = true;

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& source,
                            size_list size, bool align_corners, scale scale_h, scale scale_w) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    at::Tensor target = call<Way>(source, size, align_corners, scale_h, scale_w);
    context->saved_data = {{"height", pytorch::sizes_of(source)[2]},
                           {"width", pytorch::sizes_of(source)[3]},
                           {"align_corners", align_corners},
                           {"scale_h", scale_h},
                           {"scale_w", scale_w}};
    return target;
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    auto& saved = context->saved_data;
    torch::autograd::variable_list results(5);
    results[0] = call<transpose<Way>>(
        gradients[0], {pytorch::size_in(saved["height"]), pytorch::size_in(saved["width"])},
        saved["align_corners"].toBool(), saved["scale_h"].template toOptional<double>(),
        saved["scale_w"].template toOptional<double>());
    return results;
  }
};

template <direction Way>
at::Tensor with_autograd(const at::Tensor& source, size_list size, bool align_corners,
                         scale scale_h, scale scale_w) {
  if ((source.requires_grad() && c10::GradMode::is_enabled()) || source._fw_grad(0).defined()) {
    return differentiable<Way>::apply(source, size, align_corners, scale_h, scale_w);
  }
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return call<Way>(source, size, align_corners, scale_h, scale_w);
}

/// Where autocast runs PyTorch's own resampling in float32, a drop-in must return the same type.
at::Tensor with_autocast(const at::Tensor& source, size_list size, bool align_corners,
                         scale scale_h, scale scale_w) {
  const c10::impl::ExcludeDispatchKeyGuard below_autocast(c10::DispatchKey::AutocastCUDA);
  const bool is_narrow = source.scalar_type() == at::kHalf || source.scalar_type() == at::kBFloat16;
  return call<direction::forward>(is_narrow ? source.to(at::kFloat) : source, size, align_corners,
                                  scale_h, scale_w);
}

template <direction Way>
void define(torch::Library& library) {
  pytorch::define(library, std::string(name<Way>) + "(Tensor input, " + pytorch::size_in_schema +
                               "[2] size, bool align_corners, float? scale_h=None, "
                               "float? scale_w=None) -> Tensor");
  library.impl(name<Way>, torch::dispatch(c10::DispatchKey::CUDA, TORCH_FN(on_gpu<Way>)));
  library.impl(name<Way>, torch::dispatch(c10::DispatchKey::Meta, &allocate<Way, pytorch::empty>));
  library.impl(name<Way>,
               torch::dispatch(c10::DispatchKey::Autograd, TORCH_FN(with_autograd<Way>)));
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(launchfit, library) {
  define<direction::forward>(library);
  define<direction::backward>(library);
  if (!pytorch::autocast_widens_resampling) return;
  library.impl(name<direction::forward>,
               torch::dispatch(c10::DispatchKey::AutocastCUDA, TORCH_FN(with_autocast)));
}

#if LAUNCHFIT_HAS_BINDING
// The way in for eager calls. `torch.ops` matches arguments to the schema and boxes them, which
// takes a fifth of a tiny call's time.
PYBIND11_MODULE(launchfit_interpolate, binding) {
  binding.def("upsample_bilinear2d",
              torch::wrap_pybind_function_no_gil(
                  [](const at::Tensor& source, std::array<std::int64_t, 2> size, bool align_corners,
                     scale scale_h, scale scale_w) {
                    return call<direction::forward>(source, {size[0], size[1]}, align_corners,
                                                    scale_h, scale_w);
                  }));
}
#endif
