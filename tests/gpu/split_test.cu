// A split must give the bits of the original shape, for kernels that nothing else could resize.
#include <launchfit/tuning/tune.hpp>
#include <launchfit/tuning/verify.hpp>

#include "tests/gpu/harness.hpp"
#include "tests/gpu/heavy_kernel.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

__device__ unsigned scrambled(unsigned value) { return (value ^ value >> 7U) * 2654435761U + 1; }

__global__ void no_bounds_check(unsigned* out, int /*n*/) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = scrambled(i);
}

/// Its second turn writes somewhere else for every other number of threads.
__global__ void advancing_pointer(unsigned* out, int n) {
  for (const auto i : lf::grid_stride(n)) {
    out += i;
    atomicAdd(out, scrambled(static_cast<unsigned>(i)));
  }
}

__device__ unsigned mixed_with_warp(unsigned value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = scrambled(value) + __shfl_down_sync(~0U, value, static_cast<unsigned>(distance));
  return value;
}

__global__ void shuffling(unsigned* out, int /*n*/) {
  out[lf::thread_index()] = mixed_with_warp(static_cast<unsigned>(lf::thread_index()));
}

__global__ void batch_of_images(unsigned* out, int /*n*/) {
  const auto row = blockIdx.z * lf::thread_count(lf::axis::y) + lf::thread_index(lf::axis::y);
  const auto i = row * lf::thread_count() + lf::thread_index();
  out[i] = mixed_with_warp(static_cast<unsigned>(i));
}

__global__ void reads_thread_alone(unsigned* out, int /*n*/) {
  out[lf::thread_index()] = threadIdx.x;
}

constexpr int items = 30000;
constexpr int room = 1 << 18;

__global__ void through_shared_memory(unsigned* out) {
  __shared__ unsigned tile[256];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[255 - threadIdx.x];
}

void check_same_bits(void (*kernel)(unsigned*, int), dim3 grid, dim3 block,
                     lf::axes along = lf::axis::x) {
  const device_buffer<unsigned> original(room);
  kernel<<<grid, block>>>(original.data(), items);
  support::check(cudaGetLastError());
  const std::vector<unsigned> expected = original.to_host();
  REQUIRE_FALSE(all_equal(expected, 0U));

  const lf::work work = lf::split(grid, block, along);
  CHECK(lf::plan(kernel, work).block == lf::dims{block.x, block.y});
  for (const lf::work& narrowed :
       {work.max_block(block.x * block.y - 1), work.max_block(200), work.max_block(40)}) {
    const device_buffer<unsigned> split(room);
    CHECK(lf::plan(kernel, narrowed).block.count() < block.x * block.y);
    lf::launch(kernel, narrowed, nullptr, split.data(), items);
    CHECK((split.to_host() == expected));
  }
  const device_buffer<unsigned> out(room);
  CHECK(lf::verify(kernel, work, {lf::buffer(out.data(), room)}, nullptr, out.data(), items) > 4);
}

}  // namespace

TEST_CASE("a split gives the original's bits with no bounds check") {
  NEED_GPU();
  check_same_bits(no_bounds_check, 37, 1024);
  check_same_bits(no_bounds_check, 11, 960);
}

TEST_CASE("a split gives the original's bits with a pointer that advances in the loop") {
  NEED_GPU();
  check_same_bits(advancing_pointer, 13, 1024);
}

TEST_CASE("a split gives the original's bits with warp shuffles") {
  NEED_GPU();
  check_same_bits(shuffling, 37, 768);
}

TEST_CASE("a split gives the original's bits in 2-D with a batch") {
  NEED_GPU();
  check_same_bits(batch_of_images, {3, 5, 7}, {64, 16}, {lf::axis::x, lf::axis::y});
  check_same_bits(batch_of_images, {3, 5, 7}, {8, 96}, {lf::axis::x, lf::axis::y});
}

TEST_CASE("a launch that has too many registers for 1024 threads runs as a split") {
  NEED_GPU();
  const device_buffer<unsigned> out(items);
  const auto choice = lf::first_fit(
      {lf::variant(heavy<90>, lf::exact(30, 1024)), lf::variant(heavy<90>, lf::split(30, 1024))});
  REQUIRE(choice.index == 1);
  lf::launch(choice.kernel, choice.plan, nullptr, out.data(), items, 2);
  CHECK(out.to_host().back() == support::mix<90>(items - 1, 2));
}

TEST_CASE("verify catches a kernel that cannot be split") {
  NEED_GPU();
  const device_buffer<unsigned> out(8192);
  check_refused(lf::try_verify(reads_thread_alone, lf::split(8, 1024),
                               {lf::buffer(out.data(), 8192)}, nullptr, out.data(), 0),
                lf::reason::wrong_work, {"blocks of 1024", "exact()"});
}

TEST_CASE("a kernel with shared memory is refused as a split") {
  NEED_GPU();
  const device_buffer<unsigned> out(room);
  check_refused(lf::try_launch(through_shared_memory, lf::split(8, 256), nullptr, out.data()),
                lf::reason::invalid_work, {"1024 bytes of shared memory", "exact()"});
}

TEST_CASE("tune times every split") {
  NEED_GPU();
  const temporary_file file;
  const device_buffer<unsigned> out(room);
  const lf::tuning_result best = lf::tune(no_bounds_check, lf::split(100, 768).named("k"),
                                          {file.path(), {}}, nullptr, out.data(), 0);
  CHECK(best.candidates == 8);  // 32 times each divisor of 24.
  CHECK(best.plan.grid.x * best.plan.block.x == 100 * 768);
  CHECK_THAT(contents_of(file.path()), contains("| split from_x=768 axes=1 |"));
}
