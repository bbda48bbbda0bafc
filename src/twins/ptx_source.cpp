#include "src/twins/ptx_source.hpp"

#include <launchfit/model/text.hpp>

#include "src/code/containers.hpp"
#include "src/code/cubin.hpp"
#include "src/code/piece_choice.hpp"
#include "src/code/unpacker.hpp"
#include "src/io/disk_cache.hpp"

namespace cli::twins {
namespace {

excerpt refused(twin_obstacle::kind_type kind, const std::string& name = "") {
  return {{{kind, name}}};
}

class ptx_search {
 public:
  ptx_search(const std::string& symbol, const loader& gpu) : symbol_(symbol), gpu_(gpu) {}

  void look_in(const code_module& module) {
    for (const code_piece* piece : pieces_that_may_run(module, gpu_)) {
      try {
        if (holds(unpacker_.names_in(*piece), symbol_)) add(source_of(*piece, module));
      } catch (const unknown_piece& problem) {
        add(refused(twin_obstacle::unreadable_code, problem.what()));
      } catch (const std::runtime_error& problem) {
        damage_ = problem.what();
      }
      module.release(*piece);
    }
  }

  excerpt result() const {
    if (found_) return *found_;
    return damage_.empty() ? refused(twin_obstacle::no_ptx)
                           : refused(twin_obstacle::unreadable_code, damage_);
  }

 private:
  /// The driver may say which virtual architecture runs, and that rules out the other pieces.
  bool may_be_running(int virtual_sm) const {
    return gpu_.virtual_sm == 0 || virtual_sm == 0 || virtual_sm == gpu_.virtual_sm;
  }

  /// Nothing if the piece does not define the kernel, or is not what runs.
  std::optional<excerpt> source_of(const code_piece& piece, const code_module& module) try {
    if (piece.kind == piece_kind::ptx)
      return may_be_running(piece.target.sm) ? excerpt_of(unpacker_.code_of(piece), symbol_)
                                             : std::nullopt;

    const elf_file cubin(unpacker_.code_of(piece));
    bool defines_it = false;
    cubin.for_each_kernel([&](std::uint64_t, const std::string& name) {
      defines_it = defines_it || name == symbol_;
    });
    const int recorded_sm = architectures_of(cubin).virtual_sm;
    if (!defines_it || !may_be_running(recorded_sm)) return {};
    const architecture wanted{recorded_sm != 0 ? recorded_sm : gpu_.virtual_sm,
                              piece.target.suffix};
    bool has_ptx = false;
    for (const code_piece& ptx : module.pieces) {
      has_ptx = has_ptx || ptx.kind == piece_kind::ptx;
      if (ptx.kind == piece_kind::ptx && ptx.target == wanted)
        return excerpt_of(unpacker_.code_of(ptx), symbol_).value_or(refused(twin_obstacle::no_ptx));
    }
    if (!has_ptx) return refused(twin_obstacle::no_ptx);
    return refused(twin_obstacle::other_architecture,
                   wanted.sm != 0 ? "compute" + wanted.name().substr(2) : "");
  } catch (const std::runtime_error& problem) {
    return refused(twin_obstacle::unreadable_code, problem.what());
  }

  void add(const std::optional<excerpt>& another) {
    if (!another || (found_ && found_->verdict.why_not)) return;
    const bool differs = found_ && !another->verdict.why_not && !is_same_code(*found_, *another);
    found_ = differs ? refused(twin_obstacle::namesakes) : *another;
  }

  const std::string& symbol_;
  loader gpu_;
  unpacker unpacker_;
  std::optional<excerpt> found_;
  std::string damage_;
};

json to_entry(const excerpt& found) {
  const twin_verdict& verdict = found.verdict;
  return json::array({verdict.why_not.kind, verdict.why_not.name, verdict.fixes_its_shape,
                      verdict.assumes_legal_indices, verdict.why_not_spread.kind,
                      verdict.why_not_spread.names, found.ptx});
}

excerpt from_entry(const json& entry) {
  return {{{entry.at(0), entry.at(1)},
           entry.at(2),
           entry.at(3),
           {entry.at(4), entry.at(5).get<std::vector<std::string>>()}},
          entry.at(6)};
}

}  // namespace

excerpt find_excerpt(const std::vector<const code_module*>& modules, const std::string& symbol,
                     const loader& gpu) {
  ptx_search search(symbol, gpu);
  for (const code_module* module : modules) search.look_in(*module);
  return search.result();
}

excerpt find_loaded_excerpt(std::string_view image, const std::string& file,
                            const std::string& symbol, const loader& gpu) try {
  const auto mapped = file.empty() ? nullptr : std::make_shared<const mapped_file>(file);
  const disk_cache cache("twins");
  const std::string key =
      (mapped ? key_of(*mapped) : key_of(image)) + ' ' + gpu.as_key() + ' ' + symbol;
  if (const std::optional<json> kept = cache.find(key)) return from_entry(*kept);

  const std::vector<code_module> modules = mapped ? modules_in(mapped) : modules_of_image(image);
  ptx_search search(symbol, gpu);
  for (const code_module& module : modules) search.look_in(module);
  excerpt found = search.result();
  if (found.verdict.why_not.kind != twin_obstacle::unreadable_code)
    cache.store(key, to_entry(found));
  return found;
} catch (const std::runtime_error& problem) {
  return refused(twin_obstacle::unreadable_code, problem.what());
}

}  // namespace cli::twins
