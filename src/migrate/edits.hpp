// Changes to a text, and the diff that shows them.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace cli::migrate {

/// Its message is a sentence that says why.
struct cannot_rewrite : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct edit {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string with;
};

/// With a comma between them, and before the first if it `has_earlier`.
std::string comma_separated(const std::vector<std::string>& items, bool has_earlier = false);

/// "\r\n" or "\n", as its first line has.
std::string line_end_of(const std::string& text);

/// The edits may come in any order, but must not overlap. Insertions at one place keep their order.
std::string edited(const std::string& text, std::vector<edit> edits);

/// For `git apply` or `patch -p1`.
std::string unified_diff(const std::string& path, const std::string& text, std::vector<edit> edits);

}  // namespace cli::migrate
