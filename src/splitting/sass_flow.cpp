#include "src/splitting/sass_flow.hpp"

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;

constexpr const char* builtins_label = "the driver's functions";

/// Before sm_70 a condition on the flags, as in EXIT CC.NEU, is a second guard.
void take_flags_as_guard(sass_instruction& step) {
  if (step.operands.empty() || !step.at(0).is(kind::flags)) return;
  expressions flags;
  step.add_inputs(step.at(0), 1, flags);
  step.made.guard = step.made.guard.value_or(1) * low_bits(unmodelled(flags), 1);
  step.operands.erase(step.operands.begin());
}

void translate_call(sass_instruction& step) {
  instruction& made = step.made;
  if (step.operands.size() != 1) throw not_splittable(split_obstacle::indirect_jump);
  const sass_operand& callee = step.at(0);
  if (callee.is(kind::label) && builtin_named(callee.name) == no_builtin) {
    // From sm_70 on, a call that never returns also serves to leave a loop.
    const bool is_jump = !step.facts.is_maxwell() && starts_with(callee.name, ".L");
    made.then = is_jump ? flow::jump : flow::call;
    made.targets = {callee.name};
    return;
  }
  made.assignments.push_back({step.callee_variable(), callee.is(kind::label)
                                                          ? builtin_named(callee.name)
                                                          : step.word(callee)});
  // PRET has marked where JMX returns.
  made.then = step.op.name == "JMX" ? flow::jump : flow::call;
  made.targets = {builtins_label};
}

void translate_branch(sass_instruction& step) {
  instruction& made = step.made;
  if (!step.op.has_only(" U DIV CONV COLLECTIVE ") || step.operands.empty() ||
      !step.operands.back().is(kind::label))
    step.refuse();
  made.then = flow::jump;
  made.targets = {step.operands.back().name};
  expressions inputs;
  for (std::size_t i = 0; i + 1 < step.operands.size(); ++i) step.add_inputs(step.at(i), 1, inputs);
  // It may also fall through, by a second predicate or by how the warp has diverged.
  if (!inputs.empty() || !step.op.has_only(" U "))
    made.guard = made.guard.value_or(1) * low_bits(unmodelled(inputs), 1);
}

bool translate_marker(sass_instruction& step) {
  const opcode& op = step.op;
  instruction& made = step.made;
  const std::tuple<const char*, const char*, marker> pairs[] = {
      {"SSY", "SYNC", marker::join_point},
      {"PBK", "BRK", marker::loop_exit},
      {"PCNT", "CONT", marker::loop_start},
      {"PRET", "RET", marker::return_point}};
  for (const auto& [marks, resumes, which] : pairs) {
    if (op.name != marks && op.name != resumes) continue;
    made.mark = which;
    made.then = op.name == marks ? flow::mark : flow::resume;
    if (op.name == marks) made.targets = {step.at(0).name};
    if (op.name == resumes) take_flags_as_guard(step);
    // From sm_70 on, RET names the register that its call set, and where the function starts.
    const bool returns_by_register = op.name == "RET" && !step.facts.is_maxwell();
    const std::size_t operands = returns_by_register ? 2 : op.name == marks ? 1 : 0;
    if (step.operands.size() != operands || step.is_predicate(0) ||
        !op.has_only(returns_by_register ? " REL ABS NODEC " : ""))
      step.refuse();
    return true;
  }
  return false;
}

}  // namespace

void add_builtins(program& kernel) {
  kernel.labels[builtins_label] = kernel.code.size();
  const expression callee = kernel.read("callee", 32);
  kernel.add([&](instruction& made) {
    made.guard =
        lookup(callee, assertion_failure, {1},
               lookup(callee, formatted_print, {0}, refusal({split_obstacle::indirect_jump})));
    made.then = flow::exit;
  });
  // vprintf takes two pointers. What they lead to was observed when it was stored.
  kernel.add([&](instruction& made) {
    for (const char* argument : {"R4", "R5", "R6", "R7"})
      made.observed.push_back(kernel.read(argument, 32));
    made.assignments.push_back({kernel.variable("R4", 32), unmodelled()});
    made.then = flow::resume;
  });
}

bool translate_flow(sass_instruction& step) {
  const opcode& op = step.op;
  instruction& made = step.made;
  if (op.is_any(" EXIT BPT ")) {
    take_flags_as_guard(step);
    if (step.operands.size() == 1 && step.is_predicate(0)) {
      made.guard = made.guard.value_or(1) * step.predicate(step.at(0));
      step.operands.clear();
    }
    if (op.text == "EXIT" ? !step.operands.empty() : op.text != "BPT.TRAP") step.refuse();
    made.then = flow::exit;
  } else if (op.is_any(" CAL JCAL CALL ") || (op.name == "JMX" && step.branch_targets.empty())) {
    if (!op.has_only(op.name == "CALL" ? " REL ABS NOINC " : "")) step.refuse();
    translate_call(step);
  } else if (op.is_any(" BRA JMP ") || op.text == "WARPSYNC.COLLECTIVE") {
    translate_branch(step);
  } else if (op.is_any(" BRX JMX ")) {
    if (step.branch_targets.empty()) throw not_splittable(split_obstacle::indirect_jump);
    if (!op.modifiers.empty() || step.is_predicate(0)) step.refuse();
    step.add_inputs(step.at(0), step.facts.is_maxwell() ? 1 : 2, made.observed);
    made.then = flow::jump;
    made.targets = step.branch_targets;
  } else {
    return translate_marker(step);
  }
  return true;
}

}  // namespace cli::splitting
