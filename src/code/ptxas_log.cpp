// Reads the output of `ptxas -v` out of a build log:
//
//   ptxas info    : Compiling entry function 'scale' for 'sm_62'
//   ptxas info    : Function properties for scale
//       336 bytes stack frame, 644 bytes spill stores, 668 bytes spill loads
//   ptxas info    : Used 128 registers, used 1 barriers, 400 bytes smem, 332 bytes cmem[0]
//
// The line with the figures does not name its kernel. When a parallel build has two kernels open at
// once, nothing says whose line comes next, so neither gets it unless both lines agree.
#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "src/code/inventory.hpp"
#include "src/code/linker_log.hpp"
#include "src/code/ptxas_grammar.hpp"
#include "src/io/lines.hpp"
#include "src/io/progress.hpp"
#include "src/io/strings.hpp"
#include "src/io/text_stream.hpp"

namespace cli {
namespace {

class log_parser {
 public:
  explicit log_parser(inventory& found) : found_(found) {}

  void read_line(const std::string& line) {
    if (line.empty() || continue_wrapped_entry(line)) return;
    follow_progress(line);
    // PowerShell may also wrap the figures, between words.
    if (wrapped_usage_) usages_.back() = parse_usage({*wrapped_usage_ + " " + line});
    wrapped_usage_.reset();

    // Processes can also interleave within a line, so every mark in it counts.
    for (std::size_t at = 0; at < line.size(); ++at) {
      scanner here{std::string_view(line).substr(at)};
      if (here.take("Compiling entry function")) {
        open_kernel(parse_entry(here));
        if (!group_.back() && here.rest.find("ptxas") == std::string_view::npos)
          wrapped_entry_ = here.rest;
      } else if (here.take("Function properties for ")) {
        read_properties(here);
      } else if (here.take(": used ") && line.rfind("info", at) != std::string::npos) {
        linker_.read_usage(here);
      } else if (here.take("bytes stack frame, ")) {
        read_frame(line, at, here);
      } else if (here.take(": Used ") && line.rfind("ptxas", at) != std::string::npos) {
        read_usage(here);
      }
    }
  }

  /// For a last line that has no ending. Shared memory comes late in ptxas's, and may be missing.
  void read_open_line(const std::string& line) {
    read_line(line);
    is_unfinished_ = is_unfinished_ ||
                     (holds(line, "ptxas") && !matches_any(line, {"*@(smem|cmem\\[?\\]|ms)*( )"}));
  }

  void finish() {
    const bool cut_short = usages_.size() < group_.size();
    close_group();
    const std::string& path = found_.files.back().path;
    nameless_ += linker_.add_to(found_);
    if (kernels_ + linker_.kernels() == 0) {
      throw std::runtime_error(
          "it is neither a CUDA binary nor a log with ptxas's figures; build with -Xptxas -v, and "
          "save standard error too");
    }
    if (cut_short)
      found_.add_unjudged(path, "it is truncated, or lost lines: a kernel's figures never come");
    if (is_unfinished_ || has_failed_)
      found_.add_unjudged(path, "it is truncated, or its build stopped, so kernels may be missing");
    if (nameless_ > 0) {
      found_.add_unjudged(path, "it has " + launchfit::detail::counted(nameless_, "kernel") +
                                    " whose name is garbled");
    }
  }

 private:
  /// Ninja counts "[3/8]", and CMake's makefiles "[ 37%]".
  void follow_progress(const std::string& line) {
    has_failed_ =
        has_failed_ || holds(line, "ninja: build stopped") ||
        (holds(line, ": *** ") && matches_any(line, {"*make*: *@(Error|Interrupt|Terminated)*"}) &&
         !holds(line, "(ignored)"));
    scanner step{line};
    int done = 0;
    int all = 100;
    if (!step.take("[  ") && !step.take("[ ") && !step.take("[")) return;
    if (scanner(step).take_number(done, "%] ") ||
        (step.take_number(done, "/") && step.take_number(all, "] ")))
      is_unfinished_ = done < all;
  }

