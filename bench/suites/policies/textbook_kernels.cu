// Kernels with one trait each: streaming, gathering, tiles, reductions, or many registers.
#include "bench/suites/policies/kernel_helpers.hpp"
#include "support/register_heavy.hpp"

namespace bench {
namespace {

namespace lf = launchfit;

__global__ void saxpy(problem p) {
  const int i = global_x();
  if (i < p.n) p.out[i] = 2 * p.in[i] + p.in[p.n + i];
}

__global__ void scale_strided(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) p.out[i] = 2 * p.in[i];
}

__global__ void copy_float4(problem p) {
  const auto* const in = reinterpret_cast<const float4*>(p.in);
  auto* const out = reinterpret_cast<float4*>(p.out);
  for (int i = global_x(); i < p.n; i += stride_x()) out[i] = in[i];
}

__global__ void stencil(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x >= p.width || y >= p.height) return;
  p.out[y * p.width + x] = at_clamped(p, x - 1, y) + at_clamped(p, x + 1, y) +
                           at_clamped(p, x, y - 1) + at_clamped(p, x, y + 1) -
                           4 * at_clamped(p, x, y);
}

constexpr int blur_radius = 2;

__global__ void tiled_blur(problem p) {
  float* const tile = dynamic_shared();
  const int local_y = static_cast<int>(threadIdx.y);
  const int block_height = static_cast<int>(blockDim.y);
  const int tile_width = block_width() + 2 * blur_radius;
  const int left = global_x() - local_x() - blur_radius;
  const int top = global_y() - local_y - blur_radius;
  for (int y = local_y; y < block_height + 2 * blur_radius; y += block_height) {
    for (int x = local_x(); x < tile_width; x += block_width()) {
      tile[y * tile_width + x] = at_clamped(p, left + x, top + y);
    }
  }
  __syncthreads();
  if (global_x() >= p.width || global_y() >= p.height) return;
  float sum = 0;
  for (int y = 0; y <= 2 * blur_radius; ++y) {
    for (int x = 0; x <= 2 * blur_radius; ++x)
      sum += tile[(local_y + y) * tile_width + local_x() + x];
  }
  p.out[global_y() * p.width + global_x()] = sum / 25;
}

lf::work blur_work(const problem& p) {
  return cover_2d(p).shared_for([](lf::dims block) {
    return sizeof(float) * (block.x + 2 * blur_radius) * (block.y + 2 * blur_radius);
  });
}

__global__ void transpose(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x < p.width && y < p.height) p.out[y * p.width + x] = p.in[x * p.height + y];
}

__global__ void to_grey(problem p) {
  for (int y = global_y(); y < p.height; y += stride_y()) {
    for (int x = global_x(); x < p.width; x += stride_x()) {
      const int i = y * p.width + x;
      p.out[i] = 0.3F * p.in[i] + 0.6F * p.in[p.n + i] + 0.1F * p.in[2 * p.n + i];
    }
  }
}

__global__ void gather(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    p.out[i] = p.in[p.n + static_cast<int>(p.in[i] * static_cast<float>(p.n))];
  }
}

__device__ float steps_to_escape(const problem& p, int x, int y) {
  const float c_real = 3.0F * static_cast<float>(x) / static_cast<float>(p.width) - 2;
  const float c_imaginary = 2.4F * static_cast<float>(y) / static_cast<float>(p.height) - 1.2F;
  float real = 0;
  float imaginary = 0;
  int steps = 0;
  for (; steps < 200 && real * real + imaginary * imaginary < 4; ++steps) {
    const float next_real = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next_real;
  }
  return static_cast<float>(steps);
}

__global__ void mandelbrot(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x < p.width && y < p.height) p.out[y * p.width + x] = steps_to_escape(p, x, y);
}

/// Whole regions of its items are slow.
__global__ void mandelbrot_strided(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x())
    p.out[i] = steps_to_escape(p, i % p.width, i / p.width);
}

/// Its slow items are scattered.
__global__ void collatz(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    unsigned value = 1 + static_cast<unsigned>(p.in[i] * 1000);
    int steps = 0;
    for (; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    p.out[i] = static_cast<float>(steps);
  }
}

__global__ void sum(problem p) {
  float total = 0;
  for (int i = global_x(); i < p.n; i += stride_x()) total += p.in[i];
  total = block_sum(total);
  if (local_x() == 0) atomicAdd(p.out, total);
}

__global__ void option_price(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const double spot = 50.0 + 100.0 * p.in[i];
    const double years = 0.5 + p.in[p.n + i];
    const double spread = 0.3 * sqrt(years);
    const double d1 = (log(spot / 100) + 0.065 * years) / spread;
    p.out[i] =
        static_cast<float>(spot * normcdf(d1) - 100 * exp(-0.02 * years) * normcdf(d1 - spread));
  }
}

constexpr int histogram_bins = 8192;

__global__ void histogram(problem p) {
  auto* const bins = reinterpret_cast<unsigned*>(dynamic_shared());
  for (int bin = local_x(); bin < histogram_bins; bin += block_width()) bins[bin] = 0;
  __syncthreads();
  for (int i = global_x(); i < p.n; i += stride_x()) {
    atomicAdd(&bins[static_cast<int>(p.in[i] * (histogram_bins - 1))], 1U);
  }
  __syncthreads();
  for (int bin = local_x(); bin < histogram_bins; bin += block_width()) {
    if (bins[bin] != 0) atomicAdd(reinterpret_cast<unsigned*>(p.out) + bin, bins[bin]);
  }
}

