#include "src/wording/causes.hpp"

#include <launchfit/model.hpp>
#include <sstream>

#include "src/wording/remedies.hpp"
#include "src/wording/splitting.hpp"

namespace cli::wording {
namespace {

using launchfit::detail::text;

explanation of_refusal(const cause& why) {
  explanation words;
  std::istringstream lines(of(*why.plan));
  std::getline(lines, words.why);
  std::getline(lines, words.why);
  std::getline(lines, words.fix);
  return words;
}

std::string why_unknown(const std::string& undeclared_name) {
  return undeclared_name.empty() ? "is known only at run time"
                                 : "hangs on " + undeclared_name + ", which was not found";
}

std::string what_to_give(const std::string& undeclared_name, const char* otherwise) {
  if (undeclared_name.empty()) return otherwise;
  return undeclared_name + " is declared in no file that was read. Give -I or -D after --.";
}

std::string of_split(const finding& item) {
  if (!item.in_source)
    return "Start the program with `launchfit run --`, or launch this kernel with lf::split.";
  if (item.carries_over.allows(0))
    return "Launch it with lf::split. `launchfit migrate` writes that in place of <<<>>>.";
  return "This build of it can be split, by `launchfit run` or lf::split. `launchfit migrate` "
         "writes no split: it " +
         of(item.carries_over.why_not[0]) + ".";
}

std::string under_run(const remedy& chosen, const finding& item) {
  if (chosen) {
    return text({"Under `launchfit run` it is ", remedy_names[chosen.kind].done,
                 chosen.has_twin() ? ", from its PTX" : "",
                 chosen.kind == remedy::bound ? ". That may spill, and be slower." : "."});
  }
  std::string words = "`launchfit run` has no remedy that is sure to be right.";
  remedy refused = chosen;
  refused.why_not_split = no_split::none;  // The split's own verdict is shown beside this.
  for (const std::string& sentence :
       why_no_remedy(refused, {}, item.twins, name_to_shrink(item.symbol)))
    words += ' ' + sentence;
  return words;
}

std::string fix_for(code_owner owner, const std::string& authors_fix) {
  if (authors_fix.empty()) return "";
  switch (owner) {
    case code_owner::reader: break;
    case code_owner::others:
      return "Use a build made for this GPU, or tell its authors. If you build it: " + authors_fix;
    case code_owner::nvidia:
      return "Most likely none is needed: NVIDIA's library chooses its launches for each GPU.";
  }
  return authors_fix;
}

}  // namespace

std::string of(const refused_plan& plan, const char* kernel_name) {
  return launchfit::try_plan(plan.gpu, plan.kernel,
                             kernel_name != nullptr ? plan.work.named(kernel_name) : plan.work)
      .message();
}

std::string how_to_compile_for(std::int64_t sm) {
  return text({"Compile with -gencode arch=compute_", sm, ",code=sm_", sm});
}

explanation of(const cause& why) {
  const std::vector<std::string>& names = why.names;
  switch (why.kind) {
    case cause::none: break;

    case cause::refused: return of_refusal(why);
    case cause::grid_axis:
      return {text({"its grid's ", names.at(0), " size is ", why.need, ", and may be at most ",
                    why.room, "."}),
              "Put the large size on x, or let the kernel loop and use lf::strided."};
    case cause::missing_opt_in:
      return {
          text({"it needs ", why.need,
                " bytes of shared memory, and no source opts it in to more than ", why.room, "."}),
          "Set cudaFuncAttributeMaxDynamicSharedMemorySize, or use lf::launch, which does."};
    case cause::wrong_split:
      return {"lf::split may change its result, since it " + of(why.split) + ".",
              "Use lf::exact, or lf::blocks if it is right at any block size."};
    case cause::unchecked_split:
      return {"its lf::split cannot be checked, since it " + of(why.split) + ".",
              why.split.is_beyond_analysis()
                  ? "Check it with lf::verify, and put it in a --baseline."
                  : ""};

    case cause::static_shared:
      return {text({"it has ", why.need, " bytes of static shared memory, and may have ", why.room,
                    "."}),
              "Make the arrays dynamic shared memory, which may be larger."};
    case cause::non_portable_cluster:
      return {"its cluster launches only if the program allows non-portable sizes.", ""};
    case cause::spills:
    case cause::spills_in_stack:
      return {text({"its launch bounds leave it ", why.room, " registers, and ",
                    why.kind == cause::spills ? "it spills "
                                              : "its stack, which holds its spills, has ",
                    why.need, " bytes."}),
              ""};
    case cause::garbled_log:
      return {"the log's lines for it are interleaved with another kernel's, or missing.",
              "Audit the binary, or keep each compiler's output together (ninja, or make -O)."};
    case cause::only_ptx:
      return {"it exists only as PTX, whose registers the board's driver decides.",
              how_to_compile_for(why.need) + "."};
    case cause::only_foreign_ptx:
      return {"it exists only as PTX for other GPUs.", how_to_compile_for(why.need) + "."};
    case cause::no_launch_found:
      return {text({"no launch of it was found, and at most ", why.room, " threads fit."}),
              "Give the source that launches it, or leave it out with --exclude."};

    case cause::unparsed_site: return {"the parser cannot read the code around it.", ""};
    case cause::unbuilt_kernel:
      return {"the binary has no such kernel.",
              "Give the binary that was built from this file, or leave it out with --exclude."};
    case cause::stale_binary:
      return {names.at(0) + " is older than " + names.at(1) + ", so it is not trusted.",
              "Build it again."};
    case cause::unreadable_work:
      return {"its work hangs on `" + names.at(0) + "`, which the audit cannot follow.", ""};
    case cause::open_condition:
      return {"whether it fits hangs on " + names.at(0) + ", which an #if decides.",
              "Give the build's -D and -U after --, or its compile_commands.json."};
    case cause::doubted_default:
      return {text({names.at(0), " is only a default, which ",
                    names.at(1).empty() ? "the build's flags"
                                        : names.at(1) + ", a header that was not found,",
                    " may set."}),
              "Give the build's -D and -I after --, or its compile_commands.json."};
    case cause::run_time_kernel: return {"which kernel that is, is known only at run time.", ""};
    case cause::run_time_modifier: return {"a modifier of its work is known only at run time.", ""};
    case cause::run_time_block:
      return {
          text({"its block ", why_unknown(names.at(0)), ", and at most ", why.room,
                " threads fit."}),
          what_to_give(names.at(0),
                       "State its largest beside the launch, as `// launchfit: block <= 512`.")};
    case cause::run_time_shared:
      return {"its block fits, but its shared memory " + why_unknown(names.at(0)) + ".",
              what_to_give(names.at(0),
                           "State its most beside the launch, as `// launchfit: shared <= 4096`.")};
    case cause::any_block_fits:
      return {"its block is known only at run time, but it takes any that another GPU would.", ""};
  }
  return {};
}

explanation of(const finding& item) {
  explanation words = of(item.fit.why);
  if (item.fit.why.do_smaller_sizes_fit)
    words.why += " The size is chosen at run time, and smaller ones fit.";
  words.fix = fix_for(item.owner, words.fix);
  if (item.owner == code_owner::nvidia && item.traced != nullptr) words.fix.clear();
  if (item.mended_by && item.mended_by->is_plain_split) {
    words.fix = of_split(item);
  } else if (item.mended_by) {
    words.under_run = under_run(*item.mended_by, item);
  }
  return words;
}

}  // namespace cli::wording
