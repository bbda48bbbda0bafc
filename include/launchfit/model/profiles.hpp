// Finds a built-in profile by a name as people type it.
#pragma once

#include <launchfit/model/profile_table.hpp>
#include <numeric>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// "Jetson_TX2", "jetson tx2" and "jetson-tx2" all become "jetsontx2".
inline std::string fold_name(const std::string& name) {
  std::string folded;
  for (const char c : name) {
    if (c == '-' || c == '_' || c == ' ' || c == '\t' || c == '\r' || c == '\n') continue;
    folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return folded;
}

/// The edits that turn `typed` into some part of `name`, so that "orin" is near every Orin.
inline std::size_t edits_to_part_of(const std::string& typed, const std::string& name) {
  std::vector<std::size_t> costs(typed.size() + 1);
  std::iota(costs.begin(), costs.end(), std::size_t{0});
  std::size_t fewest = costs.back();
  for (const char c : name) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const std::size_t replace = diagonal + (typed[i - 1] == c ? 0 : 1);
      diagonal = costs[i];
      costs[i] = smaller(replace, smaller(costs[i], costs[i - 1]) + 1);
    }
    fewest = smaller(fewest, costs.back());
  }
  return fewest;
}

/// The profiles that tie for nearest, as a list.
inline std::string nearest_profiles(const std::string& folded) {
  std::string nearest;
  std::size_t fewest = SIZE_MAX;
  for (const profile_entry& entry : profiles()) {
    const std::size_t edits = edits_to_part_of(folded, fold_name(entry.id));
    if (edits < fewest) nearest = entry.id;
    if (edits == fewest) nearest += text({", ", entry.id});
    fewest = smaller(fewest, edits);
  }
  return nearest;
}

inline result<const profile_entry*> find_profile(const std::string& name) {
  const std::string folded = fold_name(name);
  for (const profile_entry& entry : profiles()) {
    if (folded == fold_name(entry.id) || folded == fold_name(entry.limits.name)) return &entry;
  }
  return status(reason::unknown_profile, text({"No profile is named \"", name,
                                               "\". Nearest: ", nearest_profiles(folded), "."}));
}

}  // namespace detail

/// The limits of a built-in profile. Case, spaces, hyphens and underscores do not matter.
LAUNCHFIT_NODISCARD inline result<device_limits> try_profile(const std::string& name) {
  const result<const profile_entry*> found = detail::find_profile(name);
  if (!found.ok()) return status(found);
  return found.value()->limits;
}

#if LAUNCHFIT_HAS_EXCEPTIONS
inline device_limits profile(const std::string& name) {
  return detail::value_or_throw(try_profile(name));
}
#endif

LAUNCHFIT_END_NAMESPACE
