// Random kernels and work against the rules as the manual states them, written out again here.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "tests/model/kernels.hpp"

namespace {

using triple = std::array<std::int64_t, 3>;
enum class kind { cover, strided, blocks, exact };

struct scenario {
  lf::device_limits gpu;
  lf::kernel_resources kernel;
  kind type = kind::cover;
  std::size_t rank = 1;
  triple size{{1, 1, 1}};
  triple pin{{0, 0, 0}};
  std::int64_t min_block = 1;
  std::int64_t max_block = 4096;
  bool any_warp_multiple = false;
  bool wide_index = false;
  std::int64_t shared = 0;
  std::int64_t per_thread = 0;
  std::int64_t per_warp = 0;
  std::int64_t per_halo_cell = 0;

  bool has_items(std::size_t axis) const {
    return axis < rank && (type == kind::cover || type == kind::strided);
  }

  /// 0 if the planner may choose it.
  std::int64_t fixed(std::size_t axis) const {
    const std::size_t free_axes = type == kind::blocks ? 1 : rank;
    return pin[axis] != 0 || axis < free_axes ? pin[axis] : 1;
  }
  triple fixed() const { return {{fixed(0), fixed(1), fixed(2)}}; }
};

class scenario_source {
 public:
  explicit scenario_source(unsigned seed) : random_(seed) {}

  scenario next() {
    scenario s;
    s.gpu = lf::profiles()[random_() % lf::profiles().size()].limits;
    s.kernel = kernel_with(static_cast<int>(spread(255)), one_in(4) ? spread(49152) : 0,
                           one_in(4) ? static_cast<int>(spread(1024)) : 1024);
    s.type = static_cast<kind>(one_in(2) ? random_() % 2 : random_() % 4);
    s.rank = s.type == kind::exact ? 3 : 1 + random_() % 3;
    for (std::size_t axis = 0; axis < s.rank; ++axis) s.size[axis] = extent(axis);
    if (s.rank == 1 && one_in(4)) s.size = {{s.size[0], spread(70000), spread(70000)}};
    if (s.rank == 2 && one_in(4)) s.size[2] = spread(70000);
    if (s.type == kind::exact || one_in(8)) {
      s.pin = {{spread(1100), spread(16), one_in(2) ? 1 : spread(70)}};
    } else if (one_in(6)) {
      s.pin = {{spread(1100), 0, 0}};
    } else if (one_in(6)) {
      s.pin = {
          {one_in(3) ? spread(100) : 0, one_in(2) ? spread(100) : 0, one_in(2) ? spread(70) : 0}};
    }
    if (one_in(5)) s.min_block = spread(1100);
    if (one_in(5)) s.max_block = spread(1100);
    s.any_warp_multiple = one_in(3);
    s.wide_index = one_in(3);
    if (one_in(4)) s.shared = spread(250000);
    if (one_in(4)) s.per_thread = spread(3000);
    if (one_in(6)) s.per_warp = spread(20000);
    if (one_in(6)) s.per_halo_cell = spread(1000);
    return s;
  }

 private:
  bool one_in(unsigned n) { return random_() % n == 0; }

  /// From 1 to `most`, evenly on a logarithmic scale.
  std::int64_t spread(double most) {
    return std::llround(std::pow(most, static_cast<double>(random_() % 1000001) / 1e6));
  }

  /// Often near a limit: of the int index, or of the grid.
  std::int64_t extent(std::size_t axis) {
    if (one_in(12)) return (std::int64_t{1} << (one_in(2) ? 30 : 31)) - spread(1e6) + 100;
    if (one_in(12)) return 65535 * spread(1100) + (one_in(2) ? 1 : 0);
    return spread(axis == 0 && one_in(4) ? 5e12 : 2e5);
  }

  std::mt19937 random_;
};

lf::work to_work(const scenario& s) {
  const auto make = [&](auto factory) {
    if (s.rank == 1) return factory(s.size[0]).grid_yz(s.size[1], s.size[2]);
    return s.rank == 2 ? factory(s.size[0], s.size[1]).grid_z(s.size[2])
                       : factory(s.size[0], s.size[1], s.size[2]);
  };
  const lf::extents pin{s.pin[0], s.pin[1], s.pin[2]};
  lf::work work = lf::exact({s.size[0], s.size[1], s.size[2]}, pin);
  if (s.type == kind::cover) work = make([](auto... size) { return lf::cover(size...); });
  if (s.type == kind::strided) work = make([](auto... size) { return lf::strided(size...); });
  if (s.type == kind::blocks) work = make([](auto... size) { return lf::blocks(size...); });
  if (pin.x != 0) work = work.block_x(pin.x);
  if (pin.y != 0) work = work.block_y(pin.y);
  if (pin.z != 0) work = work.block_z(pin.z);
  if (s.any_warp_multiple) work = work.any_warp_multiple();
  if (s.wide_index) work = work.wide_index();
  if (const std::int64_t cell = s.per_halo_cell) {
    work = work.shared_for([cell](lf::dims block) { return cell * (block.x + 2) * (block.y + 4); });
  }
  return work.min_block(s.min_block)
      .max_block(s.max_block)
      .shared(s.shared)
      .shared_per_thread(s.per_thread)
      .shared_per_warp(s.per_warp);
}

std::int64_t product(const triple& size) { return size[0] * size[1] * size[2]; }
std::int64_t blocks_to_cover(std::int64_t items, std::int64_t block) {
  return (items + block - 1) / block;
}

std::int64_t shared_bytes(const scenario& s, const triple& block) {
  return s.shared + s.per_thread * product(block) +
         s.per_warp * blocks_to_cover(product(block), 32) +
         s.per_halo_cell * (block[0] + 2) * (block[1] + 4);
}

bool permits(const scenario& s, const triple& block) {
  const std::int64_t threads = product(block);
  if (threads < s.min_block || threads > s.max_block) return false;
  if (product(s.fixed()) != 0) return block == s.fixed();
  std::int64_t pinned = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (s.fixed(axis) != 0 && block[axis] != s.fixed(axis)) return false;
    pinned *= std::max<std::int64_t>(s.fixed(axis), 1);
  }
  std::int64_t first_full_warp = pinned;
  while (first_full_warp < 32) first_full_warp *= 2;
  if (threads < 32 &&
      first_full_warp <= std::min<std::int64_t>(s.kernel.max_threads, s.max_block)) {
    return false;
  }
  const std::int64_t chosen = threads / pinned;
  return (chosen & (chosen - 1)) == 0 || (s.any_warp_multiple && threads % 32 == 0);
}

