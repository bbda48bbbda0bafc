// CMakeLists.txt runs each of these, and checks its exit status.
#include "tests/support/catch.hpp"

TEST_CASE("a case that skips", "[.skips]") { CHECK(skipped("on purpose")); }

TEST_CASE("a case that skips one part and fails in another", "[.skips-and-fails]") {
  CHECK_FALSE(skipped("on purpose"));
}
