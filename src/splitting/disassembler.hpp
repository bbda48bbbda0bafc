// Runs NVIDIA's nvdisasm. Each version reads other architectures, so there may be several.
#pragma once

#include <map>
#include <optional>

#include "src/code/toolkit.hpp"
#include "src/devices/architecture.hpp"
#include "src/splitting/sass_listing.hpp"

namespace cli {

class disassembler {
 public:
  explicit disassembler(toolkit tools) : tools_(std::move(tools)) {}

  bool is_installed() const { return !copies().empty(); }

  /// Throws std::runtime_error, which says what to install, if no copy can read it.
  splitting::sass_listing listing_of(std::string_view cubin, architecture target,
                                     bool follows_jump_tables);

  /// Completes "Install ...". sm_0 stands for any GPU.
  static std::string what_to_install(int sm);

 private:
  std::vector<std::string> copies() const;

  toolkit tools_;
  std::optional<std::vector<std::string>> newest_first_;
  std::map<int, std::size_t> last_to_read_;  ///< By architecture, an index into that.
};

}  // namespace cli
