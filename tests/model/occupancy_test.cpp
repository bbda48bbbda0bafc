#include <vector>

#include "tests/model/kernels.hpp"
#include "tests/support/nvidia_occupancy.hpp"

namespace {

/// The profiles, and a P100, whose sub-partitions differ. An older toolkit knows fewer of them.
std::vector<lf::device_limits> gpus_known_to_the_toolkit() {
  std::vector<lf::device_limits> gpus;
  for (const lf::profile_entry& entry : lf::profiles()) {
    const int newest_known = __CUDA_OCC_MAJOR__ * 10 + __CUDA_OCC_MINOR__;
    if (entry.limits.sm <= newest_known) gpus.push_back(entry.limits);
  }
  lf::device_limits p100 = lf::profile("gtx-1080");
  p100.sm = 60;
  p100.shared_bytes_per_sm = 65536;
  gpus.push_back(p100);
  return gpus;
}

void require_agreement(const lf::device_limits& gpu, const lf::kernel_resources& kernel,
                       int threads, int dynamic) {
  const auto bytes = static_cast<std::size_t>(dynamic);
  const int theirs = nvidia_blocks_per_sm(gpu, kernel, threads, bytes, bytes);
  const int ours = lf::blocks_per_sm(gpu, kernel, threads, dynamic);
  if (ours == theirs) return;  // Millions of passing assertions would take minutes.
  CAPTURE(gpu.name, kernel.registers, kernel.static_shared, kernel.barriers, threads, dynamic);
  REQUIRE(ours == theirs);
}

}  // namespace

TEST_CASE("the model equals cuda_occupancy.h for every profile, register count and warp multiple") {
  const std::vector<lf::device_limits> gpus = gpus_known_to_the_toolkit();
  REQUIRE(gpus.size() >= 17);
  for (const lf::device_limits& gpu : gpus) {
    const int most = gpu.shared_bytes_opt_in;
    for (const int fixed : {0, 16, 20000}) {
      for (const int dynamic : {0, 1, 128, 129, 1000, 2049, 7300, 16384, 32768, 49136, 49137, 49153,
                                65536, 100000, most - fixed, most - fixed + 1}) {
        for (int registers = 0; registers <= 255; ++registers) {
          for (int threads = 32; threads <= 1024; threads += 32) {
            require_agreement(gpu, kernel_with(registers, fixed), threads, dynamic);
          }
        }
      }
    }
  }
}

TEST_CASE("the model equals cuda_occupancy.h for partial warps, barriers and every shared size") {
  for (const lf::device_limits& gpu : gpus_known_to_the_toolkit()) {
    lf::kernel_resources kernel = kernel_with(40);
    for (int dynamic = 0; dynamic <= gpu.shared_bytes_opt_in + 300; ++dynamic) {
      require_agreement(gpu, kernel, 32, dynamic);
    }
    for (kernel.barriers = 0; kernel.barriers <= 16; ++kernel.barriers) {
      for (int threads = 1; threads <= 1030; ++threads) require_agreement(gpu, kernel, threads, 0);
    }
    CHECK(lf::blocks_per_sm(gpu, kernel_with(40), 32) > 0);
  }
}
