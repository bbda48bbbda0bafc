// Every modifier of `work`, for tools that read launches in source. The library does not include
// it.
#pragma once

#include <launchfit/model/work.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// What a modifier's arguments decide.
enum class modifier_role {
  block,
  shared,
  other,    ///< Something else that bears on whether the launch fits.
  nothing,  ///< Nothing that does, if the grid is within its limits.
  opaque,   ///< Something that only running the program can tell.
};

struct modifier {
  const char* name;
  modifier_role role;
  work (*apply)(const work&, const extents& arguments);  ///< Null for the last two roles.
};

template <work (work::*Modifier)(std::int64_t) const>
work with_number(const work& from, const extents& arguments) {
  return (from.*Modifier)(arguments.x);
}

template <work (work::*Modifier)() const>
work with_flag(const work& from, const extents&) {
  return (from.*Modifier)();
}

inline work with_block(const work& from, const extents& size) { return from.block(size); }
inline work with_cluster(const work& from, const extents& size) { return from.cluster(size); }
inline work with_sm(const work& from, const extents& sm) {
  return from.requires_sm(static_cast<int>(sm.x));
}

/// A test holds this to the members of `work`.
constexpr modifier modifiers[] = {
    {"block", modifier_role::block, with_block},
    {"block_x", modifier_role::block, with_number<&work::block_x>},
    {"block_y", modifier_role::block, with_number<&work::block_y>},
    {"block_z", modifier_role::block, with_number<&work::block_z>},
    {"min_block", modifier_role::block, with_number<&work::min_block>},
    {"shared", modifier_role::shared, with_number<&work::shared>},
    {"shared_per_thread", modifier_role::shared, with_number<&work::shared_per_thread>},
    {"shared_per_warp", modifier_role::shared, with_number<&work::shared_per_warp>},
    {"max_block", modifier_role::other, with_number<&work::max_block>},
    {"cluster", modifier_role::other, with_cluster},
    {"requires_sm", modifier_role::other, with_sm},
    {"cooperative", modifier_role::other, with_flag<&work::cooperative>},
    {"any_warp_multiple", modifier_role::other, with_flag<&work::any_warp_multiple>},
    {"programmatic_dependency", modifier_role::other, with_flag<&work::programmatic_dependency>},
    {"items_per_block", modifier_role::nothing, nullptr},
    {"named", modifier_role::nothing, nullptr},
    {"wide_index", modifier_role::nothing, nullptr},
    {"grid_yz", modifier_role::nothing, nullptr},
    {"grid_z", modifier_role::nothing, nullptr},
    {"attributes", modifier_role::nothing, nullptr},
    {"shared_for", modifier_role::opaque, nullptr},
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
