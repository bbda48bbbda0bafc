// Every item is visited once, for each kind of work.
#include "tests/gpu/harness.hpp"

namespace {

using std::int64_t;

struct visit {
  unsigned* counts;
  int64_t width;
  int64_t height;

  __device__ void operator()(int64_t x, int64_t y = 0, int64_t z = 0) const {
    atomicAdd(&counts[(z * height + y) * width + x], 1U);
  }
};

__global__ void visit_once(visit item, lf::extents size) {
  const int64_t x = lf::thread_index();
  const int64_t y = lf::thread_index(lf::axis::y);
  const int64_t z = lf::thread_index(lf::axis::z);
  if (x < size.x && y < size.y && z < size.z) item(x, y, z);
}

__global__ void visit_in_loops(visit item, lf::extents size) {
  for (const int64_t z : lf::grid_stride(size.z, lf::axis::z)) {
    for (const int64_t y : lf::grid_stride(size.y, lf::axis::y)) {
      for (const int64_t x : lf::grid_stride(size.x)) item(x, y, z);
    }
  }
}

__global__ void visit_rows(visit item) {
  for (int64_t x = threadIdx.x; x < item.width; x += blockDim.x) item(x, blockIdx.x, blockIdx.y);
}

/// Right for one iteration only, like many kernels that use a grid-stride macro.
__global__ void advance_pointer(unsigned* counts, int n) {
  for (const int64_t i : lf::grid_stride(n)) {
    counts += i;
    *counts += 1;
  }
}

struct set_byte {
  unsigned char* bytes;
  unsigned char value;

  __device__ void operator()(int64_t i) const { bytes[i] = value; }
};

__global__ void set_once(set_byte set, int64_t n) {
  if (lf::thread_index() < n) set(lf::thread_index());
}

__global__ void set_in_loop(set_byte set, int64_t n) {
  for (const int64_t i : lf::grid_stride(n)) set(i);
}

/// It uses none of the helpers under test.
__global__ void count_unset(set_byte expected, int64_t n, unsigned long long* count) {
  for (int64_t i = int64_t{blockIdx.x} * 256 + threadIdx.x; i < n; i += int64_t{1024} * 256) {
    if (expected.bytes[i] != expected.value) atomicAdd(count, 1ULL);
  }
}

template <class Launch>
void check_visits(const lf::extents& size, Launch launch) {
  CAPTURE(size.x, size.y, size.z);
  const device_buffer<unsigned> counts(static_cast<std::size_t>(size.x * size.y * size.z));
  launch(visit{counts.data(), size.x, size.y});
  CHECK(all_equal(counts.to_host(), 1U));
}

}  // namespace

TEST_CASE("cover, strided and for_each visit every item once, in 1-D to 3-D") {
  NEED_GPU();
  const lf::extents sizes[] = {
      1,           31,           3000001,        {1, 70000},   {1921, 1081},
      {3, 999999}, {2, 2, 1000}, {1, 1, 300000}, {65, 33, 257}};
  for (const lf::extents& size : sizes) {
    const auto in_its_rank = [&](auto call) {
      if (size.z > 1) return call(size.x, size.y, size.z);
      return size.y > 1 ? call(size.x, size.y) : call(size.x);
    };
    const lf::work cover = in_its_rank([](auto... axes) { return lf::cover(axes...); });
    const lf::work strided = in_its_rank([](auto... axes) { return lf::strided(axes...); });
    check_visits(size, [&](visit item) { lf::launch(visit_once, cover, nullptr, item, size); });
    check_visits(size,
                 [&](visit item) { lf::launch(visit_in_loops, strided, nullptr, item, size); });
    check_visits(size, [&](visit item) {
      in_its_rank([&](auto... axes) { lf::for_each(axes..., nullptr, item); });
    });
  }
}

TEST_CASE("blocks, grid_yz, exact and a stored plan visit every item once") {
  NEED_GPU();
  const lf::extents size{1000, 7, 5};
  check_visits(size, [&](visit item) { lf::launch(visit_rows, lf::blocks(7, 5), nullptr, item); });
  for (const lf::work& work :
       {lf::cover(1000).grid_yz(7, 5), lf::exact(dim3(10, 1, 5), dim3(100, 7)),
        lf::cover(1000, 7, 5).block_x(24)}) {
    check_visits(size, [&](visit item) { lf::launch(visit_once, work, nullptr, item, size); });
    const lf::launch_plan plan = lf::plan(visit_once, work);
    check_visits(size, [&](visit item) { lf::launch(visit_once, plan, nullptr, item, size); });
    check_visits(size, [&](visit item) { visit_once<<<plan.grid, plan.block>>>(item, size); });
  }
}

TEST_CASE("a loop kernel that advances its pointer is right under cover") {
  NEED_GPU();
  const int n = 10000000;
  check_visits(
      n, [&](visit item) { lf::launch(advance_pointer, lf::cover(n), nullptr, item.counts, n); });
}

TEST_CASE("zero items launch nothing and leave no error") {
  NEED_GPU();
  const visit faults{nullptr, 1, 1};
  require_ok(lf::try_launch(visit_once, lf::cover(0), nullptr, faults, 1));
  require_ok(lf::try_for_each(5, 0, nullptr, faults));
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

TEST_CASE("2^32 + 1 bytes are all written") {
  const int64_t n = (int64_t{1} << 32) + 1;
  NEED_GPU_BYTES(n);
  const device_buffer<unsigned char> bytes(n);
  const auto unset = [&](unsigned char value) {
    const device_buffer<unsigned long long> count(1);
    count_unset<<<1024, 256>>>({bytes.data(), value}, n, count.data());
    support::check(cudaGetLastError());
    return count.to_host()[0];
  };
  lf::for_each(n, nullptr, set_byte{bytes.data(), 1});
  CHECK(unset(1) == 0);
  lf::launch(set_in_loop, lf::strided(n).wide_index(), nullptr, {bytes.data(), 2}, n);
  CHECK(unset(2) == 0);
  lf::launch(set_once, lf::cover(n).wide_index(), nullptr, {bytes.data(), 3}, n);
  CHECK(unset(3) == 0);
}
