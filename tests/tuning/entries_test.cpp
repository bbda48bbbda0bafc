#include <launchfit/tuning/candidates.hpp>
#include <set>
#include <tuple>

#include "tests/model/kernels.hpp"
#include "tests/support/tuning_entries.hpp"

namespace detail = lf::detail;

namespace {

std::vector<lf::work> unlike_works() {
  return {lf::cover(5000),
          lf::cover(7000),
          lf::strided(5000),
          lf::blocks(5000),
          lf::blocks(5000).items_per_block(100),
          lf::blocks(5000).items_per_block(9000),
          lf::cover(5000, 1),
          lf::cover(5000, 1, 1),
          lf::cover(5000).grid_yz(7),
          lf::cover(5000).any_warp_multiple(),
          lf::cover(5000).wide_index(),
          lf::cover(5000).min_block(100),
          lf::cover(5000).max_block(100),
          lf::cover(5000).max_block(20),
          lf::cover(5000).shared(100),
          lf::cover(5000).shared_per_thread(100),
          lf::cover(5000).shared_per_warp(100),
          lf::cover(5000).shared_for([](lf::dims) { return 0; }),
          lf::cover(5000).requires_sm(70),
          lf::cover(5000).cluster(2),
          lf::cover(5000).cluster(1, 2),
          lf::cover(5000).cooperative(),
          lf::cover(5000).programmatic_dependency(),
          lf::cover(5000).named("another"),
          lf::split(5000, 960),
          lf::split(5000, 1024),
          lf::split(5000, {64, 12}),
          lf::split(5000, {64, 12}, lf::axis::y),
          lf::split(5000, {8, 12, 4}, {lf::axis::x, lf::axis::y, lf::axis::z}),
          lf::cover(5000).block_y(3),
          lf::cover(500, 300).block_y(4),
          lf::cover(500, 300).block_z(4),
          lf::cover(500, 300).grid_z(4),
          lf::cover(500, 300).block_x(24),
          lf::cover(500, 300).block_x(24).any_warp_multiple(),
          lf::strided(500, 300, 20).any_warp_multiple()};
}

const detail::kernel_fit& h100_fit() {
  static const detail::kernel_fit fit = detail::modelled_fit(lf::profile("h100"), kernel_with(72));
  return fit;
}

}  // namespace

TEST_CASE("a size's class is at most half again as large") {
  CHECK(detail::size_class(768) == 768);
  CHECK(detail::size_class(769) == 1024);
  CHECK(detail::size_class(1025) == 1536);
  CHECK(detail::size_class(INT64_MAX) == std::int64_t{1} << 62);
  for (std::int64_t size = 1; size < std::int64_t{1} << 61; size += size / 7 + 1) {
    const std::int64_t rounded = detail::size_class(size);
    REQUIRE((size <= rounded && 2 * rounded <= 3 * size && detail::size_class(rounded) == rounded));
  }
}

TEST_CASE("works that differ in kind, class, name or any modifier have keys of their own") {
  std::set<std::string> lines;
  std::set<std::uint64_t> hashes;
  for (const lf::work& work : unlike_works()) {
    lines.insert(detail::line_of({detail::key_of(h100_fit(), detail::request_of(work)), {}, ""}));
    hashes.insert(detail::tuning_hash().add(detail::request_of(work)).hash());
  }
  CHECK(lines.size() == unlike_works().size());
  CHECK(hashes.size() == unlike_works().size());
}

TEST_CASE("a stored block is permitted exactly if the planner may choose it") {
  for (const lf::work& work : unlike_works()) {
    const detail::launch_request& request = detail::request_of(work);
    std::set<std::tuple<std::int64_t, std::int64_t, std::int64_t>> planners;
    detail::for_each_permitted_block(h100_fit(), request, [&](const lf::extents& block) {
      planners.emplace(block.x, block.y, block.z);
    });
    decltype(planners) stored;
    for (int x = 0; x <= 1100; ++x) {
      for (int y = 0; y <= 1100 && x * y <= 2100; ++y) {
        for (int z = 0; z <= 70 && x * y * z <= 2100; ++z) {
          if (detail::permits(h100_fit(), request, request.block, {x, y, z}))
            stored.emplace(x, y, z);
        }
      }
    }
    CHECK(stored == planners);
  }
}

TEST_CASE("every candidate comes back from its line of text as the shape that was timed") {
  for (const lf::work& work :
       {lf::strided(50000000), lf::strided(1920, 1080), lf::blocks(900), lf::split(900, 768),
        lf::strided(1920, 1080).grid_z(5), lf::strided(90000).grid_yz(7, 3),
        lf::strided(900000).block(96), lf::strided(50000000).cooperative(),
        lf::strided(9000000).cluster(4), lf::cover(70, 70, 70).shared_per_thread(300)}) {
    const detail::launch_request& request = detail::request_of(work);
    const auto candidates = detail::candidates_for(h100_fit(), request, nullptr);
    REQUIRE(candidates.size() > 3);
    CHECK(candidates.front().shape.grid == planned("h100", work, kernel_with(72)).grid);
    for (const detail::candidate& each : candidates) {
      detail::tuned_choice read;
      REQUIRE(detail::read_choice(detail::choice_field(each.choice), read));
      const detail::decision shape = detail::choose_shape(h100_fit(), request, nullptr, &read);
      REQUIRE(shape.is_tuned);
      REQUIRE((!shape.refused && shape.block == each.shape.block && shape.grid == each.shape.grid));
    }
  }
}

TEST_CASE("a line that is cut anywhere never reads as another choice") {
  const detail::tuning_key key = detail::escaped_key({" #odd", "a|b\n%", "r1", "cover", "8"});
  const std::string header = "launchfit tuning 1\n";
  const std::string line = detail::line_of({key, {{256, 4}, 1056}, "remark"});
  for (std::size_t length = 1; length <= line.size(); ++length) {
    const tuning_contents file = parse_tuning(header + line.substr(0, length));
    REQUIRE(file.entries.size() + file.damaged_lines.size() == 1);
    if (file.entries.empty()) continue;
    CHECK(file.entries.front().key == key);
    CHECK(detail::choice_field(file.entries.front().choice) == "block 256 x 4, grid 1056");
  }
  CHECK(parse_tuning(header + line).entries.size() == 1);
}
