// Implements the product of two matrices, or of two equal batches, which _matmul.py declares.
#include <c10/cuda/CUDACachingAllocator.h>

#include <algorithm>
#include <launchfit/kernels/gemm.hpp>
#include <launchfit/torch.hpp>

#include "versions.hpp"

namespace {

namespace lf = launchfit;

constexpr const char* name = "launchfit::matmul";

/// Goes through the dispatcher, so that autograd, tracing and autocast all see it.
at::Tensor call(const at::Tensor& left, const at::Tensor& right) {
  static const auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<decltype(call)>();
  return op.call(left, right);
}

/// Also the fake kernel.
at::Tensor allocate(const at::Tensor& left, const at::Tensor& right) {
  const auto same = [](const c10::SymInt& one, const c10::SymInt& other) {
    return one.sym_eq(other).expect_true(__FILE__, __LINE__);
  };
  TORCH_CHECK(
      left.dim() == right.dim() &&
          (left.dim() == 2 || (left.dim() == 3 && same(left.sym_size(0), right.sym_size(0)))) &&
          same(left.sym_size(-1), right.sym_size(-2)),
      name, " takes two matrices or two equal batches whose inner sizes agree, and was given ",
      left.sym_sizes(), " and ", right.sym_sizes(), ".");
  TORCH_CHECK(left.scalar_type() == right.scalar_type() && left.device() == right.device(), name,
              " was given ", left.scalar_type(), " on ", left.device(), " and ",
              right.scalar_type(), " on ", right.device(), ", which must be the same.");
  std::vector<c10::SymInt> size = left.sym_sizes().vec();
  size.back() = right.sym_size(-1);
  return at::empty_symint(size, left.options());
}

/// A tensor's transpose, in BLAS's terms: a row-major matrix is its own transpose in column-major.
/// It copies only a tensor in which neither rows nor columns are contiguous.
struct transposed {
  explicit transposed(const at::Tensor& matrices) : tensor(matrices.resolve_neg()) {
    if (!has_lines_along(-1, -2)) {
      if (has_lines_along(-2, -1)) {
        op = lf::transpose::yes;
      } else {
        tensor = tensor.contiguous();
      }
    }
    const int along = op == lf::transpose::no ? -1 : -2;
    const int across = -3 - along;
    // The stride of an axis of size 1 may be anything, and so is made one that keeps alignment.
    ld = tensor.size(across) > 1 && tensor.numel() > 0 ? tensor.stride(across)
                                                       : tensor.size(along) / 8 * 8 + 8;
    stride = tensor.dim() == 3 ? tensor.stride(0) : 0;
  }

  bool has_lines_along(int along, int across) const {
    return (tensor.size(along) <= 1 || tensor.stride(along) == 1) &&
           (tensor.size(across) <= 1 || tensor.stride(across) >= tensor.size(along));
  }

  at::Tensor tensor;
  lf::transpose op = lf::transpose::no;
  std::int64_t ld;
  std::int64_t stride;
};

/// The transpose of the product is the product of the transposes, the other way round.
template <class T>
lf::status run(const at::Tensor& left, const at::Tensor& right, const at::Tensor& product,
               cudaStream_t stream) {
  const transposed a(right);
  const transposed b(left);
  const std::int64_t m = product.size(-1);
  const std::int64_t n = product.size(-2);
  const lf::gemm_shape shape{a.op, b.op,          m,
                             n,    left.size(-1), product.dim() == 3 ? product.size(0) : 1};
  // PyTorch's allocator lends it to no other stream, and so may take it back before the kernels
  // run.
  const std::size_t bytes = lf::aten::check(lf::gemm_workspace_bytes<T>(shape));
  const c10::DataPtr workspace = c10::cuda::CUDACachingAllocator::get()->allocate(bytes);
  return lf::gemm_with_workspace(
      a.op, b.op, m, n, shape.k, 1, static_cast<const T*>(a.tensor.const_data_ptr()), a.ld,
      a.stride, static_cast<const T*>(b.tensor.const_data_ptr()), b.ld, b.stride, 0,
      static_cast<T*>(product.mutable_data_ptr()), std::max<std::int64_t>(m, 1), m * n, shape.batch,
      {workspace.get(), bytes}, stream);
}

auto run_for(at::ScalarType type) {
  switch (type) {
    case at::kFloat: return run<float>;
    case at::kDouble: return run<double>;
    case at::kHalf: return run<__half>;
    case at::kBFloat16: return run<__nv_bfloat16>;
    default: TORCH_CHECK_NOT_IMPLEMENTED(false, name, " is not implemented for ", type, ".");
  }
}

at::Tensor on_gpu(const at::Tensor& left, const at::Tensor& right) {
  at::Tensor product = allocate(left, right);
  const lf::aten::on_device gpu(left);
  lf::aten::check(run_for(left.scalar_type())(left, right, product, gpu.stream()));
  return product;
}

/// The gradients are products too, so they can be differentiated in turn.
struct differentiable : torch::autograd::Function<differentiable> {
  static constexpr bool is_traceable = true;

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& left,
                            const at::Tensor& right) {
    context->save_for_backward(
        {right.requires_grad() ? left : at::Tensor(), left.requires_grad() ? right : at::Tensor()});
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return call(left, right);
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& gradients) {
    const torch::autograd::variable_list saved = context->get_saved_variables();
    return {context->needs_input_grad(0) ? call(gradients[0], saved[1].mT()) : at::Tensor(),
            context->needs_input_grad(1) ? call(saved[0].mT(), gradients[0]) : at::Tensor()};
  }
};

at::Tensor with_autograd(const at::Tensor& left, const at::Tensor& right) {
  const auto is_tracked = [](const at::Tensor& tensor) {
    return (tensor.requires_grad() && c10::GradMode::is_enabled()) || tensor._fw_grad(0).defined();
  };
  if (is_tracked(left) || is_tracked(right)) return differentiable::apply(left, right);
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return call(left, right);
}

at::Tensor with_autocast(const at::Tensor& left, const at::Tensor& right) {
  const c10::impl::ExcludeDispatchKeyGuard below_autocast(c10::DispatchKey::AutocastCUDA);
  const at::ScalarType type = pytorch::autocast_type();
  return call(at::autocast::cached_cast(type, left), at::autocast::cached_cast(type, right));
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(launchfit, library) {
  library.impl(name, torch::dispatch(c10::DispatchKey::CUDA, TORCH_FN(on_gpu)));
  library.impl(name, torch::dispatch(c10::DispatchKey::Meta, TORCH_FN(allocate)));
  library.impl(name, torch::dispatch(c10::DispatchKey::Autograd, TORCH_FN(with_autograd)));
  library.impl(name, torch::dispatch(c10::DispatchKey::AutocastCUDA, TORCH_FN(with_autocast)));
}
