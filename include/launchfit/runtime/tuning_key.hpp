// What a tuned choice is filed under: as text for the file, and as a hash for a warm launch.
#pragma once

#include <cstdint>
#include <launchfit/model/request.hpp>
#include <launchfit/planner/kernel_fit.hpp>
#include <launchfit/planner/rules.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The resources of a key that entries from every build serve.
constexpr const char* any_resources = "any";

struct tuning_key {
  std::string gpu;
  std::string kernel;
  std::string resources;
  std::string work;
  std::string size;

  /// Whether both are for the same launch, on whatever GPU and from whatever build.
  LAUNCHFIT_COLD bool is_same_launch(const tuning_key& other) const {
    return kernel == other.kernel && work == other.work && size == other.size;
  }
  LAUNCHFIT_COLD bool operator==(const tuning_key& other) const {
    return is_same_launch(other) && gpu == other.gpu && resources == other.resources;
  }
};

/// Whether the work is well formed, and leaves its block or its grid open.
inline bool leaves_a_choice(const launch_request& request) {
  return LAUNCHFIT_LIKELY(request.plain) ||
         (request.mistake == nullptr && !request.empty() &&
          (request.kind == work_kind::strided || !request.block_is_pinned()));
}

/// Rounds up to 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on. Sizes of one class share a choice.
inline std::int64_t round_up_to_class(std::int64_t size) {
  if (LAUNCHFIT_UNLIKELY(size <= 4)) return size;
  const std::int64_t below = smaller(size, std::int64_t{1} << 62) - 1;
  const auto high = static_cast<int>(below >> 31);
  const int shift = (high != 0 ? 31 + log2_of(high) : log2_of(static_cast<int>(below))) - 1;
  return ((below >> shift) + 1) << shift;
}

/// The same, compiled once, for all but a launch's usual path.
LAUNCHFIT_NOINLINE inline std::int64_t size_class(std::int64_t size) {
  return round_up_to_class(size);
}

/// Calls `visit(name, value)` for each modifier that is part of the key, with 0 if it is absent.
/// Shared bytes and items count by their class, since they often follow the size.
template <class Visit>
void for_each_modifier(const launch_request& request, Visit visit) {
  visit("any_warp_multiple", request.any_warp_multiple ? 1 : 0);
  visit("wide_index", request.wide_index ? 1 : 0);
  if (request.kind == work_kind::split) {
    const auto along = [&](int axis) { return request.split_axes.has(axis) ? 1 : 0; };
    visit("from_x", request.original.x);
    visit("from_y", request.original.y > 1 ? request.original.y : 0);
    visit("from_z", request.original.z > 1 ? request.original.z : 0);
    visit("axes", along(0) + 2 * along(1) + 4 * along(2));
  }
  if (LAUNCHFIT_LIKELY(request.plain)) return;
  // Where only x is free, pinning it pins the whole block.
  const auto pin = [&](int axis) {
    return request.is_pinned[axis] || (request.flat() && request.is_pinned[0]) ? request.block[axis]
                                                                               : 0;
  };
  visit("min_block", request.min_threads > 1 ? request.min_threads : 0);
  visit("max_block", request.max_threads < max_threads_per_block ? request.max_threads : 0);
  visit("block_x", pin(0));
  visit("block_y", pin(1));
  visit("block_z", pin(2));
  visit("shared", size_class(request.shared_bytes));
  visit("shared_per_thread", size_class(request.shared_bytes_per_thread));
  visit("shared_per_warp", size_class(request.shared_bytes_per_warp));
  visit("shared_for", request.shared_for ? 1 : 0);
  visit("requires_sm", request.required_sm);
  visit("cluster_x", request.modes.cluster.x);
  visit("cluster_y", request.modes.cluster.y);
  visit("cluster_z", request.modes.cluster.z);
  visit("cooperative", request.modes.cooperative ? 1 : 0);
  visit("programmatic_dependency", request.modes.programmatic_dependency ? 1 : 0);
  visit("items_per_block", size_class(request.items_per_block));
}

LAUNCHFIT_COLD inline std::string gpu_field(const device_limits& gpu) {
  return text({describe(gpu), ", ", counted(gpu.sm_count, "SM")});
}

LAUNCHFIT_COLD inline std::string resources_field(const kernel_resources& kernel) {
  return text({"r", kernel.registers, " s", kernel.static_shared, " t", kernel.max_threads});
}

LAUNCHFIT_COLD inline void add_modifier(std::string& field, const char* name, std::int64_t value) {
  if (value != 0) append(field, {" ", name, "=", value});
}

LAUNCHFIT_COLD inline std::string work_field(const launch_request& request) {
  const char* const kinds[] = {"cover", "strided", "blocks", "exact", "split"};
  std::string field = kinds[static_cast<int>(request.kind)];
  if (request.counts_items_on(0)) append(field, {" ", int{request.rank}, "-D"});
  for_each_modifier(
      request, [&](const char* name, std::int64_t value) { add_modifier(field, name, value); });
  return field;
}

LAUNCHFIT_COLD inline std::string size_field(const extents& size) {
  return text({extents(size_class(size.x), size_class(size.y), size_class(size.z))});
}

LAUNCHFIT_COLD inline tuning_key key_of(const kernel_fit& fit, const launch_request& request) {
  return {gpu_field(fit.gpu), kernel_name(fit, request), resources_field(fit.kernel),
          work_field(request), size_field(request.size)};
}

/// Stands for a key within one process. A collision could cost only speed; a choice is checked
/// on every launch.
class tuning_hash {
 public:
  tuning_hash& add(std::int64_t number) {
    state_ = (state_ ^ static_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15U;
    state_ ^= state_ >> 32U;
    return *this;
  }

  tuning_hash& add(const void* address) {
    return add(static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address)));
  }

  tuning_hash& add(const launch_request& request) {
    const std::int64_t kind = 4 * static_cast<int>(request.kind) + request.rank;
    add(round_up_to_class(request.size.x) ^ kind << 56);
    if (LAUNCHFIT_UNLIKELY(request.size.y != 1 || request.size.z != 1))
      add(size_class(request.size.y)).add(size_class(request.size.z));
    std::int64_t place = 0;
    for_each_modifier(request, [&](const char* /*name*/, std::int64_t value) {
      ++place;
      if (LAUNCHFIT_UNLIKELY(value != 0)) add(value ^ place << 56);
    });
    for (const char* letter = request.name; letter != nullptr && *letter != '\0'; ++letter) {
      state_ = 33 * state_ + static_cast<unsigned char>(*letter);
    }
    return *this;
  }

  std::uint64_t hash() const { return state_; }
  bool operator==(const tuning_hash& other) const { return state_ == other.state_; }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
