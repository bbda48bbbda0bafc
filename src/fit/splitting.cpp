#include "src/fit/splitting.hpp"

#include "src/fit/nvidia_libraries.hpp"

namespace cli {

void check_written_split(const split_verdict& verdict, finding& item) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (verdict.allows(axis) || !item.split_along.has(static_cast<int>(axis))) continue;
    const bool is_wrong = verdict.is_examined() && !verdict.why_not[axis].is_beyond_analysis();
    cause why{is_wrong ? cause::wrong_split : cause::unchecked_split};
    why.split = verdict.why_not[axis];
    item.overrule(is_wrong ? outcome::fails : std::min(item.fit.result, outcome::unknown), why);
  }
}

bool may_have_remedy(const finding& item) {
  return item.fit.fails() && item.max_block > 0 && !is_nvidia_library(item.file);
}

remedy_question question_about(const launchfit::device_limits& gpu, const finding& item,
                               const split_verdict& proof) {
  remedy_question question{gpu, item.resources, item.launch, &proof};
  if (item.fit.why.kind == cause::missing_opt_in) question.max_dynamic_shared = 0;
  return question;
}

}  // namespace cli