  /// PowerShell wraps standard error at the window's width, even in the middle of a name.
  bool continue_wrapped_entry(const std::string& line) {
    if (!wrapped_entry_) return false;
    if (line.find("ptxas") != std::string::npos || line.find("stack frame") != std::string::npos ||
        wrapped_entry_->size() > max_line_bytes) {
      wrapped_entry_.reset();
      return false;
    }
    *wrapped_entry_ += line;
    group_.back() = parse_entry({*wrapped_entry_});
    if (group_.back()) wrapped_entry_.reset();
    return true;
  }

  /// Only a linker quotes the name.
  void read_properties(scanner name) {
    if (scanner(name).take("'")) {
      linker_.read_name(name);
      return;
    }
    const bool is_only_one = frames_awaited_++ == 0 && group_.size() == 1;
    const std::string open = is_only_one ? group_[0].value_or(named_kernel()).symbol : "";
    frame_owner_ = name.take(open) && name.take_name().empty() ? open : "";
  }

  void open_kernel(const std::optional<named_kernel>& kernel) {
    if (usages_.size() >= group_.size()) close_group();
    group_.push_back(kernel);
  }

  void read_frame(const std::string& line, std::size_t at, scanner after) {
    frames_awaited_ = std::max(frames_awaited_ - 1, 0);
    const std::size_t digits = at < 2 ? 0 : line.find_last_not_of("0123456789", at - 2) + 1;
    int stack = 0;
    int spills = 0;
    const std::optional<named_kernel> open = group_.size() == 1 ? group_[0] : std::nullopt;
    const bool ours = open && open->symbol == frame_owner_;
    if (ours && scanner{std::string_view(line).substr(digits)}.take_number(stack, " bytes") &&
        after.take_number(spills, " bytes spill stores")) {
      frame_ = {stack, spills};
    }
    frame_owner_.clear();
  }

  /// A line too many belongs to a kernel whose name was lost, so it casts doubt on its group too.
  void read_usage(scanner figures) {
    if (group_.empty()) return;
    usages_.push_back(parse_usage(figures));
    if (!usages_.back())
      wrapped_usage_ = figures.rest.substr(0, figures.rest.find_last_not_of(' ') + 1);
  }

  /// A group is a run of kernels that were open at overlapping times; mostly it is one kernel.
  void close_group() {
    const auto first = usages_.empty() ? std::nullopt : usages_[0];
    const auto agrees = [&](const std::optional<launchfit::kernel_resources>& used) {
      return used && first && used->registers == first->registers &&
             used->static_shared == first->static_shared;
    };
    const bool certain =
        usages_.size() >= group_.size() && std::all_of(usages_.begin(), usages_.end(), agrees);
    for (const std::optional<named_kernel>& kernel : group_) {
      ++kernels_;
      if (!kernel) {
        ++nameless_;
        continue;
      }
      kernel_build build;
      build.target = kernel->target;
      build.origin = certain ? code_origin::log : code_origin::garbled_log;
      if (certain && first) build.resources = *first;
      if (certain && frame_ && group_.size() == 1)
        std::tie(build.stack_bytes, build.spill_bytes) = *frame_;
      build.resources.stack_bytes =
          std::max<std::int64_t>(build.resources.stack_bytes, build.stack_bytes.value_or(0));
      found_.add_build(kernel->symbol, build);
    }
    group_.clear();
    usages_.clear();
    frame_.reset();
    wrapped_usage_.reset();
  }

  inventory& found_;
  linker_log linker_;
  std::vector<std::optional<named_kernel>> group_;
  std::vector<std::optional<launchfit::kernel_resources>> usages_;
  std::optional<std::pair<int, int>> frame_;
  std::optional<std::string> wrapped_entry_;
  std::optional<std::string> wrapped_usage_;
  std::string frame_owner_;
  int frames_awaited_ = 0;
  int kernels_ = 0;
  int nameless_ = 0;
  bool is_unfinished_ = false;
  bool has_failed_ = false;
};

}  // namespace

void read_ptxas_log(const std::string& path, inventory& found) {
  progress_line progress;
  text_stream text(path, [&](std::size_t) {
    progress.show(std::to_string(found.kernels.size()) + " kernels so far, reading " + path);
  });
  if (text.peek().empty()) throw std::runtime_error("it is empty");
  log_parser parser(found);
  bool is_whole = true;
  for (std::string line; next_line(text, line, &is_whole);)
    is_whole ? parser.read_line(line) : parser.read_open_line(line);
  parser.finish();
}

}  // namespace cli
