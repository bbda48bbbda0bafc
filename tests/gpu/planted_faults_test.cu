// Right kernels, each with one fault that a template argument plants. verify must tell the two
// apart.
#include <cuda_fp16.h>

#include <launchfit/tuning/verify.hpp>

#include "tests/gpu/harness.hpp"

namespace {

constexpr int element_count = 4096;  // Every block divides it, which hides a missing bounds check.

template <class T>
using kernel_of = void (*)(const T* in, T* out, int count);

template <class T>
std::vector<T> numbers(int step) {
  std::vector<T> values(element_count);
  for (int i = 0; i < element_count; ++i)
    values[i] = static_cast<T>(static_cast<float>(1 + i * step % 101));
  return values;
}

template <class T>
lf::result<int> verified(kernel_of<T> kernel, const lf::work_to_verify& work) {
  const device_buffer<T> in(numbers<T>(37));
  const device_buffer<T> out(numbers<T>(53));
  return lf::try_verify(kernel, work, {{in.data(), element_count}, {out.data(), element_count}},
                        nullptr, in.data(), out.data(), element_count);
}

template <class T>
void check_caught(kernel_of<T> right, kernel_of<T> faulty, const lf::work_to_verify& work,
                  const char* words) {
  require_ok(verified(right, work));
  check_refused(verified(faulty, work), lf::reason::wrong_work, {words});
}

// Each gives an output's new value, from the input and the output's old value.
struct copy {
  template <class T>
  __device__ T operator()(T in, T /*out*/) const {
    return in;
  }
};
template <int Value>
struct fill {
  template <class T>
  __device__ T operator()(T /*in*/, T /*out*/) const {
    return Value;
  }
};
struct twice {
  __device__ double operator()(double /*in*/, double out) const { return 2 * out; }
};
struct threshold {
  __device__ float operator()(float /*in*/, float out) const { return out < 20 ? 0 : out; }
};
struct cap {
  __device__ float operator()(float /*in*/, float out) const { return out > 6 ? 6 : out; }
};
struct set_bit {
  __device__ unsigned operator()(unsigned /*in*/, unsigned out) const { return out | 1U; }
};
struct add {
  template <class T>
  __device__ T operator()(T in, T out) const {
    return out + in;
  }
};
struct most {
  template <class T>
  __device__ T operator()(T in, T out) const {
    return in > out ? in : out;
  }
};
struct least {
  template <class T>
  __device__ T operator()(T in, T out) const {
    return in < out ? in : out;
  }
};

constexpr int no_check = 1 << 30;

/// It checks its index against a bound that is `Over` too high.
template <class T, class Operation, int Over>
__global__ void each(const T* in, T* out, int count) {
  const auto i = lf::thread_index();
  if (i < count + Over) out[i] = Operation()(in[i], out[i]);
}

template <class T, class Operation, int Over>
void check_overrun() {
  check_caught<T>(each<T, Operation, 0>, each<T, Operation, Over>, lf::cover(element_count),
                  "wrote element 4096 of buffer 2");
}

template <bool Faulty>
__global__ void swap_pairs(const float* /*in*/, float* out, int count) {
  const auto i = 2 * lf::thread_index();
  if (!Faulty && i >= count) return;
  const float first = out[i];
  out[i] = out[i + 1];
  out[i + 1] = first;
}

template <bool Faulty>
__global__ void difference(const float* in, float* out, int count) {
  for (const auto i : lf::grid_stride(count)) out[i] = in[i] - (Faulty || i > 0 ? in[i - 1] : 0);
}

template <bool Faulty>
__global__ void weighted_next(const float* in, float* out, int count) {
  for (const auto i : lf::grid_stride(count)) {
    const bool is_last = i + 1 == count;
    out[i] = static_cast<float>(is_last ? 0 : 1) * in[Faulty || !is_last ? i + 1 : i];
  }
}

/// Each output takes in 64 inputs, and the last takes `Over` more.
template <class T, class Operation, int Over>
__global__ void reduce(const T* in, T* out, int count) {
  for (const auto row : lf::grid_stride(count / 64)) {
    T total = in[64 * row];
    for (int i = 1; i < 64 + Over; ++i) total = Operation()(in[64 * row + i], total);
    out[row] = total;
  }
}

template <class T, class Operation>
void check_stray_read() {
  check_caught<T>(reduce<T, Operation, 0>, reduce<T, Operation, 1>, lf::strided(element_count / 64),
                  "read outside buffer 1");
}

enum class loop { right, missing, ends_early, advances_pointer, ignores_grid };

/// Its first output is an outlier.
template <class T, loop Loop>
__global__ void looping(const T* in, T* out, int count) {
  const unsigned step = blockDim.x * (Loop == loop::ignores_grid ? 1 : gridDim.x);
  for (auto i = lf::thread_index(); i < count; i += step) {
    if (Loop == loop::ends_early && in[i] == 50) return;
    if (in[i] != 50) out[i] += i == 0 ? -1000000000 : in[i];
    if (Loop == loop::advances_pointer) ++out;
    if (Loop == loop::missing) return;
  }
}

template <class T, loop Loop>
void check_loop(const char* words) {
  check_caught<T>(looping<T, loop::right>, looping<T, Loop>, lf::strided(element_count), words);
}

template <bool Faulty>
__global__ void rows_by_512(const float* in, float* out, int /*count*/) {
  for (unsigned i = threadIdx.x; i < 1024; i += Faulty ? 512 : blockDim.x)
    out[1024 * blockIdx.x + i] = in[1024 * blockIdx.x + i];
}

template <bool Faulty>
__global__ void indexed_by_256(const __half* in, __half* out, int count) {
  const auto i = static_cast<int>(blockIdx.x * (Faulty ? 256 : blockDim.x) + threadIdx.x);
  if (i < count) out[i] = in[i];
}

/// Blocks of 32 and of 64 agree, and both are wrong.
template <bool Faulty>
__global__ void needs_thread_100(const int* in, int* out, int /*count*/) {
  if (threadIdx.x == 0) out[blockIdx.x] = -1;
  if (threadIdx.x == (Faulty ? 100 : 0)) out[100 + blockIdx.x] = -in[blockIdx.x];
}

template <bool Faulty>
__global__ void image_32_wide(const double* in, double* out, int /*count*/) {
  const unsigned x = blockIdx.x * (Faulty ? 32 : blockDim.x) + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 64 && y < 64) out[64 * x + y] = in[64 * y + x];
}

