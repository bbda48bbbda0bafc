// Catch2 with launchfit's types: how they print, and checks that show a status's message.
#pragma once

#include <launchfit/model.hpp>

#include "tests/support/catch.hpp"

namespace lf = launchfit;

namespace Catch {

template <>
struct StringMaker<lf::dims> {
  static std::string convert(const lf::dims& size) { return lf::detail::text({size}); }
};

template <>
struct StringMaker<lf::reason> {
  static std::string convert(lf::reason code) { return lf::to_string(code); }
};

}  // namespace Catch

inline void require_ok(const lf::status& outcome) {
  INFO(outcome.message());
  REQUIRE(outcome.ok());
}

/// The message must hold every one of `parts`.
inline void check_refused(const lf::status& outcome, lf::reason why,
                          std::initializer_list<std::string> parts = {}) {
  INFO(outcome.message());
  CHECK(outcome.code() == why);
  for (const std::string& part : parts) CHECK_THAT(outcome.message(), contains(part));
}
