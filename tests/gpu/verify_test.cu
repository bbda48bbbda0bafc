// verify on the mistakes that migrations really make.
#include <cuda_fp16.h>

#include <launchfit/tuning/verify.hpp>

#include "support/random_fill.hpp"
#include "tests/gpu/harness.hpp"

namespace {

constexpr int item_count = 20480;

__global__ void advancing(const float* in, float* out, int count) {
  for (const auto i : lf::grid_stride(count)) {
    out += i;
    *out = 2 * in[i];
  }
}

__global__ void unbounded(const float* in, float* out, int /*count*/) {
  out[lf::thread_index()] = in[lf::thread_index()];
}

__global__ void reading_unbounded(const float* in, float* out, int /*count*/) {
  atomicAdd(out, fabsf(in[lf::thread_index()]));
}

template <int Slots>
__global__ void sum_by_halves(const float* in, float* out, int count) {
  __shared__ float partial[Slots];
  float own = 0;
  for (const auto i : lf::grid_stride(count)) own += fabsf(in[i]);
  partial[threadIdx.x] = own;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(out, partial[0]);
}

__global__ void transpose(const float* in, __half* out, int width, int height) {
  for (const auto y : lf::grid_stride(height, lf::axis::y)) {
    for (const auto x : lf::grid_stride(width))
      out[x * height + y] = __float2half(in[y * width + x]);
  }
}

__global__ void sum_pairs(const float* in, float2* out, int count) {
  for (const auto i : lf::grid_stride(count)) {
    atomicAdd(&out->x, in[i] * in[i] / 3);
    atomicAdd(&out->y, fabsf(in[i]) / 7);
  }
}

lf::result<int> verified(void (*kernel)(const float*, float*, int), const lf::work_to_verify& work,
                         int outputs = item_count) {
  const device_buffer<float> in(item_count);
  const device_buffer<float> out(static_cast<std::size_t>(outputs));
  support::fill_random(in);
  const float* const input = in.data();
  return lf::try_verify(kernel, work, {{input, item_count}, {out.data(), outputs}}, nullptr, input,
                        out.data(), item_count);
}

}  // namespace

TEST_CASE("verify catches a pointer-advancing loop that is declared strided") {
  NEED_GPU();
  check_refused(verified(advancing, lf::strided(item_count)), lf::reason::wrong_work,
                {"639 blocks of 32 threads", "declare cover()"});
  require_ok(verified(advancing, lf::cover(item_count)));
}

TEST_CASE("verify catches a halving reduction that is declared any_warp_multiple") {
  NEED_GPU();
  check_refused(verified(sum_by_halves<1024>, lf::strided(item_count).any_warp_multiple(), 1),
                lf::reason::wrong_work, {"of 96 threads", "drop .any_warp_multiple()"});
  require_ok(verified(sum_by_halves<1024>, lf::strided(item_count), 1));
}

TEST_CASE("verify catches a missing bounds check, though every block divides the count") {
  NEED_GPU();
  check_refused(verified(unbounded, lf::cover(item_count)), lf::reason::wrong_work,
                {"641 blocks of 32 threads", "element 20480 of buffer 2", "lacks a bounds check"});
  check_refused(verified(reading_unbounded, lf::cover(item_count), 1), lf::reason::wrong_work,
                {"lacks a bounds check"});
  require_ok(verified(unbounded, lf::exact(item_count / 256, 256)));
}

// The GPU may fault on it, which would end the other tests.
TEST_CASE("verify catches a shared array that is smaller than the block", "[.small-shared-array]") {
  NEED_GPU();
  require_ok(verified(sum_by_halves<256>, lf::strided(item_count).max_block(256), 1));
  check_refused(
      verified(sum_by_halves<256>, lf::against(lf::strided(item_count), lf::exact(8, 256)), 1),
      lf::reason::wrong_work, {"of 512 threads", ".max_block(256)"});
}

TEST_CASE("verify passes a right 2-D kernel in every layout, and leaves its buffers alone") {
  NEED_GPU();
  const device_buffer<float> in(67 * 45);
  const device_buffer<__half> out(67 * 45);
  support::fill_random(in);
  CHECK(lf::verify(transpose, lf::strided(67, 45), {{out.data(), 67 * 45}}, nullptr, in.data(),
                   out.data(), 67, 45) > 40);
  CHECK(__half2float(out.to_host()[100]) == 0);
}

TEST_CASE("verify holds a float2 to its tolerance") {
  NEED_GPU();
  const device_buffer<float> in(item_count);
  const device_buffer<float2> out(1);
  support::fill_random(in);
  const auto within = [&](double relative) {
    return lf::try_verify(sum_pairs, lf::strided(item_count),
                          {lf::buffer(out.data(), 1).within(relative)}, nullptr, in.data(),
                          out.data(), item_count);
  };
  require_ok(within(1e-3));
  check_refused(within(0), lf::reason::wrong_work, {"of element 0 is"});
}
