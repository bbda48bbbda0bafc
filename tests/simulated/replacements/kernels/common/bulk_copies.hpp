#pragma once

#include "kernels/common/shared_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

class mbarrier {
 public:
  void initialise(int arrivals) {
    arrivals_ = pending_ = static_cast<std::int16_t>(arrivals);
    bytes_ = 0;
  }

  void arrive() { count(1, 0); }
  void expect(int bytes) { count(0, bytes); }
  void arrive_expecting(int bytes) { count(1, bytes); }
  void arrive_in(unsigned block) const { in(block).count(1, 0); }
  void wait(unsigned parity) const {
    simulated::wait_until([&] { return (arrivals_ < 0) != (parity == 1); });
  }

  mbarrier& in(unsigned block) const {
    return *reinterpret_cast<mbarrier*>(
        simulated::shared_of(block, simulated::offset_in_shared(this), sizeof *this));
  }

  void count(int arrivals, int bytes) {
    simulated::expect(pending_ >= arrivals, "an arrival that the barrier does not expect");
    pending_ = static_cast<std::int16_t>(pending_ - arrivals);
    bytes_ += bytes;
    if (pending_ != 0 || bytes_ != 0) return;
    pending_ = static_cast<std::int16_t>(std::abs(arrivals_));
    arrivals_ = static_cast<std::int16_t>(-arrivals_);
  }

 private:
  std::int16_t arrivals_;  ///< Negative in odd phases, so that all fits the real one's 8 bytes.
  std::int16_t pending_;
  int bytes_;
};

inline std::size_t checked_bulk(const void* shared, const void* global, int bytes) {
  simulated::expect(bytes > 0 && bytes % 16 == 0, "a bulk copy that is not of whole chunks");
  const auto size = static_cast<std::size_t>(bytes);
  simulated::check_shared(shared, 16);
  simulated::check_shared(static_cast<const char*>(shared) + size - 16, 16);
  simulated::check_global(global, size, 16);
  return size;
}

/// The copy may land at any time, so its target holds NaNs from now until it does.
inline void load_bulk(void* to, const void* from, int bytes, mbarrier& done) {
  const std::size_t size = checked_bulk(to, from, bytes);
  std::memset(to, 0xFF, size);
  simulated::defer([=, &done] {
    std::memcpy(to, from, size);
    done.count(0, -bytes);
  });
}

inline void store_bulk(void* to, const void* from, int bytes) {
  const std::size_t size = checked_bulk(from, to, bytes);
  simulated::own_groups(simulated::async_kind::bulk_stores).add([=] {
    std::memcpy(to, from, size);
  });
}

inline void commit_stores() { simulated::own_groups(simulated::async_kind::bulk_stores).commit(); }

template <int Pending>
void wait_for_stores() {
  simulated::own_groups(simulated::async_kind::bulk_stores).wait(Pending);
}

// Memory is coherent here, so this goes unchecked.
inline void publish_to_tma() {}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
