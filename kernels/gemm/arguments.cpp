#include "kernels/gemm/arguments.hpp"

#include <launchfit/model/arithmetic.hpp>
#include <launchfit/model/text.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// More elements than any memory holds, and few enough that no offset overflows.
constexpr std::int64_t max_elements = std::int64_t{1} << 48;

status refuse(std::initializer_list<text_piece> why) {
  return {reason::invalid_argument, "gemm: " + text(why) + "."};
}

status check_matrices(const char* name, const matrices<const void>& all, stored_size size,
                      std::int64_t batch, std::size_t element_bytes, bool accessed) {
  if (all.ld < larger<std::int64_t>(size.rows, 1)) {
    return refuse({"ld", name, " is ", all.ld, ", and must be at least 1 and at least the ",
                   size.rows, " rows that ", name, " has in memory"});
  }
  if (all.stride < 0)
    return refuse({"stride_", name, " is ", all.stride, ", and must not be negative"});
  const std::int64_t span =
      saturating_add(saturating_multiply(all.ld, larger<std::int64_t>(size.columns, 1)),
                     saturating_multiply(all.stride, larger<std::int64_t>(batch - 1, 0)));
  if (span > max_elements) {
    return refuse({"with ld", name, " ", all.ld, " and stride_", name, " ", all.stride, ", ", name,
                   " spans more than 2^48 elements"});
  }
  if (!accessed) return {};
  if (all.data == nullptr) return refuse({name, " is null"});
  if ((reinterpret_cast<std::uintptr_t>(all.data) & (element_bytes - 1)) != 0)
    return refuse({name, " is not aligned to its ", element_bytes, "-byte elements"});
  return {};
}

/// Matrices may follow each other, or lie side by side within each other's leading dimension.
bool are_apart(const gemm_shape& shape, const matrices<const void>& c) {
  if (shape.batch == 1 || c.stride >= (shape.n - 1) * c.ld + shape.m) return true;
  return c.stride >= shape.m && (shape.batch - 1) * c.stride + shape.m <= c.ld;
}

}  // namespace

status check_gemm_shape(const gemm_shape& shape) {
  for (const auto& op : {std::make_pair("op_a", shape.op_a), std::make_pair("op_b", shape.op_b)}) {
    if (op.second != transpose::no && op.second != transpose::yes)
      return refuse({op.first, " is ", static_cast<int>(op.second), ", which is no transpose"});
  }
  for (const auto& size : {std::make_pair("m", shape.m), std::make_pair("n", shape.n),
                           std::make_pair("k", shape.k), std::make_pair("batch", shape.batch)}) {
    if (size.second < 0 || size.second > max_elements)
      return refuse({size.first, " is ", size.second, ", and must be 0 to 2^48"});
  }
  return {};
}

status check_gemm_workspace(const gemm_workspace& workspace) {
  if (workspace.bytes == 0) return {};
  if (workspace.data == nullptr)
    return refuse({"the workspace of ", workspace.bytes, " bytes is null"});
  if (reinterpret_cast<std::uintptr_t>(workspace.data) % 16 != 0)
    return refuse({"the workspace is not aligned to 16 bytes"});
  return {};
}

status check_gemm(const gemm_shape& shape, bool reads_inputs, std::size_t element_bytes,
                  const matrices<const void>& a, const matrices<const void>& b,
                  const matrices<const void>& c) {
  const bool writes = !is_empty(shape);
  const bool reads = writes && reads_inputs;
  status valid = check_gemm_shape(shape);
  if (valid.ok())
    valid = check_matrices("a", a, size_of_a(shape), shape.batch, element_bytes, reads);
  if (valid.ok())
    valid = check_matrices("b", b, size_of_b(shape), shape.batch, element_bytes, reads);
  if (valid.ok())
    valid = check_matrices("c", c, {shape.m, shape.n}, shape.batch, element_bytes, writes);
  if (!valid.ok() || !writes) return valid;

  if (!are_apart(shape, c)) {
    return refuse({"stride_c is ", c.stride, ", so with ldc ", c.ld, " the ", shape.m, " x ",
                   shape.n, " results overlap"});
  }
  if (reads && (c.data == a.data || c.data == b.data))
    return refuse({"c is ", c.data == a.data ? "a" : "b", "; a product cannot work in place"});
  return {};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
