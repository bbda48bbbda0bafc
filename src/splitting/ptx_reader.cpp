// Translates PTX for the engine. Integer arithmetic is exact, other arithmetic is unmodelled, and
// whatever is not listed here is refused.
#include "src/splitting/ptx_reader.hpp"

#include "src/splitting/comparison.hpp"
#include "src/splitting/ptx_scopes.hpp"

namespace cli::splitting {
namespace {

constexpr std::string_view arithmetic =
    " abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div "
    "dp2a "
    "dp4a ex2 fma fns isspacep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt "
    "rcp rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh testp xor ";
/// Memory or other lanes see their inputs. Each warp keeps its threads, so the answer is the same.
constexpr std::string_view questions =
    " activemask atom ld ldu match redux shfl suld tex tld4 vote ";
constexpr std::string_view effects = " fence membar nanosleep prefetch prefetchu red st sust ";

std::optional<integer> integer_in(const tokens& operand) {
  std::string text;
  for (const std::string_view token : operand) text += token;
  if (!matches_any(text, {"?(-)@(0|[1-9]*([0-9])|0[xX]+([0-9a-fA-F]))?(U)"})) return {};
  errno = 0;
  const integer size = std::strtoull(text.c_str() + (text[0] == '-' ? 1 : 0), nullptr, 0);
  if (errno != 0) return {};
  return text[0] == '-' ? -size : size;
}

expression special_register(const std::string& name) {
  const std::pair<const char*, place> places[] = {{"%tid.[xyz]", place::thread_index},
                                                  {"%ctaid.[xyz]", place::block_index},
                                                  {"%ntid.[xyz]", place::block_size},
                                                  {"%nctaid.[xyz]", place::grid_size}};
  for (const auto& [pattern, which] : places) {
    if (matches_any(name, {pattern})) return read_place(which, name.back() - 'x');
  }
  if (matches_any(name, {"%laneid", "%lanemask_??"})) return unmodelled();
  if (name == "%warpid") throw not_splittable(split_obstacle::warp_number);
  throw because_of(split_obstacle::special_register, name);
}

access access_of(const opcode& op) {
  if (op.is_any(" fence membar nanosleep ")) return access::fence;
  if (op.is_any(" st red sust ")) return access::store;
  if (op.name == "atom") return op.has("cas") ? access::compare_and_swap : access::atomic;
  if (!op.is_any(" ld suld ")) return access::none;
  if (op.has("local") || op.has("const") || holds(op.text, ".param")) return access::private_load;
  for (const char* order : {"volatile", "relaxed", "acquire", "mmio", "cv", "cg"}) {
    if (op.has(order)) return access::coherent_load;
  }
  return op.has("nc") ? access::private_load : access::load;
}

/// Translates one function.
class function_reader {
 public:
  function_reader(const ptx_module& module, const std::string& name, program& into)
      : module_(module),
        is_kernel_(module.functions.at(name).is_kernel),
        code_(into),
        statements_(statements_of(module.functions.at(name))),
        scopes_(name, statements_) {}

  /// Returns the functions that it calls.
  std::vector<std::string> read() {
    for (std::size_t i = 0; i < statements_.size(); ++i) {
      const tokens& statement = statements_[i];
      if (scopes_.enter_or_leave(statement, i)) continue;
      if (statement.back() == ":") {
        code_.labels[scopes_.find_label(statement[0])] = code_.code.size();
      } else if (statement[0] == ".branchtargets") {
        add_table(statement, i);
      } else if (statement[0][0] == '.') {
        read_directive(statement);
      } else {
        code_.add([&](instruction& made) { translate(statement, made); });
      }
    }
    code_.add([&](instruction& made) { made.then = is_kernel_ ? flow::exit : flow::resume; });
    code_.end_function();
    return callees_;
  }

 private:
  void read_directive(const tokens& statement) {
    const std::string name(statement[0]);
    if (starts_with(name, ".reg")) {
      scopes_.declare(statement);
    } else if (starts_with(name, ".shared")) {
      throw not_splittable(split_obstacle::shared_memory);
    } else if (!matches_any(name,
                            {".@(local|param|global|const|pragma|callprototype|calltargets)*"})) {
      throw unknown_instruction(name);
    }
  }

  /// `table: .branchtargets a, b` becomes a jump to any of them, which brx.idx jumps to. Code that
  /// runs into the table passes over it.
  void add_table(const tokens& table, std::size_t index) {
    const std::string name = scopes_.find_label(statements_[index - 1][0]);
    code_.add([&](instruction& made) {
      made.then = flow::jump;
      made.targets = {name + " end"};
    });
    code_.labels[name] = code_.code.size();
    code_.add([&](instruction& made) {
      made.then = flow::jump;
      for (std::size_t i = 1; i < table.size(); i += 2)
        made.targets.push_back(scopes_.find_label(table[i]));
    });
    code_.labels[name + " end"] = code_.code.size();
  }

