// Where builds may differ, the source itself must be plain: it uses the thread's place in the grid,
// the grid's size in threads and the lane, written out as everyone writes them, and nothing else
// that knows of blocks.
#include "src/sites/split_proof.hpp"

namespace cli::sites {
namespace {

/// Null unless the node is parentheses, or a cast that loses no index.
const node* wrapped_by(const node& outer) {
  const auto keeps_index = [](std::string_view type) {
    const builtin_type* const builtin = builtin_type_named(type);
    return builtin != nullptr && builtin->is_integer() && builtin->bytes >= 4;
  };
  if (outer.is_any({"parenthesized_expression", "argument_list"}) && outer.children().size() == 1) {
    const node* const callee =
        outer.is("argument_list") ? outer.parent->child("function") : nullptr;
    const node* const type = callee != nullptr ? name_in(*callee).template_arguments : nullptr;
    const bool is_cast = type != nullptr && name_in(*callee).last == "static_cast"
                             ? keeps_index(type->text().substr(1, type->text().size() - 2))
                             : callee != nullptr && keeps_index(callee->text());
    return is_cast || !outer.is("argument_list") ? outer.children()[0] : nullptr;
  }
  if (outer.is("cast_expression") && keeps_index(outer.text_of("type")))
    return outer.child("value");
  return outer.is("call_expression") ? wrapped_by(*outer.child("arguments")) : nullptr;
}

/// As in "(blockDim.x*blockIdx.x)", with the operands of + and * in order, and with no casts.
std::string normal_form(const node& expression) {
  if (const node* const inner = wrapped_by(expression)) return normal_form(*inner);
  if (!expression.is("binary_expression") || expression.has_error)
    return std::string(expression.text());
  std::string left = normal_form(*expression.child("left"));
  std::string right = normal_form(*expression.child("right"));
  const std::string operation(expression.text_of("operator"));
  if (is_among(operation, {"+", "*", "&"}) && right < left) left.swap(right);
  return '(' + left + operation + right + ')';
}

bool is_plain_index(const node& access) {
  const std::string axis = '.' + std::string(access.text_of("field"));
  const std::string plain[] = {
      "((blockDim" + axis + "*blockIdx" + axis + ")+threadIdx" + axis + ')',
      "(blockDim" + axis + "*gridDim" + axis + ')', "(31&threadIdx.x)", "(threadIdx.x%32)",
      "(threadIdx.x%warpSize)"};
  int operators = 0;
  for (const node* whole = access.parent; whole != nullptr && operators < 2;
       whole = whole->parent) {
    if (!whole->is("binary_expression")) continue;
    ++operators;
    if (std::count(std::begin(plain), std::end(plain), normal_form(*whole)) == 0) continue;
    // In a macro without parentheses, the operators around its use may take it apart.
    const node* above = whole->parent;
    while (above->is_any({"binary_expression", "conditional_expression"})) above = above->parent;
    return !above->is_any({"expression_statement", "ERROR"});
  }
  return false;
}

/// `do { ...; old = atomicCAS(at, expected, ...); } while (expected != old)`
bool is_retry(const node& call) {
  const node* const loop = call.inside({"do_statement"});
  const std::vector<const node*> arguments = call.child("arguments")->children();
  if (loop == nullptr || call.text_of("function") != "atomicCAS" || arguments.size() != 3 ||
      !call.parent->is("assignment_expression"))
    return false;
  const std::string seen(call.parent->text_of("left"));
  const std::string expected(arguments[1]->text());
  const std::string test = normal_form(*loop->child("condition"));
  return (test == '(' + seen + "!=" + expected + ')' ||
          test == '(' + expected + "!=" + seen + ')') &&
         holds(loop->text_of("body"), expected + " = " + seen + ';');
}

/// Whether the word may tie threads to their block, or to one another.
bool is_telling(const node& word) {
  const std::string text(word.text());
  if (word.is("string_content")) {
    return word.inside({"gnu_asm_expression"}) != nullptr &&
           matches_any(text,
                       {"*@(%[%a-z]|bar|shared|volatile|acquire|relaxed|cta|cluster|atom|call)*"});
  }
  if (word.size != 1 || word.is("comment") ||
      word.inside({"string_literal", "gnu_asm_qualifier"}) != nullptr)
    return false;
  if (starts_with(text, "atomic") && word.is_field("function") &&
      !word.parent->parent->is("expression_statement"))
    return !is_retry(*word.parent);
  return matches_any(
      text, {"@(__shared__|volatile|__syncthreads*|__threadfence*|atomic*_block|atomic_ref)",
             "@(cub|cooperative_groups|cg|thread_rank|this_@(thread_block|grid|cluster))",
             "__@(ldc[gv]|nanosleep|barrier*|cluster*|mbarrier*|pipeline*|nv_atomic*)",
             "@(threadIdx|blockIdx|blockDim|gridDim)"});
}

split_verdict verdict_on_source(const device_code& code) {
  if (!code.unseen_callee.empty())
    return split_verdict::never({split_obstacle::unread_callee, {code.unseen_callee}});
  split_verdict verdict;
  if (code.varies_with.empty()) return verdict;
  for (const node* definition : code.definitions) {
    const auto why = [&](const node& at, std::string_view what) {
      const position place = at.file->position_of(at.from);
      return split_obstacle{
          split_obstacle::varying_source,
          {code.varies_with, std::string(what), place.path + ':' + std::to_string(place.line)}};
    };
    const bool is_code = visit_code(*definition, [&](const node& each) {
      if (each.is("preproc_arg") && holds(each.text(), "##")) verdict.rule_out(why(each, "##"));
      if (!is_telling(each)) return;
      const node& access = *each.parent;
      const std::size_t axis = std::string_view("xyz").find(access.text_of("field"));
      if (!matches_any(std::string(access.text()),
                       {"@(threadIdx|blockIdx|blockDim|gridDim).[xyz]"})) {
        verdict.rule_out(why(each, each.text()));
      } else if (verdict.allows(axis) && !is_plain_index(access)) {
        verdict.why_not[axis] = why(each, access.text());
      }
    });
    if (!is_code || (is_define(*definition) && holds(definition->text(), "##")))
      verdict.rule_out(why(*definition, "macro"));
  }
  return verdict;
}

}  // namespace

/// Empty if there is none, or if the site launches the same code for every user.
std::string split_prover::unnamed_user_of(const site& at, const device_code& code,
                                          const compile_flags& flags, bool is_template) const {
  const std::map<const source_file*, const node*> own =
      sources_->included_by(*at.file, flags).conditions;
  const bool is_closed = !is_template && at.call->inside({"preproc_arg"}) == nullptr &&
                         std::all_of(code.files.begin(), code.files.end(),
                                     [&](const source_file* file) { return own.count(file) != 0; });
  return is_closed ? "" : sources_->unnamed_includer_of(*at.file);
}

source_proof split_prover::of(const site& at, const named_kernel& kernel,
                              const std::vector<const instantiation*>& built) {
  const device_code code = finder_.find(kernel, *at.call, built);
  if (code.definitions.empty()) return {split_verdict::never({split_obstacle::unread_kernel}), {}};
  source_proof proof{verdict_on_source(code), code.files};
  const bool is_template = !built.empty() && !built[0]->template_arguments.empty();
  const std::string user = unnamed_user_of(at, code, kernel.scope->in_unit().flags(), is_template);
  if (!user.empty()) proof.carries_over.rule_out({split_obstacle::unnamed_user, {user}});
  return proof;
}

}  // namespace cli::sites
