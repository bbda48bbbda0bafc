// When two results in a buffer count as the same.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <launchfit/model/text.hpp>
#include <launchfit/verify/buffer.hpp>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A result near 0 is often the difference of larger terms, whose size this estimates. It is the
/// lower quartile of what the kernel wrote, so that neither outliers nor masks of -1e9 raise it.
inline double typical_magnitude(const buffer_facts& facts, const char* before, const char* after) {
  std::vector<double> magnitudes;
  for (std::size_t at = 0; at < facts.bytes(); at += facts.number_bytes) {
    const double value = facts.value_of(after + at);
    const bool written = std::memcmp(before + at, after + at, facts.number_bytes) != 0;
    if (written && std::isfinite(value) && value != 0) magnitudes.push_back(std::fabs(value));
  }
  const bool has_others = facts.bytes() > facts.number_bytes;
  if (magnitudes.empty() || (magnitudes.size() == 1 && has_others)) return 0;
  const auto quartile = magnitudes.begin() + static_cast<std::ptrdiff_t>(magnitudes.size() / 4);
  std::nth_element(magnitudes.begin(), quartile, magnitudes.end());
  return *quartile;
}

inline std::string number_text(double value) {
  char digits[32];
  (void)std::snprintf(digits, sizeof digits, "%.10g", value);
  return digits;
}

class expected_result {
 public:
  expected_result() = default;

  /// From a buffer's contents before and after the run that the others must agree with.
  expected_result(const buffer_facts& facts, const char* before, const char* after)
      : facts_(facts), bytes_(after, after + facts.bytes()) {
    if (is_tolerant() && facts.value_of != nullptr)
      slack_ = facts.absolute + facts.relative * typical_magnitude(facts, before, after);
  }

  /// "element 7 is 3, not 4", or nothing if all agree.
  std::string first_difference(const char* actual) const {
    if (std::equal(bytes_.begin(), bytes_.end(), actual)) return {};
    for (std::size_t at = 0; at < bytes_.size(); at += facts_.number_bytes) {
      if (std::memcmp(&bytes_[at], actual + at, facts_.number_bytes) == 0) continue;
      if (facts_.value_of == nullptr) {
        return text({place_of(at), " has other bytes",
                     is_tolerant() ? " (within() needs a buffer of numbers)" : ""});
      }
      const double wanted = facts_.value_of(&bytes_[at]);
      const double got = facts_.value_of(actual + at);
      if (!is_near(got, wanted))
        return text({place_of(at), " is ", number_text(got), ", not ", number_text(wanted)});
    }
    return {};
  }

 private:
  bool is_tolerant() const { return facts_.relative > 0 || facts_.absolute > 0; }

  bool is_near(double got, double wanted) const {
    if (!is_tolerant()) return false;
    if (!std::isfinite(wanted)) return std::isnan(wanted) && std::isnan(got);
    return std::fabs(got - wanted) <= slack_ + facts_.relative * std::fabs(wanted);
  }

  std::string place_of(std::size_t at) const {
    std::string element = text({"element ", at / facts_.element_bytes});
    if (facts_.number_bytes == facts_.element_bytes) return element;
    return text({"number ", at % facts_.element_bytes / facts_.number_bytes + 1, " of ", element});
  }

  buffer_facts facts_{};
  std::vector<char> bytes_;
  double slack_ = 0;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
