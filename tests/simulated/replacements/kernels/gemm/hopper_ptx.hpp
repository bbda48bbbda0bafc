#pragma once

#include "kernels/gemm/ptx.hpp"
#include "tests/simulated/tma.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

class mbarrier {
 public:
  void initialise(int arrivals) {
    arrivals_ = pending_ = static_cast<std::int8_t>(arrivals);
    phase_ = 0;
    bytes_ = 0;
  }

  void arrive_expecting(int bytes) { count(1, bytes); }
  void arrive_in(unsigned block) const { in(block).count(1, 0); }
  void wait(unsigned parity) const {
    simulated::wait_until([&] { return phase_ != parity; });
  }

  mbarrier& in(unsigned block) const {
    return *reinterpret_cast<mbarrier*>(
        simulated::shared_of(block, simulated::offset_in_shared(this), sizeof *this));
  }

  void count(int arrivals, int bytes) {
    simulated::expect(pending_ >= arrivals, "an arrival that the barrier does not expect");
    pending_ = static_cast<std::int8_t>(pending_ - arrivals);
    bytes_ += bytes;
    if (pending_ != 0 || bytes_ != 0) return;
    pending_ = arrivals_;
    phase_ ^= 1U;
  }

 private:
  std::int8_t arrivals_;
  std::int8_t pending_;
  std::uint8_t phase_;
  int bytes_;
};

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
  simulated::async_groups& stores = simulated::own_groups(simulated::async_kind::box_stores);
  stores.add([=, &map] {
    copy_box(map, {{at.x, at.y, at.z}}, simulated::box_way::to_global, simulated::own_rank(),
             simulated::offset_in_shared(from));
  });
  stores.commit();
}

template <int Pending>
void wait_for_box_stores() {
  simulated::own_groups(simulated::async_kind::box_stores).wait(Pending);
}

inline void store_squares(void* row, const unsigned (&pairs)[4]) {
  static void* rows[2][1024];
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
inline void publish_to_tma() {}
inline void publish_barriers() {}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
