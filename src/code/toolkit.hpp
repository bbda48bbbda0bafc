// Finds the programs of the CUDA toolkit, however they were installed.
#pragma once

#include <string>
#include <vector>

namespace cli {

class toolkit {
 public:
  /// `named` is --toolkit: a folder to look in first, or any program in it. Throws
  /// std::runtime_error if there is no such thing.
  explicit toolkit(const std::string& named = "");

  /// The absolute path of each copy, the likeliest first.
  std::vector<std::string> copies_of(const std::string& program) const;

 private:
  std::string first_folder_;
};

}  // namespace cli