  expression value_of(std::string_view word) {
    if (const auto found = scopes_.find_register(word)) return code_.read(found->name, found->bits);
    if (module_.shared_variables.count(word) != 0)
      throw not_splittable(split_obstacle::shared_memory);
    const bool is_number = holds(digits, word.substr(0, 1)) || word[0] == '.';
    if (word[0] == '%' || (!is_number && holds(word, ".")))
      return special_register(std::string(word));
    return unmodelled();  // A number, or a variable's address.
  }

  expressions inputs_from(std::size_t first, std::size_t end = SIZE_MAX) {
    expressions inputs;
    for (std::size_t i = first; i < std::min(end, operands_.size()); ++i) {
      for (const std::string_view token : operands_[i]) {
        if (is_ptx_word(token)) inputs.push_back(value_of(token));
      }
    }
    return inputs;
  }

  /// The first operand may be several registers: {%r1, %r2}, or %r1|%p1.
  void assign(const expression& result, instruction& made) {
    if (operands_.empty()) throw unknown_instruction(op_.text);
    for (const std::string_view token : operands_[0]) {
      if (!is_ptx_word(token) || token == "_") continue;
      const auto found = scopes_.find_register(token);
      if (!found) throw unknown_instruction(op_.text);
      const bool is_exact = result->what != expression::kind::unmodelled;
      made.assignments.push_back({code_.variable(found->name, found->bits),
                                  is_exact ? low_bits(result, found->bits) : result});
    }
  }

  std::optional<expression> exact_result() {
    const ptx_integer type(op_.modifiers.empty() ? "" : op_.modifiers.back());
    const auto is_scalar = [](const tokens& operand) {
      return operand.size() == 1 || integer_in(operand);
    };
    if (type.bits == 0 || !std::all_of(operands_.begin(), operands_.end(), is_scalar)) return {};
    const auto is = [&](const char* form, std::size_t inputs) {
      return operands_.size() == inputs + 1 && op_.text == form + ("." + op_.modifiers.back());
    };
    const auto raw = [&](std::size_t i) {
      const std::optional<integer> number = integer_in(operands_[i]);
      return number ? expression(*number) : value_of(operands_[i][0]);
    };
    const auto typed = [&](std::size_t i) { return type.of(raw(i)); };

    if (is("mov", 1)) return raw(1);
    if (is("add", 2)) return raw(1) + raw(2);
    if (is("sub", 2)) return raw(1) - raw(2);
    if (is("neg", 1)) return 0 - raw(1);
    if (is("not", 1)) return -1 - raw(1);
    if (is("mul.lo", 2)) return raw(1) * raw(2);
    if (is("mad.lo", 3)) return raw(1) * raw(2) + raw(3);
    if (is("mul.wide", 2)) return typed(1) * typed(2);
    if (is("mad.wide", 3)) return typed(1) * typed(2) + raw(3);
    if (is("mul.hi", 2)) return typed(1) * typed(2) >> type.bits;
    if (op_.name == "cvt" && op_.modifiers.size() == 2 && operands_.size() == 2) {
      const ptx_integer to(op_.modifiers[0]);
      if (to.bits != 0) return to.of(typed(1));
    }

    if (is("or", 2)) return raw(1) | raw(2);

    const std::optional<integer> number =
        operands_.size() == 3 ? integer_in(operands_[2]) : std::nullopt;
    if (!number) return {};
    if (is("and", 2)) return masked(raw(1), *number & (power_of_two(type.bits) - 1));
    if (*number < 0 || *number >= type.bits) return {};
    if (is("shl", 2)) return raw(1) << static_cast<int>(*number);
    if (is("shr", 2)) return typed(1) >> static_cast<int>(*number);
    return {};
  }

  bool compares_with_zero() const {
    return matches_any(op_.text, {"setp.@(eq|ne).[bsu]32"}) && operands_.size() == 3 &&
           integer_in(operands_[2]) == 0;
  }

  void compute(instruction& made) {
    if (const std::optional<expression> result = exact_result()) {
      assign(*result, made);
      return;
    }
    expressions inputs = inputs_from(1);
    if (op_.is_any(" addc subc madc ")) inputs.push_back(code_.read("carry", 1));
    assign(unmodelled(compares_with_zero() ? expressions{zero_test(inputs.front())} : inputs),
           made);
    if (op_.has("cc")) made.assignments.push_back({code_.variable("carry", 1), unmodelled(inputs)});
    note_comparison(inputs, made);
  }

  void note_comparison(const expressions& inputs, instruction& made) const {
    if (made.assignments.size() != 1 || op_.modifiers.empty() ||
        inputs.size() + 1 != operands_.size() ||
        std::any_of(operands_.begin(), operands_.end(),
                    [](const tokens& each) { return each.size() != 1; }))
      return;
    const std::size_t result = made.assignments[0].variable;
    if (op_.name == "mov" && inputs.size() == 1) made.compare(result, inputs[0]);
    if (op_.text == "not.pred" && inputs.size() == 1) made.compare(result, 1 - inputs[0]);
    if (inputs.size() != 2) return;
    if (op_.name == "setp")
      made.compare(result, if_equal(inputs[0], inputs[1], truth_for_equals(op_.modifiers[0])));
    if (op_.modifiers[0] == "pred") made.compare(result, joined(op_.name, inputs[0], inputs[1]));
  }

