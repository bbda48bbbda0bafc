#include "src/wording/remedies.hpp"

#include <launchfit/model/text.hpp>
#include <launchfit/planner/kernel_name.hpp>

#include "src/wording/splitting.hpp"

namespace cli::wording {
namespace {

std::string why_not_split(const remedy& refused, const split_verdict& proof) {
  switch (refused.why_not_split) {
    case no_split::none: break;
    case no_split::tied_blocks: return "its blocks are cooperative, or in clusters";
    case no_split::shared_memory: return "it uses shared memory";
    case no_split::unproved: return "it " + of(proof.why_not.at(refused.axis));
    case no_split::no_other_block:
      return "no other block fits, divides its threads, and leaves each warp its threads";
  }
  return "";
}

std::string why_no_twin(const remedy& refused, const twin_verdict& twins) {
  switch (refused.why_no_twin) {
    case no_twin::none: break;
    case no_twin::impossible: return of(twins.why_not);
    case no_twin::fixed_shape: return "its blocks must stay as they are, and where they are";
    case no_twin::launch_bounds: return "its code may count on its launch bounds";
    case no_twin::illegal_indices:
      return "its compiler counted on the indices of a legal launch, as nvcc does from compute_100 "
             "on";
    case no_twin::threads_work_together:
      return "no block can hold all its threads, and they may work together" +
             (twins.why_not_spread ? ", since it " + of(twins.why_not_spread) : "");
    case no_twin::huge_launch: return "even then its grid or its block would be too large";
    case no_twin::unusable:
      return twins.why_not ? of(twins.why_not) : "its twin takes too many registers as well";
  }
  return "";
}

}  // namespace

std::string of(const twin_obstacle& obstacle) {
  const std::string& name = obstacle.name;
  switch (obstacle.kind) {
    case twin_obstacle::none: break;
    case twin_obstacle::no_ptx: return "its file holds no PTX for it";
    case twin_obstacle::other_architecture:
      return "its PTX is for another architecture than " +
             (name.empty() ? "its machine code may be from"
                           : name + ", which its machine code is from");
    case twin_obstacle::namesakes: return "its file has several kernels of that name, which differ";
    case twin_obstacle::unreadable_code: return name;
    case twin_obstacle::out_of_sight: return "its code is no longer to be found";
    case twin_obstacle::function_pointer: return "it uses a pointer to a function";
    case twin_obstacle::texture_reference: return "it uses a texture or surface reference";
    case twin_obstacle::device_launch: return "it launches from the device";
    case twin_obstacle::missing_callee:
      return "it calls " + launchfit::detail::demangle(name) + ", whose PTX is not with it";
    case twin_obstacle::unsupported:
      return "its PTX has " + name + ", which cannot be carried over";
    case twin_obstacle::other_context: return "it belongs to another context than the current one";
    case twin_obstacle::missing_variable:
      return "the driver does not say where its variable " + launchfit::detail::demangle(name) +
             " is";
    case twin_obstacle::rejected: return "the driver did not compile its PTX (" + name + ")";
  }
  return "";
}

std::vector<std::string> why_no_remedy(const remedy& refused, const split_verdict& proof,
                                       const twin_verdict& twins, const std::string& kernel) {
  std::vector<std::string> sentences;
  if (refused.why_not_split != no_split::none)
    sentences.push_back("It cannot be split: " + why_not_split(refused, proof) + ".");
  if (refused.why_no_twin != no_twin::none)
    sentences.push_back("It cannot be renumbered or bounded: " + why_no_twin(refused, twins) + ".");
  if (refused.could_shrink) {
    const char* const condition =
        "That is right only if each block loops over its items by blockDim, and neither the "
        "kernel nor its arguments assume the block's size. launchfit cannot check that.";
    sentences.push_back(launchfit::detail::text({"`launchfit run --shrink ", kernel,
                                                 "` would give it the same grid, with blocks of ",
                                                 refused.block, ". ", condition}));
  }
  return sentences;
}

std::string of_possible(const std::vector<remedy::kind_type>& kinds) {
  constexpr const char* conditions[remedy::kinds] = {"",
                                                     "",
                                                     "its code allows",
                                                     "it has PTX and its threads are independent",
                                                     "it has PTX",
                                                     "--shrink names it"};
  std::string words = "Under `launchfit run` it is ";
  for (const remedy::kind_type kind : kinds) {
    words += launchfit::detail::text(
        {kind == kinds[0] ? "" : "; or else ", remedy_names[kind].done, ", if ", conditions[kind]});
  }
  return words + '.';
}

std::string name_to_shrink(const std::string& symbol) {
  std::string name = launchfit::detail::short_kernel_name(symbol);
  name.erase(std::min(name.find('<'), name.size()));
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace cli::wording
