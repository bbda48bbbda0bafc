// Reads whatever the audit is given, down through folders and archives.
#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "src/code/inventory.hpp"
#include "src/code/toolkit.hpp"

namespace cli {

struct reading_options {
  toolkit tools;
  std::set<int> gpu_sms;  ///< What PTX is compiled for.
};

/// Throws std::runtime_error with the cause if `path` itself cannot be read. Whatever within it
/// cannot be read is listed as not judged.
void read_input(const std::string& path, const reading_options& options, inventory& found);

/// Throws with the file's name and the cause.
inventory read_inputs(const std::vector<std::string>& paths, const reading_options& options);

/// Throws with the reason why there are none.
void require_kernels(const inventory& code);

template <class Read>
auto naming_the_file(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::runtime_error& problem) {
    throw std::runtime_error("Cannot read " + path + ": " + problem.what() + ".");
  }
}

}  // namespace cli
