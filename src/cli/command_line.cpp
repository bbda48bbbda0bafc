#include "src/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <launchfit/model/device_limits.hpp>
#include <ostream>
#include <sstream>

#include "src/audit/command.hpp"
#include "src/cli/devices_command.hpp"
#include "src/cli/plan_command.hpp"
#include "src/io/digits.hpp"
#include "src/io/exit_status.hpp"
#include "src/migrate/command.hpp"
#include "src/run/command.hpp"
#include "src/wording/remedies.hpp"

namespace cli {
namespace {

using launchfit::detail::text;

constexpr const char* device_help =
    "A profile (px2-igpu), a board's own name (\"NVIDIA Tegra X1\"), an architecture (sm_87), a "
    "GPU of this machine (gpu0), or the output of `devices --json` or deviceQuery (board.json, or "
    "board.json:gpu1 to pick one)";

/// CLI11 alone would read 040 as octal, and clamp a number that overflows.
CLI::Validator whole_number(std::int64_t least, std::int64_t most = INT64_MAX) {
  const auto normalise = [=](std::string& given) {
    const std::optional<std::int64_t> value = parse_digits(given, most);
    if (!value || *value < least) {
      return text({"\"", given, "\" is not a whole number from ", least, " to ",
                   most == INT64_MAX ? "2^63 - 1" : std::to_string(most)});
    }
    given = std::to_string(*value);
    return std::string();
  };
  return {normalise, ""};
}

/// "512", "32x16" or "8x8x8".
launchfit::extents block_from(const std::string& given) {
  launchfit::extents block(1, 1, 1);
  std::istringstream sizes(given + 'x');
  int axis = 0;
  for (std::string size; std::getline(sizes, size, 'x'); ++axis) {
    const std::string problem =
        axis < 3 ? whole_number(1)(size) : "a block has at most three sizes";
    if (!problem.empty())
      throw CLI::ValidationError("--block", problem + ". Write it as 512 or 8x8x8");
    block.on(axis) = std::stoll(size);
  }
  return block;
}

CLI::App* add_devices(CLI::App& app, devices_options& options) {
  CLI::App* const devices =
      app.add_subcommand("devices", "List this machine's GPUs and the built-in profiles");
  devices->add_option_function<std::string>(
      "device", [&](const std::string& name) { options.device = name; },
      std::string("Only this one. ") + device_help);
  devices->add_flag("--json", options.json, "Write a device file, which --device reads");
  devices->footer(
      "To plan for your own board from a desk:\n"
      "  board$ launchfit devices --json > board.json\n"
      "  desk$  launchfit plan --device board.json --registers 40");
  return devices;
}

void add_plan(CLI::App& app, plan_options& options) {
  CLI::App* const plan =
      app.add_subcommand("plan", "Say whether a kernel fits a GPU, and in what shape");
  const auto number = [&](const char* flag, auto& value, const char* unit, const char* help,
                          const CLI::Validator& range) {
    return plan->add_option(flag, value, help)->type_name(unit)->transform(range);
  };
  plan->add_option("--device", options.device, device_help)->type_name("NAME")->required();
  number("--registers", options.registers, "N",
         "Registers per thread, as `nvcc -Xptxas -v` prints them for that GPU's sm_",
         whole_number(0, launchfit::detail::max_registers_per_thread))
      ->required();
  plan->add_option_function<std::string>(
          "--block", [&](const std::string& block) { options.block = block_from(block); },
          "Judge this block, such as 512 or 8x8x8, and do not choose")
      ->type_name("N");
  number("--shared", options.shared_bytes, "BYTES", "Dynamic shared memory per block",
         whole_number(0));
  number("--static-shared", options.static_shared_bytes, "BYTES", "Static shared memory per block",
         whole_number(0, INT32_MAX));
  number("--launch-bounds", options.launch_bounds, "N", "The kernel's __launch_bounds__",
         whole_number(1, launchfit::detail::max_threads_per_block));
  number("--items", options.items, "N", "Items of work, a thread each", whole_number(0))
      ->capture_default_str();
  plan->add_flag("--strided", options.strided, "The kernel has a grid-stride loop");
  plan->add_flag("--wide-index", options.wide_index, "The kernel indexes with 64 bits");
  plan->add_flag("--json", options.json, "Write the answer as JSON");
  plan->footer(
      "Exit status: 0 if it fits, 1 if not, 2 for bad usage.\n\n"
      "Examples:\n"
      "  launchfit plan --device px2-igpu --registers 40 --block 1024\n"
      "  launchfit plan --device \"Jetson AGX Orin\" --registers 96 --shared 65536");
}

CLI::Option* add_compile_commands(CLI::App& command, sites::source_options& sources) {
  return command
      .add_option("--compile-commands", sources.compile_commands,
                  "The build's compile_commands.json, if it is not above the sources or the binary")
      ->type_name("FILE");
}

CLI::Option* add_launchers(CLI::App& command, sites::source_options& sources) {
  return command
      .add_option("--launcher", sources.launchers,
                  "A function or macro of the project that launches, as NAME or as "
                  "'NAME(stream, kernel, grid, block, shared)'; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
}

void add_toolkit(CLI::App& command, std::string& path) {
  command
      .add_option("--toolkit,--cuobjdump", path,
                  "Another folder with NVIDIA's nvdisasm and ptxas, or any program in it")
      ->type_name("PATH");
}

CLI::App* add_audit(CLI::App& app, audit::command_options& options) {
  CLI::App* const audit = app.add_subcommand(
      "audit", "Find the kernels that will not launch on a GPU, without that GPU");
  audit
      ->add_option(
          "files", options.files,
          "Binaries of any kind, PTX, wheels, folders of those, or logs of `nvcc -Xptxas -v`")
      ->type_name("FILE");
  audit
      ->add_option("--device", options.devices,
                   std::string("One or more, with commas. ") + device_help)
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  CLI::Option* const trace =
      audit
          ->add_option(
              "--trace", options.trace,
              "Judge the launches in this PyTorch profiler trace, or report of `ncu --csv`")
          ->type_name("FILE");

  CLI::Option* const source =
      audit
          ->add_option(
              "--source", options.sources.paths,
              "Judge each launch in this file or folder at its own block; may be repeated. "
              "What follows -- is then compiler flags")
          ->type_name("PATH")
          ->allow_extra_args(false)
          ->excludes(trace);
  add_compile_commands(*audit, options.sources)->needs(source);
  add_launchers(*audit, options.sources)->needs(source);

  const auto set_block = [&](const std::string& block) {
    options.is_block_given = true;
    options.block.reset();
    if (block != "auto") options.block = block_from(block);
  };
  audit
      ->add_option_function<std::string>("--block", set_block,
                                         "The block: 1024 by default, XxYxZ, or auto for "
                                         "launchfit's choice. Lower launch bounds take its place. "
                                         "With --source, for blocks known only at run time")
      ->type_name("N")
      ->excludes(trace);
  audit->add_option("--shared", options.shared_bytes, "Dynamic shared memory per block")
      ->type_name("BYTES")
      ->transform(whole_number(0, INT32_MAX))
      ->excludes(trace);
  audit->add_option("--filter", options.filter, "Only kernels whose name holds this")
      ->type_name("TEXT");
  audit
      ->add_option("--exclude", options.excluded,
                   "No kernel whose name holds this; may be repeated")
      ->type_name("TEXT")
      ->allow_extra_args(false)
      ->check(
          [](const std::string& part) { return std::string(part.empty() ? "it is empty" : ""); });
  audit
      ->add_option_function<std::string>(
          "--baseline", [&](const std::string& path) { options.baseline = path; },
          "An earlier --json: fail only on what is new since")
      ->type_name("FILE");
  add_toolkit(*audit, options.toolkit);
  audit->add_flag(
      "--split", options.split,
      "Say of every kernel whether it can run in smaller blocks, and not only of those that fail");
  CLI::Option* const as_json =
      audit->add_flag("--json", options.json, "Write the findings as JSON");
  audit->add_flag("--sarif", options.sarif, "Write them as SARIF 2.1.0, for a pull request")
      ->excludes(as_json);
  audit->footer(
      "Exit status: 0 if all fits, 1 if something does not, 2 for bad input or if something could "
      "not be judged.\n\n"
      "Examples:\n"
      "  launchfit audit build/libops.so --device px2-igpu,jetson-agx-orin\n"
      "  launchfit audit build.log --device jetson-nano --block 512 --filter upsample\n"
      "  launchfit audit build/libops.so --source src --device jetson-tx2 -- -Iinclude\n"
      "  launchfit audit dist/ops.whl --device sm_87 --baseline known.json\n"
      "  launchfit audit --trace step.json.gz libtorch_cuda.so --device jetson-orin-nano");
  return audit;
}

CLI::App* add_migrate(CLI::App& app, migrate::command_options& options) {
  CLI::App* const migrate =
      app.add_subcommand("migrate", "Write the patch that makes failing launches fit");
  migrate->add_option("paths", options.sources.paths, "Source files, or folders of them")
      ->type_name("PATH")
      ->required();
  migrate
      ->add_option("--binary", options.binaries,
                   "What was built from them, or a folder with that; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  migrate
      ->add_option("--device", options.devices,
                   std::string("Mend only what fails on one of these. ") + device_help)
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_compile_commands(*migrate, options.sources);
  add_launchers(*migrate, options.sources);
  add_toolkit(*migrate, options.toolkit);
  CLI::Option* const bounds_only =
      migrate->add_flag("--bounds-only", options.style.bounds_only,
                        "Write a patch that needs nothing of launchfit. Without --device, it is "
                        "for the binary's GPUs");
  migrate->add_flag("--throw", options.style.throws, "Let a rewritten launch throw when it fails")
      ->excludes(bounds_only);
  migrate->add_flag("--cuda-only", options.style.is_cuda_only,
                    "Only nvcc builds these sources, whatever they say of HIP or MUSA");
  migrate->add_flag("--write", options.write, "Change the files, in place of printing a diff");
  migrate->add_flag("--json", options.json, "Write the report as JSON, in place of the diff");
  migrate->footer(
      "What follows -- is compiler flags, of which -I, -D and -fno-exceptions matter.\n"
      "Exit status: 0 if every site could be rewritten, 1 if some were left or still fail, 2 for "
      "bad input.\n\n"
      "Examples:\n"
      "  launchfit migrate src --binary build/libops.so --device jetson-tx2 --bounds-only > "
      "fix.diff\n"
      "  launchfit migrate src --binary build/libops.so --device jetson-tx2 --write -- -Iinclude");
  return migrate;
}

CLI::App* add_run(CLI::App& app, run::command_options& options) {
  CLI::App* const run = app.add_subcommand(
      "run", "Run a program, and mend the launches that would fail for their size");
  CLI::Option* const device =
      run->add_option_function<std::string>(
             "--device", [&](const std::string& name) { options.device = name; },
             std::string("Hold every launch to this GPU's limits too. ") + device_help)
          ->type_name("NAME");
  run->add_option("--code", options.code,
                  "Take register counts from that GPU's own build; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->needs(device);
  add_toolkit(*run, options.toolkit);
  run->add_option("--rescue", options.rescue, "When to mend a launch; `always` is for testing")
      ->check(CLI::IsMember({"needed", "always", "never"}))
      ->capture_default_str();
  std::map<std::string, remedy::kind_type> remedies;
  for (int kind = remedy::opt_in; kind < remedy::kinds; ++kind)
    remedies[wording::remedy_names[kind].key] = static_cast<remedy::kind_type>(kind);
  run->add_option_function<std::string>(
         "--remedy",
         [&options, remedies](const std::string& name) { options.only_remedy = remedies.at(name); },
         "Use no other. `--rescue always` forces this one, or else split")
      ->check(CLI::IsMember(remedies));
  run->add_option(
         "--shrink", options.shrink,
         "If nothing else mends this kernel, give it smaller blocks in the same grid. That is "
         "unproved, and right only if it loops by blockDim; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  run->add_option_function<std::string>(
         "--record", [&](const std::string& path) { options.record = path; },
         "Write the launches to this file, for `audit --trace`")
      ->type_name("FILE");
  run->add_option_function<std::vector<std::string>>(
         "program", [](const auto&) { throw CLI::ValidationError("Put -- before the program"); },
         "After --, the program and its arguments")
      ->type_name("");
  run->footer(
      "Exit status: the program's, or 2 for bad usage.\n\n"
      "Examples:\n"
      "  launchfit run -- python eval.py\n"
      "  launchfit run --shrink cunn_SoftMaxForward -- python eval.py\n"
      "  launchfit run --device jetson-tx2 --rescue never -- ./app\n"
      "  launchfit run --record launches.json -- ./app");
  return run;
}

/// Takes what follows --, which is not the parser's to interpret.
std::vector<std::string> take_trailing(int& argc, const char* const* argv) {
  const char* const* const end = argv + argc;
  const char* const* const dashes = std::find(argv, end, std::string_view("--"));
  argc = static_cast<int>(dashes - argv);
  return {std::min(dashes + 1, end), end};
}

/// Without --source, what follows -- is more files.
bool has_source(int argc, const char* const* argv) {
  return std::any_of(
      argv, std::find(argv, argv + argc, std::string_view("--")),
      [](std::string_view word) { return word.substr(0, word.find('=')) == "--source"; });
}

}  // namespace

int run_command_line(int argc, const char* const* argv, std::ostream& out, std::ostream& err) {
  try {
    CLI::App app("Sizes CUDA launches from what the kernel uses and what the GPU has.",
                 "launchfit");
    app.set_version_flag(
        "--version", text({"launchfit ", LAUNCHFIT_VERSION_MAJOR, ".", LAUNCHFIT_VERSION_MINOR, ".",
                           LAUNCHFIT_VERSION_PATCH}));
    app.require_subcommand(0, 1);
    app.footer("Run `launchfit SUBCOMMAND --help` for its options and examples.");
    devices_options devices;
    plan_options plan;
    audit::command_options audit;
    const CLI::App* const devices_command = add_devices(app, devices);
    add_plan(app, plan);
    const CLI::App* const audit_command = add_audit(app, audit);
    migrate::command_options migrate;
    const CLI::App* const migrate_command = add_migrate(app, migrate);
    run::command_options program;
    const CLI::App* const run_command = add_run(app, program);
    const std::string_view subcommand = argc > 1 ? argv[1] : "";
    if (subcommand == "run") program.command = take_trailing(argc, argv);
    if (subcommand == "migrate") migrate.sources.flags = take_trailing(argc, argv);
    if (subcommand == "audit" && has_source(argc, argv))
      audit.sources.flags = take_trailing(argc, argv);

    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& problem) {
      return app.exit(problem, out, err) == 0 ? exit_fits : exit_bad_usage;
    }
    if (app.get_subcommands().empty()) {
      err << app.help();
      return exit_bad_usage;
    }

    if (run_command->parsed()) return run::execute(program, err);
    const int code = devices_command->parsed()   ? run_devices(devices, out)
                     : audit_command->parsed()   ? audit::execute(audit, out)
                     : migrate_command->parsed() ? migrate::execute(migrate, out, err)
                                                 : run_plan(plan, out);
    if (!out.flush()) throw std::runtime_error("Cannot write the output.");
    return code;
  } catch (const std::bad_alloc&) {
    err << "launchfit: There is not enough memory. Give it fewer files or devices at a time.\n";
    return exit_bad_usage;
  } catch (const std::exception& problem) {
    err << "launchfit: " << problem.what() << '\n';
    return exit_bad_usage;
  }
}

}  // namespace cli