template <bool Faulty>
__global__ void total(const float* in, float* out, int count) {
  for (const auto i : lf::grid_stride(count)) {
    if (Faulty) {
      *out += in[i];
    } else {
      atomicAdd(out, in[i]);
    }
  }
}

template <bool Faulty>
__global__ void broadcast(const int* in, int* out, int /*count*/) {
  __shared__ volatile int value;
  if (threadIdx.x == 0) value = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (const auto start = clock64(); clock64() - start < 20000;) continue;
    value = in[blockIdx.x];
  }
  Faulty ? __syncwarp() : __syncthreads();
  if (threadIdx.x == blockDim.x - 1) out[blockIdx.x] = value;
}

template <bool Faulty>
__global__ void reverse(const int* in, int* out, int count) {
  for (const auto i : lf::grid_stride(count)) out[i] = (Faulty ? out : in)[count - 1 - i];
}

}  // namespace

TEST_CASE("verify catches stray writes, whatever they write") {
  NEED_GPU();
  check_overrun<float, copy, no_check>();
  check_overrun<__half, copy, no_check>();
  check_overrun<unsigned char, copy, 1>();
  check_overrun<int, fill<-1>, no_check>();
  check_overrun<float, fill<0>, 1>();
}

TEST_CASE("verify catches stray writes in place") {
  NEED_GPU();
  check_overrun<double, twice, no_check>();
  check_overrun<float, threshold, 1>();
  check_overrun<float, cap, 1>();
  check_overrun<unsigned, set_bit, 1>();
  check_overrun<float, add, 1>();
  check_caught<float>(swap_pairs<false>, swap_pairs<true>, lf::cover(element_count / 2),
                      "wrote element 4096");
}

TEST_CASE("verify catches stray reads, whatever the kernel looks for") {
  NEED_GPU();
  check_stray_read<float, most>();
  check_stray_read<float, least>();
  check_stray_read<int, most>();
  check_stray_read<short, least>();
  check_stray_read<unsigned, least>();
  check_stray_read<double, add>();
  check_caught<float>(difference<false>, difference<true>, lf::strided(element_count),
                      "read outside buffer 1");
  check_caught<float>(weighted_next<false>, weighted_next<true>, lf::strided(element_count),
                      "read outside");
}

TEST_CASE("verify catches wrong loops, beside an outlier") {
  NEED_GPU();
  check_loop<float, loop::missing>("declare cover()");
  check_loop<double, loop::ends_early>("declare cover()");
  check_loop<int, loop::advances_pointer>("declare cover()");
  check_loop<float, loop::ignores_grid>("is wrong as");
}

TEST_CASE("verify catches baked-in sizes") {
  NEED_GPU();
  check_caught<float>(rows_by_512<false>, rows_by_512<true>, lf::blocks(4), "verify against(");
  check_caught<__half>(indexed_by_256<false>, indexed_by_256<true>, lf::cover(element_count),
                       "its block");
  check_caught<int>(needs_thread_100<false>, needs_thread_100<true>, lf::blocks(4), "against(");
  check_caught<double>(image_32_wide<false>, image_32_wide<true>, lf::cover(64, 64), "its block");
}

TEST_CASE("against the original launch, a limit that hides a baked-in size does not pass") {
  NEED_GPU();
  const lf::work original = lf::exact(4, 512);
  for (const lf::work& work : {lf::blocks(4), lf::blocks(4).max_block(32)})
    check_caught<float>(rows_by_512<false>, rows_by_512<true>, lf::against(work, original),
                        ".block(512)");
  require_ok(verified<float>(rows_by_512<true>, lf::against(lf::blocks(4).block(512), original)));
}

TEST_CASE("verify catches races") {
  NEED_GPU();
  check_caught<float>(total<false>, total<true>, lf::strided(element_count), "is wrong as");
  check_caught<int>(broadcast<false>, broadcast<true>, lf::blocks(8), "missing barrier");
  check_caught<int>(reverse<false>, reverse<true>, lf::strided(element_count), "is wrong as");
}
