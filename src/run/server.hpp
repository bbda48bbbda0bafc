// Answers the preloaded library in every process of the program, one question at a time.
#pragma once

#include <iosfwd>
#include <map>
#include <set>

#include "src/code/inventory.hpp"
#include "src/run/recording.hpp"
#include "src/splitting/split_judge.hpp"

namespace cli::run {

class run_server {
 public:
  /// `board_code` is what --code gave. It listens from here on, and answers once it is asked to.
  run_server(inventory board_code, const toolkit& tools, std::ostream& messages);
  ~run_server();
  run_server(const run_server&) = delete;
  run_server& operator=(const run_server&) = delete;

  const std::string& socket_name() const { return socket_name_; }
  protocol::shared_page& page() const { return *page_; }
  bool reads_machine_code() const { return judge_.reads_machine_code(); }
  void shrink(const std::vector<std::string>& names);
  void record_to(const std::string& path) { recording_.emplace(path, *page_); }

  /// Returns false if nothing was asked in that time. A process that goes away meanwhile does no
  /// harm.
  bool answer_one(int milliseconds);

  /// Prints the summary, unless it has.
  void conclude();

 private:
  protocol::message answer(const protocol::message& question);
  protocol::board_figures figures_for(const std::string& symbol, const std::string& library);
  protocol::message answer_about_code(const protocol::message& question);
  off_t add_site(const protocol::message& question);
  bool is_to_shrink(const std::string& symbol);
  void report_launch(const protocol::kernel_report& report);
  void print(const std::string& lines);
  std::string summary() const;

  std::string socket_name_;
  descriptor listener_;
  descriptor page_file_;
  protocol::shared_page* page_ = nullptr;
  std::ostream& messages_;
  inventory board_code_;
  std::multimap<std::string, const kernel_code*> board_kernels_;  ///< By demangled name.
  std::set<std::string> missing_from_board_;
  split_judge judge_;
  std::set<std::pair<int, std::string>> reported_;
  std::map<std::string, bool> names_to_shrink_;  ///< With whether a kernel has had it.
  std::optional<recording> recording_;
  bool has_inner_run_ = false;
  bool has_concluded_ = false;
};

}  // namespace cli::run
