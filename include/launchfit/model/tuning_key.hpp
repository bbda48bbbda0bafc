// What a tuned choice is filed under: as text for the file, and as a hash for a warm launch.
#pragma once

#include <cstdint>
#include <launchfit/model/kernel_fit.hpp>
#include <launchfit/model/request.hpp>
#include <launchfit/model/rules.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct tuning_key {
  std::string gpu;
  std::string kernel;
  std::string resources;
  std::string work;
  std::string size;

  /// Whether both are for the same launch, on whatever GPU and from whatever build.
  bool is_same_launch(const tuning_key& other) const {
    return kernel == other.kernel && work == other.work && size == other.size;
  }
  bool operator==(const tuning_key& other) const {
    return is_same_launch(other) && gpu == other.gpu && resources == other.resources;
  }
};

/// Rounds up to 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on. Sizes of one class share a choice.
inline std::int64_t size_class(std::int64_t size) {
  if (size <= 4) return size;
  const std::int64_t below = smaller(size, std::int64_t{1} << 62) - 1;
  const auto high = static_cast<int>(below >> 31);
  const int shift = (high != 0 ? 31 + log2_of(high) : log2_of(static_cast<int>(below))) - 1;
  return ((below >> shift) + 1) << shift;
}

/// Calls `visit(name, value)` for each modifier that is part of the key, with 0 if it is absent.
/// Shared bytes count by their class, since they often follow the size.
template <class Visit>
void for_each_modifier(const request& work, Visit visit) {
  visit("any_warp_multiple", work.any_warp_multiple ? 1 : 0);
  visit("wide_index", work.wide_index ? 1 : 0);
  if (work.plain) return;
  visit("min_block", work.min_threads > 1 ? work.min_threads : 0);
  visit("max_block", work.max_threads < most_threads_per_block ? work.max_threads : 0);
  visit("block_x", work.block.x);
  visit("block_y", work.block.y);
  visit("block_z", work.block.z);
  visit("shared", size_class(work.shared_bytes));
  visit("shared_per_thread", size_class(work.shared_bytes_per_thread));
  visit("shared_per_warp", size_class(work.shared_bytes_per_warp));
  visit("shared_for", work.shared_for ? 1 : 0);
  visit("requires_sm", work.required_sm);
  visit("cluster_x", work.modes.cluster.x);
  visit("cluster_y", work.modes.cluster.y);
  visit("cluster_z", work.modes.cluster.z);
  visit("cooperative", work.modes.cooperative ? 1 : 0);
  visit("programmatic_dependency", work.modes.programmatic_dependency ? 1 : 0);
}

inline std::string gpu_field(const device_limits& gpu) {
  return text({describe(gpu), ", ", counted(gpu.sm_count, "SM")});
}

inline std::string resources_field(const kernel_resources& kernel) {
  return text({"r", kernel.registers, " s", kernel.static_shared, " t", kernel.max_threads});
}

inline std::string work_field(const request& work) {
  const char* const kinds[] = {"cover", "strided", "blocks", "exact"};
  std::string field = kinds[static_cast<int>(work.kind)];
  if (work.counts_items_on(0)) field += text({" ", int{work.rank}, "-D"});
  for_each_modifier(work, [&](const char* name, std::int64_t value) {
    if (value != 0) field += text({" ", name, "=", value});
  });
  return field;
}

inline std::string size_field(const extents& size) {
  return text({extents(size_class(size.x), size_class(size.y), size_class(size.z))});
}

LAUNCHFIT_COLD inline tuning_key key_of(const kernel_fit& fit, const request& work) {
  return {gpu_field(fit.gpu), kernel_name(fit, work), resources_field(fit.kernel), work_field(work),
          size_field(work.size)};
}

/// Stands for a key within one process. A collision could cost only speed; see `try_choice`.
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

  tuning_hash& add(const request& work) {
    const std::int64_t kind = 4 * static_cast<int>(work.kind) + work.rank;
    add(size_class(work.size.x) ^ kind << 56);
    if (work.size.y != 1 || work.size.z != 1)
      add(size_class(work.size.y)).add(size_class(work.size.z));
    int place = 0;
    for_each_modifier(work, [&](const char* /*name*/, std::int64_t value) {
      ++place;
      if (value != 0) add(place).add(value);
    });
    for (const char* letter = work.name; letter != nullptr && *letter != '\0'; ++letter) {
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
