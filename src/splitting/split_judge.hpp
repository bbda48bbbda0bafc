// Answers "may this kernel be split?", for `audit`, `migrate` and `run` alike.
#pragma once

#include <set>

#include "src/code/inventory.hpp"
#include "src/code/piece_choice.hpp"
#include "src/code/unpacker.hpp"
#include "src/splitting/disassembler.hpp"
#include "src/splitting/verdict_cache.hpp"

namespace cli {

/// Each kernel that is asked about gets a verdict, which holds for every piece that may run, in
/// every module that defines a kernel of that name.
class split_judge {
 public:
  explicit split_judge(const toolkit& tools) : nvdisasm_(tools) {}

  bool reads_machine_code() const { return nvdisasm_.is_installed(); }

  /// For kernels that have been listed.
  split_verdicts of_kernels(const inventory& code, const std::set<std::string>& keys,
                            const loader& gpu);

  /// For a kernel of the fatbin, cubin or PTX that a program gave the driver.
  split_verdict of_image(std::string_view image, const std::string& symbol, const loader& gpu);

  /// For one that is somewhere in this program or library.
  split_verdict of_file(const std::string& path, const std::string& symbol, const loader& gpu);

 private:
  split_verdict search(const std::vector<code_module>& modules, const std::string& symbol,
                       const loader& gpu);
  void judge_module(const code_module& module, const std::set<std::string>& symbols,
                    const loader& gpu, split_verdicts& found);
  split_verdicts judge_piece(const code_piece& piece, const std::set<std::string>& symbols);
  std::optional<std::set<std::string>> named_in(const code_module& module,
                                                const std::set<std::string>& symbols);

  disassembler nvdisasm_;
  unpacker unpacker_;
  verdict_cache cache_;
};

}  // namespace cli
