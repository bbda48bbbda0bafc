#include "src/sites/unit.hpp"

#include <stdexcept>

#include "src/sites/library_names.hpp"

namespace cli::sites {
namespace {

constexpr int max_include_depth = 200;
constexpr int max_macro_depth = 8;

/// Launches are host code, compiled by nvcc.
constexpr const char* predefined =
    "#define __CUDACC__ 1\n#define __NVCC__ 1\n#undef __CUDA_ARCH__\n#undef __CUDACC_RTC__\n"
    "#undef __HIPCC__\n#undef __HIP_PLATFORM_AMD__\n#undef __HIP_PLATFORM_HCC__\n#undef USE_ROCM\n";

/// Whether a compiler, or a header that was not read, is likely to define it.
bool may_come_from_elsewhere(std::string_view name) {
  return matches_any(std::string(name), {"_*", "@(CUDART|C10|AT|TORCH)_*", "*_VERSION*"});
}

bool is_aten_header(const std::string& name) {
  return matches_any(name, {"@(ATen|c10|THC)/*", "torch/!(csrc/stable/*|headeronly/*)"});
}

}  // namespace

const node* guarded_definition(const node& conditional) {
  const std::vector<const node*> parts = conditional.children();
  if (parts.size() < 2 || !is_define(*parts[1])) return nullptr;
  const std::string name(parts[1]->text_of("name"));
  const bool is_guard = conditional.is("preproc_ifdef")
                            ? conditional.says("#ifndef") && parts[0]->text() == name
                            : trimmed(parts[0]->text()) == "!defined(" + name + ")";
  return is_guard ? parts[1] : nullptr;
}

const node* condition_around(const node& code) {
  for (const node* above = code.parent; above != nullptr; above = above->parent) {
    if (!is_conditional(*above)) continue;
    const node* const guard = guarded_definition(*above);
    const bool guards_header = guard != nullptr && above->child("alternative") == nullptr &&
                               above->parent->parent == nullptr &&
                               is_among(trimmed(guard->text_of("value")), {"", "1"});
    const bool is_always_true = above->says("#ifdef") && above->child("alternative") == nullptr &&
                                is_among(above->text_of("name"), {"__CUDACC__", "__cplusplus"});
    if (!guards_header && !is_always_true) return above;
  }
  return nullptr;
}

std::string name_included_by(const node& directive) {
  const std::string_view quoted = directive.text_of("path");
  return std::string(quoted.size() < 2 ? "" : quoted.substr(1, quoted.size() - 2));
}

unit::unit(const source_file& main, compile_flags flags, const header_finder& find_headers)
    : main_(&main),
      flags_(std::move(flags)),
      command_line_(std::make_unique<source_file>("", predefined + flags_.directives)) {
  read(*command_line_, true, find_headers, 0);
  read(main, true, find_headers, 0);
}

void unit::read(const source_file& file, bool is_certain, const header_finder& find_headers,
                int depth) {
  if (reaches(file)) return;
  if (depth > max_include_depth)
    throw std::runtime_error("Cannot read " + file.path() + ": includes nest over 200 deep.");
  if (&file != command_line_.get()) files_.push_back(&file);
  clocks_[&file][0] = time_;
  for (const node* directive : file.directives()) {
    const range compiled = is_compiled(*directive);
    if (compiled.is_false()) continue;
    const bool counts = is_certain && compiled.is_true();
    if (is_conditional(*directive)) {
      truths_[directive] = decide(*directive);
      continue;
    }
    if (is_define(*directive)) {
      macros_[std::string(directive->text_of("name"))].push_back({time_++, directive, counts});
    } else if (directive->is("preproc_include")) {
      const std::string name = name_included_by(*directive);
      uses_aten_ = uses_aten_ || is_aten_header(name);
      const std::vector<const source_file*> headers = find_headers(name, file, flags_);
      if (headers.empty() && missing_header_.empty() && !is_library_name(name))
        missing_header_ = name;
      for (const source_file* header : headers) {
        if (!reaches(*header)) includes_[header] = directive;
        read(*header, counts && headers.size() == 1, find_headers, depth + 1);
      }
    } else if (holds(directive->text_of("directive"), "undef")) {
      const std::string_view rest = directive->text_of("argument");
      macros_[std::string(rest.substr(0, rest.find_first_of(" \t\r/")))].push_back(
          {time_++, nullptr, counts});
    }
    clocks_[&file][directive->to] = time_;
  }
}

const node* unit::include_of(const source_file& file) const {
  const auto found = includes_.find(&file);
  return found != includes_.end() ? found->second : nullptr;
}

range unit::decide(const node& conditional) {
  if (conditional.is("preproc_else")) return range::exactly(1);
  if (const node* const definition = guarded_definition(conditional)) {
    if (macros_at(definition->text_of("name"), time_).empty()) {
      if (!sees_every_macro() && definition->is("preproc_def"))
        defaults_[definition] = missing_header_;
      return range::exactly(1);
    }
  }
  if (const node* const condition = conditional.child("condition"))
    return apply("!", apply("!", value_in_condition(*condition, 0)));
  const range defined = is_defined(conditional.text_of("name"));
  return conditional.says("#ifndef") || conditional.says("#elifndef") ? apply("!", defined)
                                                                      : defined;
}

range unit::is_defined(std::string_view name) const {
  range defined = range::none();
  const auto events = macros_.find(name);
  if (events != macros_.end()) {
    for (auto each = events->second.rbegin(); each != events->second.rend(); ++each) {
      defined = either(defined, range::exactly(each->definition != nullptr ? 1 : 0));
      if (each->is_certain) return defined;
    }
  }
  return either(defined, range::truth(false, sees_every_macro() && !may_come_from_elsewhere(name)));
}

range unit::value_in_condition(const node& expression, int depth) const {
  const node& bare = without_parentheses(expression);
  const auto part = [&](const char* field) {
    return value_in_condition(*bare.child(field), depth);
  };
  if (bare.has_error) return {};
  if (bare.is_any({"number_literal", "true", "false"})) return value_of_literal(bare.text());
  if (bare.is("preproc_defined")) return is_defined(bare.child_of_kind("identifier")->text());
  if (bare.is("unary_expression")) return apply(bare.text_of("operator"), part("argument"));
  if (bare.is("binary_expression"))
    return apply(bare.text_of("operator"), part("left"), part("right"));
  if (!bare.is("identifier") || depth == max_macro_depth) return {};

  const range defined = is_defined(bare.text());
  if (!defined.is_true()) return defined.is_false() ? defined : range{};
  range value = range::none();
  for (const node* definition : macros_at(bare.text(), time_)) {
    const node* const text = definition->child("value");
    const node* const body = text != nullptr ? as_expression(*text) : nullptr;
    if (body == nullptr || body->is("binary_expression")) return {};
    value = either(value, value_in_condition(*body, depth + 1));
  }
  return value;
}

range unit::truth_of(const node& conditional) const {
  const auto found = truths_.find(&conditional);
  return found != truths_.end() ? found->second : range::truth(false, false);
}

range unit::is_compiled(const node& code) const {
  range compiled = range::exactly(1);
  for (const node* inner = &code; inner->parent != nullptr; inner = inner->parent) {
    // What the parser could not read may have been a condition.
    if (inner->parent->is("ERROR")) compiled = apply("&&", compiled, range::truth(false, false));
    if (!is_conditional(*inner->parent)) continue;
    const range truth = truth_of(*inner->parent);
    compiled = apply("&&", compiled, inner->is_field("alternative") ? apply("!", truth) : truth);
  }
  return compiled;
}

std::vector<const node*> unit::macros_at(std::string_view name, std::size_t time) const {
  std::vector<const node*> definitions;
  const auto events = macros_.find(name);
  if (events == macros_.end()) return definitions;
  for (auto each = events->second.rbegin(); each != events->second.rend(); ++each) {
    if (each->time >= time) continue;
    if (each->definition != nullptr) definitions.push_back(each->definition);
    if (each->is_certain) break;
  }
  return definitions;
}

std::vector<const node*> unit::macros_named(std::string_view name, const node& use) const {
  return macros_at(name, std::prev(clocks_.at(use.file).upper_bound(use.from))->second);
}

std::optional<doubted_default> unit::doubt_about(const node& definition) const {
  const auto found = defaults_.find(&definition);
  if (found == defaults_.end()) return {};
  return doubted_default{std::string(definition.text_of("name")), found->second};
}

std::vector<const node*> unit::globals_named(const spelled_name& name, const node& use) const {
  std::vector<const node*> all;
  std::map<std::size_t, std::vector<const node*>> around_use;  // By the depth of their scope.
  const scope_path here = scopes_around(use);
  for (const source_file* file : files_) {
    const auto [first, last] = file->globals().equal_range(name.last);
    for (auto each = first; each != last; ++each) {
      const node& declared = *each->second;
      scope_path scopes = scopes_around(declared);
      const node* const enumeration = declared.inside({"enum_specifier"});
      if (enumeration != nullptr && ends_with(name.scopes, {enumeration->text_of("name")}))
        scopes.push_back(name.scopes.back());
      if (is_compiled(declared).is_false() || !ends_with(scopes, name.scopes)) continue;
      all.push_back(&declared);
      scopes.resize(scopes.size() - name.scopes.size());
      if (is_within(here, scopes)) around_use[scopes.size()].push_back(&declared);
    }
  }
  // One from elsewhere can only have come through a `using` or a base class.
  return around_use.empty() ? all : around_use.rbegin()->second;
}

}  // namespace cli::sites
