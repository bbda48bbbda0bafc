#include "src/run/command.hpp"

#include <launchfit/model.hpp>
#include <ostream>
#include <sstream>

#include "src/code/inputs.hpp"
#include "src/devices/device_choice.hpp"
#include "src/io/scratch_folder.hpp"
#include "src/io/strings.hpp"
#include "src/run/process.hpp"
#include "src/run/server.hpp"

namespace cli::run {
namespace {

constexpr const char* library_name = "liblaunchfit_preload.so";

/// Beside the command in a build, and in its own folder once installed.
fs::path find_library() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& each :
       {folder / library_name, folder / LAUNCHFIT_PRIVATE_FOLDER / library_name}) {
    if (fs::exists(each)) return fs::canonical(each);
  }
  throw std::runtime_error(std::string(library_name) +
                           " is missing. Keep it beside the command, in " + folder.string() + ".");
}

/// The loader cuts its list at spaces and colons, and has no way to quote them. A library with one
/// in its path gets a link in `folder`.
std::string preload_list(std::optional<scratch_folder>& folder) {
  std::string library = find_library();
  if (library.find_first_of(" :") != std::string::npos) {
    const fs::path link = folder.emplace().path() / library_name;
    fs::create_symlink(library, link);
    library = link;
  }
  if (library.find_first_of(" :") != std::string::npos)
    throw std::runtime_error(
        "A library cannot be preloaded from a path with a space or a colon. Set TMPDIR to one "
        "without.");

  std::string others = environment_variable("LD_PRELOAD");
  std::replace(others.begin(), others.end(), ':', ' ');
  std::string list;
  std::istringstream words(others);
  for (std::string each; words >> each;) {
    if (fs::path(each).filename() != library_name) list += each + ':';
  }
  return list + library;
}

inventory read_board_code(const std::vector<std::string>& files, const reading_options& options) {
  inventory code = read_inputs(files, options);
  if (!files.empty() && code.kernels.empty())
    throw std::runtime_error("--code holds no CUDA kernel.");
  return code;
}

void tell_outer_run() try {
  const std::string outer = environment_variable(protocol::socket_variable);
  if (outer.empty()) return;
  const protocol::connection helper(protocol::connect_to(outer));
  helper.send({protocol::ask_to_nest});
  helper.receive();
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it has ended.
}

void hold_to(const named_device& board, protocol::shared_page& page) {
  page.has_board = true;
  page.board = board.modelled();
  // So that the program's own lf::launch plans for the board too.
  if (launchfit::try_profile(board.id).ok() &&
      board.limits.source == launchfit::limits_source::profile)
    setenv("LAUNCHFIT_EMULATE", board.id.c_str(), 1);
}

/// The helper's life. It outlasts the program for as long as a process that it started does.
void serve(run_server& server, const program_watch& program) {
  constexpr int glance_milliseconds = 20;
  constexpr int search_milliseconds = 500;
  while (!program.has_ended()) server.answer_one(glance_milliseconds);
  server.conclude();
  release_standard_error();
  // A process that is in the middle of an exec shows no environment, so one search is not enough.
  for (int fruitless = 0; fruitless < 2;) {
    if (server.answer_one(search_milliseconds)) continue;
    const bool are_some =
        has_descendants(protocol::socket_variable, server.socket_name(), library_name);
    fruitless = are_some ? 0 : fruitless + 1;
  }
}

}  // namespace

int execute(const command_options& options, std::ostream& err) {
  if (options.command.empty())
    throw std::runtime_error(
        "run needs a program after --, as in: launchfit run -- python eval.py");
  if (options.only_remedy == remedy::shrink && options.shrink.empty())
    throw std::runtime_error("--remedy shrink needs the kernels' names, by --shrink NAME.");
  reserve_standard_streams();
  std::optional<named_device> board;
  if (options.device) board = choose_device(*options.device);
  const toolkit tools(options.toolkit);
  run_server server(read_board_code(options.code, {tools, {board ? board->limits.sm : 0}}), tools,
                    err);
  std::optional<scratch_folder> link_folder;
  const std::string preloaded = preload_list(link_folder);

  server.page().rescue = options.rescue == "always"  ? protocol::rescue_mode::always
                         : options.rescue == "never" ? protocol::rescue_mode::never
                                                     : protocol::rescue_mode::needed;
  server.page().only_remedy = options.only_remedy;
  server.shrink(options.shrink);
  if (board) hold_to(*board, server.page());
  if (options.record) server.record_to(*options.record);
  if (options.rescue != "never" && !server.reads_machine_code()) {
    err << "launchfit: No nvdisasm was found, so only kernels that have PTX can be rescued. "
           "Install " +
               disassembler::what_to_install(0) + ".\n"
        << std::flush;
  }
  tell_outer_run();

  const program_watch program;
  start_helper([&] {
    // Or the tools that it runs would report to an outer run.
    unsetenv(protocol::socket_variable);
    serve(server, program);
    link_folder.reset();
  });
  setenv("LD_PRELOAD", preloaded.c_str(), 1);
  setenv(protocol::socket_variable, server.socket_name().c_str(), 1);
  // AddressSanitizer refuses to start behind a preloaded library, unless it is told not to mind.
  setenv("ASAN_OPTIONS",
         ("verify_asan_link_order=0:" + environment_variable("ASAN_OPTIONS")).c_str(), 1);
  const int status = become(options.command);
  err << "launchfit: Cannot run " + options.command[0] + ": " + std::strerror(errno) + ".\n"
      << std::flush;
  protocol::knock(server.socket_name());
  return status;
}

}  // namespace cli::run
