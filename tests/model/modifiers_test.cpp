#include <launchfit/model/modifiers.hpp>
#include <regex>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

TEST_CASE("the list of modifiers is that of the class") {
  const std::string header = contents_of(WORK_HEADER);
  const std::regex member("\n  LAUNCHFIT_NODISCARD work (\\w+)\\(");
  std::set<std::string> declared;
  for (std::sregex_iterator each(header.begin(), header.end(), member), end; each != end; ++each)
    declared.insert((*each)[1]);
  std::set<std::string> listed;
  for (const auto& each : launchfit::detail::modifiers) listed.insert(each.name);
  CHECK(listed == declared);
}
