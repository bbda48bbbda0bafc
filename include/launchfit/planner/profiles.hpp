// Finds a built-in profile by a name as people type it.
#pragma once

#include <launchfit/model/profiles.hpp>
#include <launchfit/planner/profile_table.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// "Jetson_TX2", "jetson tx2" and "jetson-tx2" all become "jetsontx2".
LAUNCHFIT_COLD inline std::string fold_name(const std::string& name) {
  std::string folded;
  for (const char c : name) {
    if (c == '-' || c == '_' || c == ' ' || c == '\t' || c == '\r' || c == '\n') continue;
    folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return folded;
}

/// The edits that turn `typed` into some part of `name`, so that "orin" is near every Orin.
LAUNCHFIT_COLD inline std::size_t edits_to_part_of(const std::string& typed,
                                                   const std::string& name) {
  constexpr std::size_t max_letters = 64;  // The rest of a longer one is ignored.
  const std::size_t letters = smaller(typed.size(), max_letters);
  std::size_t costs[max_letters + 1];
  for (std::size_t i = 0; i <= letters; ++i) costs[i] = i;
  std::size_t fewest = letters;
  for (const char c : name) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i <= letters; ++i) {
      const std::size_t replace = diagonal + (typed[i - 1] == c ? 0 : 1);
      diagonal = costs[i];
      costs[i] = smaller(replace, smaller(costs[i], costs[i - 1]) + 1);
    }
    fewest = smaller(fewest, costs[letters]);
  }
  return fewest;
}

/// Names the profiles that tie for nearest.
LAUNCHFIT_COLD inline status unknown_profile(const char* prefix, const std::string& name) {
  const std::string folded = fold_name(name);
  std::string nearest;
  std::size_t fewest = SIZE_MAX;
  for (const profile_row& row : profile_rows()) {
    const std::size_t edits = edits_to_part_of(folded, fold_name(row.id));
    if (edits < fewest) nearest.clear();
    if (edits <= fewest) append(nearest, {nearest.empty() ? "" : ", ", row.id});
    fewest = smaller(fewest, edits);
  }
  return failure_of(reason::unknown_profile,
                    {prefix, "No profile is named \"", name, "\". Nearest: ", nearest, "."});
}

/// Null if there is none.
LAUNCHFIT_COLD inline const profile_row* find_profile_row(const std::string& name) {
  const std::string folded = fold_name(name);
  for (const profile_row& row : profile_rows()) {
    if (folded == fold_name(row.id) || folded == fold_name(row.name)) return &row;
  }
  return nullptr;
}

}  // namespace detail

#ifdef LAUNCHFIT_DEFINE_API
LAUNCHFIT_BEGIN_FORM

LAUNCHFIT_API const std::vector<profile_entry>& profiles() {
  // Never destroyed, so that static destructors may still use it.
  static const auto* const all = [] {
    auto* const entries = new std::vector<profile_entry>;
    for (const detail::profile_row& row : detail::profile_rows())
      entries->push_back({row.id, detail::limits_in(row), row.evidence});
    return entries;
  }();
  return *all;
}

LAUNCHFIT_API result<device_limits> try_profile(const std::string& name) {
  const detail::profile_row* const row = detail::find_profile_row(name);
  if (row == nullptr) return detail::unknown_profile("", name);
  return detail::limits_in(*row);
}

LAUNCHFIT_END_FORM
#endif

LAUNCHFIT_END_NAMESPACE
