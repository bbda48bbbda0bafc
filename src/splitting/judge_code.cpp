#include "src/splitting/judge_code.hpp"

#include "src/code/cubin.hpp"
#include "src/splitting/engine.hpp"
#include "src/splitting/jump_tables.hpp"
#include "src/splitting/ptx_reader.hpp"
#include "src/splitting/sass_reader.hpp"

namespace cli {
namespace {

/// Fewer runs of nvdisasm are faster, and shorter listings take less memory.
constexpr std::uint64_t code_bytes_at_once = 1 << 20;

template <class Read>
split_verdict judge_if_readable(Read read) {
  try {
    return splitting::judge(read());
  } catch (const splitting::not_splittable& refused) {
    return split_verdict::never(refused.why);
  }
}

std::vector<Elf64_Rel> relocations_in(const elf_file& elf, const std::string& name) {
  std::vector<Elf64_Rel> all;
  for (const char* prefix : {".rel", ".rela"}) {
    const Elf64_Shdr section = elf.section(prefix + name);
    const std::size_t step = section.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    for (std::uint64_t at = 0; at < section.sh_size; at += step)
      all.push_back(read_at<Elf64_Rel>(elf.contents(section), at));
  }
  return all;
}

splitting::sass_facts facts_of(const elf_file& elf, architecture target) {
  splitting::sass_facts facts{target.sm};
  for (const Elf64_Rel& each : relocations_in(elf, ".nv.constant4")) {
    if (const auto known =
            splitting::builtin_named(elf.name_of(elf.symbol(ELF64_R_SYM(each.r_info)))))
      facts.builtins[each.r_offset] = known;
  }
  return facts;
}

/// Adds a function, and those with sections of their own that it leads to. Returns their bytes.
std::uint64_t add_with_callees(const elf_file& elf, std::uint64_t function,
                               std::set<std::uint64_t>& to) {
  std::uint64_t bytes = 0;
  for (std::vector<std::uint64_t> wanted{function}; !wanted.empty();) {
    const std::uint64_t index = wanted.back();
    wanted.pop_back();
    const std::string code = ".text." + std::string(elf.name_of(elf.symbol(index)));
    if (elf.section(code).sh_size == 0 || !to.insert(index).second) continue;
    bytes += elf.section(code).sh_size;
    for (const Elf64_Rel& each : relocations_in(elf, code))
      wanted.push_back(ELF64_R_SYM(each.r_info));
  }
  return bytes;
}

/// What the cubin's records rule out, at no cost.
split_obstacle why_not_by_records(const cubin_kernel& kernel) {
  const launchfit::kernel_resources& uses = kernel.build.resources;
  if (uses.required_block.x != 0 || uses.cluster.x != 0) return {split_obstacle::required_block};
  if (uses.static_shared > 0) return {split_obstacle::shared_memory};
  if (kernel.has_barrier) return {split_obstacle::barrier};
  if (splitting::knows_machine_code(kernel.build.target.sm)) return {};
  return {split_obstacle::unknown_architecture, {kernel.build.target.name()}};
}

using kernel_list = std::vector<const cubin_kernel*>;

/// A verdict for each, in order.
std::vector<split_verdict> judge_listings(const elf_file& elf, architecture target,
                                          const kernel_list& kernels, disassembler& nvdisasm,
                                          bool follows_jump_tables) {
  const splitting::sass_facts facts = facts_of(elf, target);
  std::vector<split_verdict> verdicts;
  for (std::size_t end = 0; end < kernels.size();) {
    std::set<std::uint64_t> batch;
    for (std::uint64_t bytes = 0; end < kernels.size() && bytes < code_bytes_at_once; ++end)
      bytes += add_with_callees(elf, kernels[end]->symbol_index, batch);
    try {
      splitting::sass_listing listing =
          nvdisasm.listing_of(excerpt_of(elf, batch), target, follows_jump_tables);
      while (verdicts.size() < end) {
        const std::string& symbol = kernels[verdicts.size()]->symbol;
        const std::string constants = ".nv.constant2." + symbol;
        if (facts.is_maxwell() && relocations_in(elf, constants).empty())
          splitting::follow_jump_tables(listing, symbol, elf.contents(elf.section(constants)));
        verdicts.push_back(
            judge_if_readable([&] { return splitting::read_sass_kernel(listing, facts, symbol); }));
      }
    } catch (const std::runtime_error& problem) {
      verdicts.resize(end, split_verdict::unreadable(problem.what()));
    }
  }
  return verdicts;
}

}  // namespace

split_verdicts judge_ptx(std::string_view text, const std::set<std::string>& symbols) {
  const splitting::ptx_module module(text);
  split_verdicts found;
  for (const auto& function : module.functions) {
    const std::string& name = function.first;
    if (function.second.is_kernel && symbols.count(name) != 0)
      found[name] = judge_if_readable([&] { return splitting::read_ptx_kernel(module, name); });
  }
  return found;
}

split_verdicts judge_cubin(const elf_file& elf, architecture target,
                           const std::set<std::string>& symbols, disassembler& nvdisasm) {
  const std::vector<cubin_kernel> kernels = kernels_in(elf, target);
  split_verdicts found;
  const auto conclude = [&](const cubin_kernel& kernel, split_verdict verdict) {
    verdict.launch_bounds = kernel.build.launch_bounds.value_or(0);
    found[kernel.symbol].narrow_to(verdict);
  };
  kernel_list to_read;
  for (const cubin_kernel& kernel : kernels) {
    if (symbols.count(kernel.symbol) == 0) continue;
    if (const split_obstacle why = why_not_by_records(kernel)) {
      conclude(kernel, split_verdict::never(why));
    } else {
      to_read.push_back(&kernel);
    }
  }

  // Before sm_70 it is slow to follow jump tables, which few kernels have.
  for (bool follows_jump_tables = target.sm >= 70; !to_read.empty(); follows_jump_tables = true) {
    const kernel_list read = std::exchange(to_read, {});
    const std::vector<split_verdict> verdicts =
        judge_listings(elf, target, read, nvdisasm, follows_jump_tables);
    for (std::size_t i = 0; i < read.size(); ++i) {
      const bool is_settled =
          follows_jump_tables || verdicts[i].why_not[0].kind != split_obstacle::indirect_jump;
      if (is_settled) conclude(*read[i], verdicts[i]);
      if (!is_settled) to_read.push_back(read[i]);
    }
  }
  return found;
}

}  // namespace cli
