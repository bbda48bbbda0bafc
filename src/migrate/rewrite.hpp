// The edits that turn a <<<>>> into a call. They touch only its punctuation, so comments, line
// breaks and line ends stay where they were.
#pragma once

#include <launchfit/model/dims.hpp>

#include "src/migrate/kernel_call.hpp"

namespace cli::migrate {

/// How a launch that fails makes itself known.
enum class on_failure { throws, raises_in_aten, stays_pending };

struct new_launch {
  launchfit::axes split_along;  ///< If empty, it is `exact`.
  on_failure failure = on_failure::throws;
  spelled_call call;
};

class file_rewrite {
 public:
  explicit file_rewrite(const sites::site& first);

  void add(const sites::site& at, const new_launch& launch);

  /// With the include.
  std::vector<edit> edits() const;

 private:
  void rewrite_chevrons(const sites::node& chevrons, const new_launch& launch);
  void rewrite_arguments(const sites::node& list, const new_launch& launch);
  void insert(std::size_t at, std::string text) { edits_.push_back({at, at, std::move(text)}); }
  void replace(const sites::node& token, std::string text) {
    edits_.push_back({token.from, token.to, std::move(text)});
  }
  edit include() const;

  const sites::source_file* file_;
  std::string prefix_;  ///< "lf::", or the namespace in full.
  std::vector<const sites::node*> calls_;
  std::vector<edit> edits_;
  bool uses_adapter_ = false;
};

}  // namespace cli::migrate