__global__ void adam_step(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float gradient = p.in[i];
    const float mean = 0.9F * p.in[p.n + i] + 0.1F * gradient;
    const float variance = 0.999F * p.in[2 * p.n + i] + 0.001F * gradient * gradient;
    p.out[i] = p.in[3 * p.n + i] - 0.01F * mean / (sqrtf(variance) + 1e-8F);
    p.out[p.n + i] = mean;
    p.out[2 * p.n + i] = variance;
  }
}

__global__ void rotate_image(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x >= p.width || y >= p.height) return;
  const float right = static_cast<float>(x) - 0.5F * static_cast<float>(p.width);
  const float down = static_cast<float>(y) - 0.5F * static_cast<float>(p.height);
  const float u = 0.866F * right - 0.5F * down + 0.5F * static_cast<float>(p.width);
  const float v = 0.5F * right + 0.866F * down + 0.5F * static_cast<float>(p.height);
  p.out[y * p.width + x] = bilinear(p, u, v);
}

constexpr int filter_taps = 64;

/// It keeps its coefficients in registers.
__global__ void fir_filter(problem p) {
  float coefficients[filter_taps];
#pragma unroll
  for (int tap = 0; tap < filter_taps; ++tap) coefficients[tap] = __ldg(p.in + 3 * p.n + tap);
  for (int i = global_x(); i < p.n; i += stride_x()) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < filter_taps; ++tap) sum += coefficients[tap] * p.in[i + tap];
    p.out[i] = sum;
  }
}

/// Each block packs its large values together, and claims room for them with one atomic.
__global__ void compact(problem p) {
  __shared__ unsigned kept;
  __shared__ unsigned start;
  float* const staged = dynamic_shared();
  if (local_x() == 0) kept = 0;
  __syncthreads();
  const int i = global_x();
  if (i < p.n && p.in[i] > 0.5F) staged[atomicAdd(&kept, 1U)] = p.in[i];
  __syncthreads();
  if (local_x() == 0) start = atomicAdd(reinterpret_cast<unsigned*>(p.out), kept);
  __syncthreads();
  // The counter is never reset, so the destination wraps.
  if (threadIdx.x < kept)
    p.out[1 + start % static_cast<unsigned>(p.n) + threadIdx.x] = staged[local_x()];
}

constexpr int scratch_slots = 64;

/// Each thread walks a private table that it cannot keep in registers.
__global__ void private_table(problem p) {
  const int i = global_x();
  if (i >= p.n) return;
  float* const table = dynamic_shared() + local_x();
  float value = p.in[i];
  for (int slot = 0; slot < scratch_slots; ++slot) {
    value = value * 3.9F * (1 - value);
    table[slot * block_width()] = value;
  }
  for (int step = 0; step < 16; ++step) {
    value = table[(__float_as_int(value) & (scratch_slots - 1)) * block_width()];
  }
  p.out[i] = value;
}

template <int Width>
__device__ float mixed(const problem& p, int i) {
  // The round count depends on the problem so that the compiler cannot unroll and shorten it.
  return __uint_as_float(support::mix<Width>(__float_as_uint(p.in[i]), min(p.n, 3)));
}

template <int Width>
__global__ void heavy_cover(problem p) {
  const int i = global_x();
  if (i < p.n) p.out[i] = mixed<Width>(p, i);
}

template <int Width>
__global__ void heavy_strided(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) p.out[i] = mixed<Width>(p, i);
}

}  // namespace

std::vector<workload> textbook_workloads() {
  return {
      {"saxpy", saxpy, cover_1d},
      {"scale", scale_strided, strided_1d},
      {"copy_float4", copy_float4, strided_1d},
      {"stencil", stencil, cover_2d},
      {"tiled_blur", tiled_blur, blur_work},
      {"transpose", transpose, cover_2d},
      {"to_grey", to_grey, strided_2d},
      {"gather", gather, strided_1d},
      {"mandelbrot", mandelbrot, cover_2d},
      {"sum", sum, [](const problem& p) { return strided_1d(p).shared_per_warp(4); }},
      {"option_price", option_price, strided_1d},
      {"histogram", histogram,
       [](const problem& p) { return strided_1d(p).shared(4 * histogram_bins); }},
      {"private_table", private_table,
       [](const problem& p) { return cover_1d(p).shared_per_thread(4 * scratch_slots); }},
      {"heavy_64", heavy_cover<60>,
       [](const problem& p) { return cover_1d(p).any_warp_multiple(); }},
      {"heavy_128", heavy_strided<116>, strided_1d},
      {"heavy_200", heavy_cover<192>, cover_1d},
      {"adam_step", adam_step, strided_1d},
      {"rotate_image", rotate_image, cover_2d},
      {"fir_filter", fir_filter, strided_1d},
      {"compact", compact, [](const problem& p) { return cover_1d(p).shared_per_thread(4); },
       size_family::images, true},
      {"split_saxpy", saxpy, split_1d<1024>},
      {"split_gather", gather, split_1d<512>},
      {"split_stencil", stencil, split_2d<32, 32>},
      {"split_rotate_image", rotate_image, split_2d<32, 16>},
      {"split_heavy_64", heavy_cover<60>, split_1d<1024>},
      {"mandelbrot_strided", mandelbrot_strided, strided_1d, size_family::waves},
      {"collatz", collatz, strided_1d, size_family::waves},
  };
}

}  // namespace bench
