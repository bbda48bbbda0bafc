// Runs a kernel on guarded copies of its buffers, from the same start every time.
#pragma once

#include <algorithm>
#include <launchfit/runtime/submit.hpp>
#include <launchfit/verify/redirected_arguments.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// What a kernel did in one shape.
struct finding {
  enum kind_type { same, different, unsteady, stray_read, overrun, fault, not_run };

  kind_type kind = same;
  status detail;  ///< Its message continues a sentence, except after `not_run`.
};

inline std::vector<guarded_buffer> guarded_buffers(const std::vector<buffer>& buffers) {
  std::vector<guarded_buffer> guarded;
  guarded.reserve(buffers.size());
  for (const buffer& each : buffers) guarded.emplace_back(facts_of(each), guarded.size() + 1);
  return guarded;
}

class sandbox {
 public:
  sandbox(any_kernel kernel, const std::vector<buffer>& buffers, cudaStream_t stream,
          const sized_arguments& arguments)
      : kernel_(kernel),
        stream_(stream),
        buffers_(guarded_buffers(buffers)),
        arguments_(arguments, buffers_) {}

  /// Takes the buffers' contents.
  status set_up() {
    return for_all(
        [&](guarded_buffer& each) { return each.set_up(arguments_.reaches(&each), stream_); });
  }

  /// The first shape's result is the one that the later ones must give.
  finding run(const work& shape) {
    finding last = attempt(shape, filling::zero);
    for (const filling guards :
         {filling::noise, filling::high, filling::low_float, filling::low_signed, filling::nan}) {
      if (last.kind != finding::same || !any(&guarded_buffer::has_guards)) break;
      last = attempt(shape, guards);
      if (last.kind == finding::different) return cause_of_change(shape, guards, last.detail);
    }
    return last;
  }

  bool changed_any() const { return any(&guarded_buffer::changed); }

  /// With `only`, the other buffers' guards are zero.
  status reset(filling guards = filling::zero, const guarded_buffer* only = nullptr) {
    return for_all([&](guarded_buffer& each) {
      return each.reset(only == nullptr || only == &each ? guards : filling::zero, stream_);
    });
  }

 private:
  static finding found(finding::kind_type kind, pieces words, cudaError_t code = cudaSuccess) {
    return {kind, {reason::wrong_work, text(words), code}};
  }

  bool any(bool (guarded_buffer::*test)() const) const {
    return std::any_of(buffers_.begin(), buffers_.end(),
                       [&](const guarded_buffer& each) { return (each.*test)(); });
  }

  template <class Call>
  status for_all(Call call) {
    const pending_error_guard guarded;
    cudaError_t code = cudaSuccess;
    // NOLINTNEXTLINE(misc-const-correctness): some calls change it.
    for (guarded_buffer& each : buffers_) {
      if (code == cudaSuccess) code = guarded(call(each));
    }
    if (code == cudaSuccess) code = wait_for(stream_);
    return code == cudaSuccess ? status() : cuda_failure("verify cannot copy its buffers", code);
  }

  finding launch_and_read(const work& shape, filling guards, const guarded_buffer* only) {
    status outcome = reset(guards, only);
    if (outcome.ok()) outcome = submit(kernel_, shape, stream_, arguments_.current());
    if (!outcome.ok() && outcome.code() != reason::kernel_fault) return {finding::not_run, outcome};
    const cudaError_t code =
        outcome.ok() ? wait_for(stream_) : static_cast<cudaError_t>(outcome.cuda_error());
    if (code != cudaSuccess) {
      const char* const when = guards == filling::zero ? "" : "with garbage around its buffers, ";
      return found(finding::fault, {when, "it faulted with ", describe_cuda_error(code)}, code);
    }
    outcome = for_all([&](guarded_buffer& each) { return each.read(stream_); });
    return {outcome.ok() ? finding::same : finding::not_run, outcome};
  }

  finding attempt(const work& shape, filling guards, const guarded_buffer* only = nullptr) {
    for (bool bypassed = true; bypassed;) {
      finding ran = launch_and_read(shape, guards, only);
      if (ran.kind != finding::same) return ran;
      bypassed = false;
      for (guarded_buffer& each : buffers_) bypassed = each.give_up_copy_if_bypassed() || bypassed;
    }
    return compare();
  }

  finding compare() {
    for (const guarded_buffer& each : buffers_) {
      std::int64_t element = 0;
      if (!each.overran(element)) continue;
      return found(finding::overrun, {"it wrote element ", element, " of buffer ", each.number(),
                                      ", which has ", each.count()});
    }
    for (guarded_buffer& each : buffers_) {
      if (!has_result_) each.expect_this();
      const std::string difference = each.difference();
      if (!difference.empty())
        return found(finding::different, {"in buffer ", each.number(), ", ", difference});
    }
    has_result_ = true;
    return {};
  }

  /// One shape gave two results. A stray read follows the guards every time, and a race does not.
  finding cause_of_change(const work& shape, filling guards, const status& change) {
    for (const filling next : {filling::zero, guards, filling::zero, guards, filling::zero}) {
      finding again = attempt(shape, next);
      if (again.kind != finding::same && again.kind != finding::different) return again;
      if ((again.kind == finding::same) != (next == filling::zero))
        return {finding::unsteady, change};
    }
    std::string culprit = "its buffers";
    for (const guarded_buffer& each : buffers_) {
      if (!each.has_guards() || attempt(shape, guards, &each).kind != finding::different) continue;
      culprit = text({"buffer ", each.number()});
      break;
    }
    return found(finding::stray_read,
                 {"it read outside ", culprit, ". With other values there, ", change.message()});
  }

  any_kernel kernel_;
  cudaStream_t stream_;
  std::vector<guarded_buffer> buffers_;
  redirected_arguments arguments_;
  bool has_result_ = false;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
