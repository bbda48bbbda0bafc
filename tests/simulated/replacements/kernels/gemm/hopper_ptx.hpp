#pragma once

#include "kernels/common/bulk_copies.hpp"
#include "tests/simulated/tma.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct box_corner {
  int x;
  int y;
  int z;
};

/// The box may land at any time, so its target holds NaNs from now until it does.
inline void load_box_in(unsigned block, void* to, const CUtensorMap& map, box_corner at,
                        const mbarrier& done) {
  const std::size_t offset = simulated::offset_in_shared(to);
  std::memset(simulated::shared_of(block, offset, 1024), 0xFF, 1024);
  simulated::defer([=, &map, &barrier = done.in(block)] {
    barrier.count(
        0, -copy_box(map, {{at.x, at.y, at.z}}, simulated::box_way::to_shared, block, offset));
  });
}

inline void load_box(void* to, const CUtensorMap& map, box_corner at, mbarrier& done) {
  load_box_in(simulated::own_rank(), to, map, at, done);
}

inline void load_box_for_pair(void* to, const CUtensorMap& map, box_corner at, mbarrier& done) {
  for (const unsigned block : {0U, 1U}) load_box_in(block, to, map, at, done);
}

inline void store_box(const void* from, const CUtensorMap& map, box_corner at) {
  simulated::async_groups& stores = simulated::own_groups(simulated::async_kind::bulk_stores);
  stores.add([=, &map] {
    copy_box(map, {{at.x, at.y, at.z}}, simulated::box_way::to_global, simulated::own_rank(),
             simulated::offset_in_shared(from));
  });
  stores.commit();
}

/// As a box does, it may land at any time.
inline void store_in(unsigned block, float4& to, float4 value, mbarrier& done) {
  const auto target = [block, offset = simulated::offset_in_shared(&to)] {
    return simulated::shared_of(block, offset, sizeof(float4));
  };
  std::memset(target(), 0xFF, sizeof value);
  simulated::defer([=, &barrier = done.in(block)] {
    std::memcpy(target(), &value, sizeof value);
    barrier.count(0, -static_cast<int>(sizeof value));
  });
}

inline void store_squares(void* row, const unsigned (&pairs)[4]) {
  static void* rows[8][1024];
  void** const of_warp = &rows[simulated::own_rank()][std::size_t{threadIdx.x} / 32 * 32];
  const unsigned lane = threadIdx.x % 32;
  of_warp[lane] = row;
  __syncwarp();
  for (unsigned square = 0; square < 4; ++square)
    static_cast<unsigned*>(of_warp[8 * square + lane / 4])[lane % 4] = pairs[square];
  __syncwarp();
}

inline bool is_elected() { return threadIdx.x % 32 == 0; }
inline void sync_cluster() { simulated::synchronise(simulated::scope::cluster); }

// Memory is coherent here, so these go unchecked.
inline void prefetch_map(const CUtensorMap& /*map*/) {}
inline void publish_barriers() {}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