std::int64_t wave(const scenario& s, const triple& block) {
  if (block[2] > 64 || product(block) > 1024) return 0;
  return std::int64_t{s.gpu.sm_count} * lf::blocks_per_sm(s.gpu, s.kernel,
                                                          static_cast<int>(product(block)),
                                                          shared_bytes(s, block));
}

constexpr std::int64_t grid_limits[] = {2147483647, 65535, 65535};

bool legal_axis(const scenario& s, std::size_t axis, std::int64_t blocks, std::int64_t block) {
  const bool index_safe = s.wide_index || !s.has_items(axis) ||
                          s.size[axis] + blocks * block <= (std::int64_t{1} << 31);
  return blocks >= 1 && blocks <= grid_limits[axis] && index_safe;
}

bool fits(const scenario& s, const triple& block) {
  if (!permits(s, block) || wave(s, block) == 0) return false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::int64_t fewest = s.size[axis];
    if (s.has_items(axis)) fewest = blocks_to_cover(s.size[axis], block[axis]);
    if (s.has_items(axis) && s.type == kind::strided) {
      fewest = std::min({fewest, wave(s, block), grid_limits[axis]});
    }
    if (!legal_axis(s, axis, fewest, block[axis])) return false;
  }
  return true;
}

bool any_block_fits(const scenario& s) {
  const auto first = [&](std::size_t axis) { return std::max<std::int64_t>(s.fixed(axis), 1); };
  const auto last = [&](std::size_t axis) { return s.fixed(axis) != 0 ? s.fixed(axis) : 1024; };
  for (std::int64_t x = first(0); x <= last(0); ++x) {
    for (std::int64_t y = first(1); y <= last(1) && x * y <= 1024; ++y) {
      for (std::int64_t z = first(2); z <= last(2) && x * y * z <= 1024; ++z) {
        if (fits(s, {{x, y, z}})) return true;
      }
    }
  }
  return false;
}

bool is_right(const scenario& s, const lf::launch_plan& plan) {
  const triple block{{plan.block.x, plan.block.y, plan.block.z}};
  const triple grid{{plan.grid.x, plan.grid.y, plan.grid.z}};
  bool right = fits(s, block) &&
               static_cast<std::int64_t>(plan.shared_bytes) == shared_bytes(s, block) &&
               std::int64_t{plan.blocks_per_sm} * s.gpu.sm_count == wave(s, block);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t whole =
        s.has_items(axis) ? blocks_to_cover(s.size[axis], block[axis]) : s.size[axis];
    const bool may_shrink = s.has_items(axis) && s.type == kind::strided;
    right = right && legal_axis(s, axis, grid[axis], block[axis]) &&
            (may_shrink ? grid[axis] <= whole : grid[axis] == whole);
  }
  return right;
}

}  // namespace

TEST_CASE("every plan is permitted, legal, and covers its work") {
  scenario_source source(1);
  int plans = 0;
  for (int trial = 0; trial < 200000; ++trial) {
    const scenario s = source.next();
    const lf::result<lf::launch_plan> plan = lf::try_plan(s.gpu, s.kernel, to_work(s));
    if (!plan.ok()) continue;
    ++plans;
    if (!is_right(s, *plan)) FAIL("trial " << trial << ": " << lf::explain(*plan));
  }
  CHECK(plans > 50000);
}

TEST_CASE("nothing is refused when a permitted shape fits") {
  scenario_source source(2);
  int refusals = 0;
  for (int trial = 0; trial < 40000; ++trial) {
    const scenario s = source.next();
    const lf::status outcome = lf::try_plan(s.gpu, s.kernel, to_work(s));
    if (outcome.ok()) continue;
    ++refusals;
    if (any_block_fits(s)) FAIL("trial " << trial << ": " << outcome.message());
  }
  CHECK(refusals > 10000);
}