  /// Each name and number in it stands as a variable that never changes.
  expressions address_in(std::size_t index) {
    expressions parts;
    for (std::size_t i = 0; index < operands_.size() && i < operands_[index].size(); ++i) {
      const std::string_view token = operands_[index][i];
      parts.push_back(scopes_.find_register(token) ? value_of(token)
                                                   : code_.read(std::string(token), 64));
    }
    return parts;
  }

  /// call (result), callee, (arguments). These pass through memory, and so are observed.
  void call(instruction& made) {
    const std::size_t at = !operands_.empty() && operands_[0][0] == "(" ? 1 : 0;
    if (at >= operands_.size() || scopes_.find_register(operands_[at][0]))
      throw not_splittable(split_obstacle::indirect_jump);
    const std::string callee(operands_[at][0]);
    for (const std::string_view token : operands_[0]) {
      if (scopes_.find_register(token)) throw unknown_instruction("a call that returns a register");
    }
    made.observed = inputs_from(at + 1);
    if (callee == "vprintf") return;
    made.then = callee == "__assertfail" ? flow::exit : flow::call;
    made.targets = {callee};
    callees_.push_back(callee);
  }

  void split_operands(tokens::const_iterator token, tokens::const_iterator end) {
    operands_.clear();
    int depth = 0;
    for (bool is_new = true; token != end; ++token) {
      depth += holds("{[(", *token) ? 1 : holds("}])", *token) ? -1 : 0;
      const bool is_separator = depth == 0 && *token == ",";
      if (is_new && !is_separator) operands_.emplace_back();
      if (!is_separator) operands_.back().push_back(*token);
      is_new = is_separator;
    }
  }

  void translate(const tokens& statement, instruction& made) {
    const bool is_negated = statement.size() > 1 && statement[1] == "!";
    const std::size_t at = statement[0] != "@" ? 0 : is_negated ? 3 : 2;
    if (at >= statement.size()) throw unknown_instruction("@");
    if (at > 0) {
      const expression predicate = low_bits(value_of(statement[at - 1]), 1);
      made.guard = is_negated ? 1 - predicate : predicate;
    }
    op_ = opcode(std::string(statement[at]));
    split_operands(statement.begin() + static_cast<std::ptrdiff_t>(at) + 1, statement.end());

    if (op_.text != "bar.warp.sync" && op_.is_any(" bar barrier "))
      throw not_splittable(split_obstacle::barrier);
    if (holds(op_.text, ".shared")) throw not_splittable(split_obstacle::shared_memory);
    if (op_.has("cta") || op_.has("cluster")) throw not_splittable(split_obstacle::block_scope);

    made.memory = access_of(op_);
    made.involves_warp = op_.is_any(" activemask bar match redux shfl vote ") ||
                         std::any_of(statement.begin(), statement.end(), [](std::string_view word) {
                           return starts_with(word, "%lane");
                         });
    if (op_.is_any(arithmetic)) {
      compute(made);
    } else if (op_.is_any(questions)) {
      made.observed = inputs_from(1);
      made.observed.emplace_back(0);  // So that its guard counts, even with no input.
      assign(unmodelled(), made);
      made.address = address_in(1);
      if (op_.has("cas")) made.expected = inputs_from(2, 3);
    } else if (op_.is_any(effects) || op_.name == "bar") {
      made.observed = inputs_from(0);
      made.observed.emplace_back(0);
    } else if (op_.is_any(" bra brx ") && !operands_.empty()) {
      if (op_.name == "brx") made.observed = inputs_from(0);
      made.then = flow::jump;
      made.targets = {scopes_.find_label(operands_.back()[0])};
    } else if (op_.name == "call") {
      call(made);
    } else if (op_.is_any(" ret exit trap ")) {
      made.then = op_.name == "ret" && !is_kernel_ ? flow::resume : flow::exit;
    } else {
      throw unknown_instruction(op_.text);
    }
  }

  const ptx_module& module_;
  bool is_kernel_;
  program& code_;
  std::vector<tokens> statements_;
  ptx_scopes scopes_;
  std::vector<std::string> callees_;
  opcode op_{""};
  std::vector<tokens> operands_;
};

}  // namespace

program read_ptx_kernel(const ptx_module& module, const std::string& symbol) {
  if (module.functions.at(symbol).fixes_its_block)
    throw not_splittable(split_obstacle::required_block);
  program kernel;
  kernel.add([](instruction&) {});  // So that no loop leads back to the first instruction.
  for (std::vector<std::string> wanted{symbol}; !wanted.empty();) {
    const std::string name = wanted.back();
    wanted.pop_back();
    if (module.functions.count(name) == 0 ||
        !kernel.labels.emplace(name, kernel.code.size()).second)
      continue;
    for (const std::string& callee : function_reader(module, name, kernel).read())
      wanted.push_back(callee);
  }
  return kernel;
}

}  // namespace cli::splitting
