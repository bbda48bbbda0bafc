#include "src/wording/splitting.hpp"

#include <launchfit/model/text.hpp>
#include <launchfit/planner/kernel_name.hpp>

namespace cli::wording {
namespace {

using launchfit::detail::text;

std::string dependence_on(const std::vector<std::string>& names) {
  if (names.size() == 1) return "reads " + names[0] + " on its own";
  std::string list = names.at(0);
  for (std::size_t i = 1; i < names.size(); ++i)
    list += text({i + 1 == names.size() ? " and " : ", ", names[i]});
  return "uses " + list + " in a way that depends on the block's size";
}

}  // namespace

std::string why_unexamined(const split_obstacle& obstacle) {
  switch (obstacle.kind) {
    case split_obstacle::no_loadable_code: return "no code for it was found that this GPU loads";
    case split_obstacle::only_logged: return "a log has its figures, but not its code";
    case split_obstacle::loaded_unseen: return "its code was loaded out of launchfit's sight";
    case split_obstacle::replaced_file: return "its file has been replaced since it was loaded";
    default: return obstacle.names.at(0);
  }
}

std::string of(const split_obstacle& obstacle) {
  const std::vector<std::string>& names = obstacle.names;
  switch (obstacle.kind) {
    case split_obstacle::none: break;

    case split_obstacle::shared_memory: return "uses shared memory";
    case split_obstacle::barrier: return "uses a block barrier";
    case split_obstacle::block_scope: return "orders memory within its block";
    case split_obstacle::required_block: return "requires its block or its cluster";
    case split_obstacle::waiting_loop: return "has a loop that can wait for another thread's write";
    case split_obstacle::warp_number: return "reads its warp's number";
    case split_obstacle::driver_value: return "reads a value that the driver sets for each launch";
    case split_obstacle::special_register: return "reads " + names.at(0);
    case split_obstacle::block_dependence: return dependence_on(names);

    case split_obstacle::unknown_instruction:
      return "has an instruction that the analysis does not know (" + names.at(0) + ")";
    case split_obstacle::unknown_architecture:
      return "is " + names.at(0) + " code, which the analysis does not know";
    case split_obstacle::missing_callee:
      return "calls " + launchfit::detail::demangle(names.at(0)).substr(0, 200) +
             ", whose code is not with it";
    case split_obstacle::indirect_jump: return "makes an indirect call or jump";
    case split_obstacle::recursion: return "is recursive, or nests too deep";
    case split_obstacle::too_large: return "is too large to analyse";
    case split_obstacle::malformed_ptx: return "has PTX that cannot be read";
    case split_obstacle::unended_code: return "runs past the end of its code";

    case split_obstacle::unreadable_code:
    case split_obstacle::no_loadable_code:
    case split_obstacle::only_logged:
    case split_obstacle::loaded_unseen:
    case split_obstacle::replaced_file: return "could not be examined: " + why_unexamined(obstacle);

    case split_obstacle::varying_source:
      return text({"varies with `", names.at(0), "`, and one build cannot show that its ",
                   names.at(1), " at ", names.at(2), " is harmless in all"});
    case split_obstacle::unread_callee:
      return "uses " + names.at(0) +
             ", whose source is in no file that was read (give -I after --)";
    case split_obstacle::unread_kernel: return "is defined in no file that was read";
    case split_obstacle::unnamed_user:
      return "may be another kernel for " + names.at(0) + ", which was not named";
    case split_obstacle::unbuilt_device:
      return "has no code for " + names.at(0) +
             " in the binary, so what runs there was not examined";
    case split_obstacle::kernel_pointer: return "is known only at run time";
  }
  return "";
}

std::string of(const split_verdict& verdict) {
  std::string allowed;
  std::string refused;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string letter(1, "xyz"[axis]);
    if (verdict.allows(axis)) allowed += (allowed.empty() ? "" : ", ") + letter;
    if (!verdict.allows(axis) && refused.empty())
      refused = "not along " + letter + ": it " + of(verdict.why_not[axis]);
  }
  if (allowed.empty()) return "no: it " + of(verdict.why_not[0]) + ".";
  if (refused.empty()) return "yes, it does the same in smaller blocks.";
  return refused + ". Only along " + allowed + ".";
}

}  // namespace cli::wording
