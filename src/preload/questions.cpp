#include "src/preload/questions.hpp"

#include "src/preload/session.hpp"

namespace preload {
namespace {

using cli::split_obstacle;

/// Where the helper finds a kernel's code.
struct code_place {
  std::string_view image;
  std::string file;

  explicit code_place(const kernel& code)
      : image(code.origin.image ? code.origin.image->bytes() : ""),
        file(code.origin.image ? "" : code.file()) {}

  split_obstacle::kind_type problem() const {
    if (image.empty() && file.empty()) return split_obstacle::loaded_unseen;
    return file.find(" (deleted)") != std::string::npos ? split_obstacle::replaced_file
                                                        : split_obstacle::none;
  }
};

template <class Answer>
Answer ask_about_code(const char* question, const code_place& place, const kernel& code,
                      const kernel_facts& known, const cli::twin_spec& spec = {}) {
  const protocol::loaded_code loaded{
      known.gpu.sm,
      environment_forces_ptx() || (code.origin.image && code.origin.image->prefers_ptx()),
      known.figures.virtual_sm};
  return protocol::value_in<Answer>(ask({question, code.origin.symbol, protocol::bytes_of(loaded),
                                         place.file, place.image, protocol::bytes_of(spec)}));
}

}  // namespace

protocol::board_figures ask_for_board_figures(const kernel& code) {
  return protocol::value_in<protocol::board_figures>(
      ask({protocol::ask_figures, code.origin.symbol, code.file()}));
}

cli::split_verdict ask_for_proof(const kernel& code, const kernel_facts& known) {
  const code_place place(code);
  if (place.problem() != split_obstacle::none) return cli::split_verdict::never({place.problem()});
  return ask_about_code<cli::split_verdict>(protocol::ask_verdict, place, code, known);
}

cli::twin_verdict ask_for_twin_verdict(const kernel& code, const kernel_facts& known) {
  const code_place place(code);
  if (place.problem() != split_obstacle::none) return {{cli::twin_obstacle::out_of_sight}};
  return ask_about_code<cli::twin_verdict>(protocol::ask_twin_verdict, place, code, known);
}

protocol::twin_code ask_for_twin(const kernel& code, const kernel_facts& known,
                                 const cli::twin_spec& spec) {
  const code_place place(code);
  if (place.problem() != split_obstacle::none) return {{cli::twin_obstacle::out_of_sight}};
  return ask_about_code<protocol::twin_code>(protocol::ask_twin, place, code, known, spec);
}

bool ask_whether_to_shrink(const kernel& code) {
  return protocol::value_in<bool>(ask({protocol::ask_to_shrink, code.origin.symbol}));
}

void report_once(const protocol::launch_report& launch, kernel& code, const kernel_facts& known,
                 cuda_result error) {
  const unsigned kind = 1U << static_cast<unsigned>(launch.topic());
  if ((code.reported.fetch_or(kind) & kind) != 0) return;
  protocol::kernel_report report{launch, code.origin.symbol, code.file(), description_of(error)};
  if (known.proof) report.proof = *known.proof;
  if (known.twin_verdict) report.twins = *known.twin_verdict;
  for (const twin_facts& each : known.twins) {
    if (!report.twins.why_not) report.twins.why_not = each.failure;
  }
  protocol::message fields{protocol::ask_report};
  protocol::append(fields, std::move(report));
  ask({fields.begin(), fields.end()});
}

}  // namespace preload
