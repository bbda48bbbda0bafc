#include "src/run/server.hpp"

#include <poll.h>
#include <sys/mman.h>

#include <launchfit/planner/kernel_name.hpp>
#include <ostream>
#include <random>
#include <sstream>

#include "src/fit/builds.hpp"
#include "src/fit/nvidia_libraries.hpp"
#include "src/twins/ptx_source.hpp"
#include "src/twins/rewrite.hpp"
#include "src/wording/launches.hpp"
#include "src/wording/remedies.hpp"

namespace cli::run {

namespace lf = launchfit;

namespace {

using lf::detail::counted;
using lf::detail::demangle;
using lf::detail::text;
using protocol::bytes_of;
using protocol::from_bytes;
using protocol::message;
using protocol::shared_page;

void require(bool succeeded) {
  if (!succeeded)
    throw std::runtime_error(std::string("Cannot prepare the helper: ") + std::strerror(errno) +
                             ".");
}

std::string new_socket_name() {
  std::random_device random;
  return text({getpid(), "-launchfit-", random(), "-", random()});
}

}  // namespace

run_server::run_server(inventory board_code, const toolkit& tools, std::ostream& messages)
    : socket_name_(new_socket_name()),
      listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      page_file_(file_in_memory()),
      messages_(messages),
      board_code_(std::move(board_code)),
      judge_(tools) {
  const protocol::address address(socket_name_);
  require(bind(listener_.number(), address.get(), address.length()) == 0 &&
          listen(listener_.number(), SOMAXCONN) == 0);
  require(ftruncate(page_file_.number(), sizeof(shared_page)) == 0);
  void* const memory = mmap(nullptr, sizeof(shared_page), PROT_READ | PROT_WRITE, MAP_SHARED,
                            page_file_.number(), 0);
  require(memory != MAP_FAILED);
  page_ = new (memory) shared_page;
  // An anonymous namespace's symbol differs from build to build.
  for (const auto& [symbol, code] : board_code_.kernels)
    board_kernels_.emplace(demangle(symbol), &code);
}

run_server::~run_server() { munmap(page_, sizeof(shared_page)); }

bool run_server::answer_one(int milliseconds) try {
  pollfd watched{listener_.number(), POLLIN, 0};
  if (poll(&watched, 1, milliseconds) <= 0) return false;
  const protocol::connection asker(accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!protocol::is_own_user(asker.socket())) return true;
  // One that is stopped halfway, as by a debugger, must not hold up the others for good.
  const timeval patience{30, 0};
  setsockopt(asker.socket(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const message question = asker.receive();
  if (!question.empty() && question[0] == protocol::ask_page) {
    asker.send_descriptor(page_file_.number());
    return true;
  }
  const message reply = answer(question);
  asker.send({reply.begin(), reply.end()});
  return true;
} catch (const std::exception&) {
  return true;  // Its launch goes to the driver as it is.
}

message run_server::answer(const message& question) {
  const std::string what = question.empty() ? "" : question[0];
  if (what == protocol::ask_figures) return {bytes_of(figures_for(question.at(1), question.at(2)))};
  if (what == protocol::ask_site) return {bytes_of(add_site(question))};
  if (what == protocol::ask_verdict || what == protocol::ask_twin_verdict ||
      what == protocol::ask_twin)
    return answer_about_code(question);
  if (what == protocol::ask_to_shrink) return {bytes_of(is_to_shrink(question.at(1)))};
  if (what == protocol::ask_report)
    report_launch(protocol::value_in<protocol::kernel_report>(question, 1));
  if (what == protocol::ask_to_nest) has_inner_run_ = true;
  if (question.empty()) conclude();
  return {};
}

void run_server::print(const std::string& lines) {
  std::string whole;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);)
    whole += "launchfit: " + printable(line) + '\n';
  messages_ << whole << std::flush;
}

void run_server::conclude() {
  if (std::exchange(has_concluded_, true)) return;
  print(summary());
  if (recording_) recording_->sync();
}

protocol::board_figures run_server::figures_for(const std::string& symbol,
                                                const std::string& library) {
  const std::string name = demangle(symbol);
  protocol::board_figures found;
  found.is_exempt = is_nvidia_library(library) || is_nvidia_kernel(name);
  const lf::device_limits& board = page_->board;
  const auto [first, end] = board_kernels_.equal_range(name);
  for (auto each = first; each != end; ++each) {
    for (const kernel_build& build : builds_for(board.sm, *each->second)) {
      if (build.origin == code_origin::garbled_log) continue;
      const lf::kernel_resources kernel = resources_on(board, build);
      if (!found.is_known ||
          largest_block(board, kernel, 0) < largest_block(board, found.resources, 0))
        found.resources = kernel;
      found.is_known = true;
    }
  }
  if (!found.is_known && !found.is_exempt && !board_kernels_.empty())
    missing_from_board_.insert(name);
  return found;
}

message run_server::answer_about_code(const message& question) {
  const std::string& symbol = question.at(1);
  const std::string& file = question.at(3);
  const std::string& image = question.at(4);
  const auto loaded = from_bytes<protocol::loaded_code>(question.at(2));
  const loader gpu{loaded.sm, loaded.may_prefer_ptx, loaded.virtual_sm};
  if (question[0] == protocol::ask_verdict)
    return protocol::fields_of(file.empty() ? judge_.of_image(image, symbol, gpu)
                                            : judge_.of_file(file, symbol, gpu));

  const twins::excerpt kernel = twins::find_loaded_excerpt(image, file, symbol, gpu);
  if (question[0] == protocol::ask_twin_verdict) return protocol::fields_of(kernel.verdict);
  protocol::twin_code twin{kernel.verdict.why_not};
  try {
    if (!twin.failure) twin = twins::twin_of(kernel.ptx, from_bytes<twin_spec>(question.at(5)));
  } catch (const std::runtime_error& problem) {
    twin.failure = {twin_obstacle::unreadable_code, problem.what()};
  }
  return protocol::fields_of(std::move(twin));
}

bool run_server::is_to_shrink(const std::string& symbol) {
  bool is_named = false;
  for (auto& [name, was_met] : names_to_shrink_) {
    if (name == symbol || name == wording::name_to_shrink(symbol) ||
        name == lf::detail::short_kernel_name(symbol))
      is_named = was_met = true;
  }
  return is_named;
}

void run_server::shrink(const std::vector<std::string>& names) {
  for (const std::string& name : names) names_to_shrink_[name] = false;
  page_->has_names_to_shrink = !names.empty();
}

/// Once for each kernel and topic, however many processes launch it. A fault of earlier work fails
/// every later launch, and is told of once.
void run_server::report_launch(const protocol::kernel_report& report) {
  const protocol::launch_report& launch = report.launch;
  const bool is_of_all =
      launch.outcome == protocol::launch_report::rejected && !launch.by_driver.is_about_the_launch;
  if (reported_.emplace(launch.topic(), is_of_all ? report.error : report.symbol + report.file)
          .second)
    print(wording::of(report));
}

off_t run_server::add_site(const message& question) {
  std::vector<caller> callers;
  for (std::size_t i = 4; i + 1 < question.size(); i += 2)
    callers.push_back({question[i], from_bytes<std::uint64_t>(question[i + 1])});
  if (!recording_) return 0;
  return recording_->add(from_bytes<protocol::recorded_kernel>(question.at(1)),
                         from_bytes<protocol::site_totals>(question.at(2)), question.at(3),
                         callers);
}

std::string run_server::summary() const {
  std::uint64_t launches = 0;
  for (const shared_page::lane& lane : page_->lanes) launches += lane.launches;
  if (launches == 0 && !has_inner_run_) return "No kernel launch was seen.";
  std::string line = text({launches, launches == 1 ? " launch, " : " launches, "});
  for (std::size_t kind = remedy::opt_in; kind < remedy::kinds; ++kind) {
    if (kind == remedy::split || page_->rescued[kind] > 0)
      line += text({page_->rescued[kind].load(), " ", wording::remedy_names[kind].done, ", "});
  }
  line += text({page_->failed.load(), " failed"});
  if (page_->has_board) line += ", held to " + lf::detail::describe(page_->board) + " by emulation";
  if (page_->exempt > 0)
    line += text({"; ", page_->exempt.load(), " of NVIDIA's libraries were not"});
  if (!missing_from_board_.empty())
    line += "; --code lacks " +
            counted(static_cast<std::int64_t>(missing_from_board_.size()), "kernel");
  if (page_->unrecorded > 0) line += text({"; ", page_->unrecorded.load(), " were not recorded"});
  for (const auto& [name, was_met] : names_to_shrink_) {
    if (!was_met) line += "; no kernel that was launched is named " + name;
  }
  if (has_inner_run_) line += "; the rest were left to a `launchfit run` within this one";
  return line + '.';
}

}  // namespace cli::run
