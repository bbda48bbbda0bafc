// Runs a kernel on copies of its buffers, each between two guard zones, from the same start every
// time.
#pragma once

#include <algorithm>
#include <launchfit/runtime/submit.hpp>
#include <launchfit/tuning/buffer.hpp>
#include <memory>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// A buffer as the kernel sees it.
class guarded_buffer {
 public:
  explicit guarded_buffer(const buffer_facts& facts) : facts_(facts) {}

  bool holds(const char* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) -
               reinterpret_cast<std::uintptr_t>(facts_.data) <
           facts_.bytes();
  }
  bool ends_at(const char* pointer) const { return pointer == facts_.data + facts_.bytes(); }
  const char* moved(const char* pointer) const { return first_ + guard_ + (pointer - facts_.data); }

  /// Unless `move`, the kernel reaches it by a way that we cannot redirect, so it has no guards.
  cudaError_t set_up(bool move, cudaStream_t stream) {
    first_ = const_cast<char*>(facts_.data);
    if (move) {
      // A guard as long as the buffer holds what a loop's second iteration can do. The copy keeps
      // the original's alignment.
      guard_ = round_up<std::size_t>(facts_.bytes(), 1 << 16) +
               reinterpret_cast<std::uintptr_t>(facts_.data) % 256;
      void* memory = nullptr;
      const cudaError_t code = cudaMalloc(&memory, facts_.bytes() + 2 * guard_);
      if (code != cudaSuccess) return code;
      copy_.reset(memory);
      first_ = static_cast<char*>(memory);
    }
    // NaN around an output, and another value around an input, so that copying one shows.
    start_.assign(facts_.bytes() + 2 * guard_, static_cast<char>(facts_.written ? 0xFF : 0x7B));
    now_ = start_;
    return cudaMemcpyAsync(&start_[guard_], facts_.data, facts_.bytes(), cudaMemcpyDefault, stream);
  }

  cudaError_t reset(cudaStream_t stream) const {
    return cudaMemcpyAsync(first_, start_.data(), start_.size(), cudaMemcpyDefault, stream);
  }
  cudaError_t read(cudaStream_t stream) {
    return cudaMemcpyAsync(now_.data(), first_, now_.size(), cudaMemcpyDefault, stream);
  }

  bool changed() const { return now_ != start_; }
  void expect_this() { expected_ = now_; }
  std::string difference() const {
    return first_difference(facts_, &expected_[guard_], &now_[guard_]);
  }

  /// Whether the kernel wrote to a guard, and if so to which element first.
  bool overran(std::int64_t& element) const {
    for (const std::size_t zone : {guard_ + facts_.bytes(), std::size_t{0}}) {
      const char* const begin = now_.data() + zone;
      const char* const wrong = std::mismatch(begin, begin + guard_, start_.data() + zone).first;
      if (wrong == begin + guard_) continue;
      const std::int64_t offset = wrong - &now_[guard_];
      const auto size = static_cast<std::int64_t>(facts_.element_bytes);
      element = offset >= 0 ? offset / size : -ceil_div(-offset, size);
      return true;
    }
    return false;
  }

  std::int64_t count() const { return facts_.count; }

 private:
  struct release {
    void operator()(void* memory) const { pending_error_guard()(cudaFree(memory)); }
  };

  buffer_facts facts_;
  std::unique_ptr<void, release> copy_;
  char* first_ = nullptr;
  std::size_t guard_ = 0;
  std::vector<char> start_;
  std::vector<char> expected_;
  std::vector<char> now_;
};

/// What one run did.
struct finding {
  enum kind_type { same, different, overrun, fault, not_run };

  kind_type kind = same;
  status detail;  ///< Its message continues a sentence, except after `not_run`.
};

class sandbox {
 public:
  sandbox(any_kernel kernel, cudaStream_t stream, const launch_arguments& arguments)
      : kernel_(kernel), stream_(stream), arguments_(arguments) {}

  /// Takes the buffers' contents, and points the arguments at the copies.
  status set_up(const std::vector<buffer>& buffers) {
    for (const buffer& each : buffers) buffers_.emplace_back(facts_of(each));
    std::vector<guarded_buffer*> homes(std::strlen(arguments_.kinds));
    for (std::size_t i = 0; i < homes.size(); ++i)
      homes[i] = home_of(i, i == 0 ? nullptr : homes[i - 1]);

    status ready = for_all([&](guarded_buffer& each) {
      return each.set_up(std::count(homes.begin(), homes.end(), &each) != 0, stream_);
    });
    for (std::size_t i = 0; ready.ok() && i < homes.size(); ++i) {
      if (homes[i] == nullptr) continue;
      const char* const moved = homes[i]->moved(pointer_in(arguments_, i));
      std::memcpy(arguments_.addresses[i], static_cast<const void*>(&moved), sizeof moved);
    }
    return ready;
  }

  /// The first run's result is the one that the later ones must give.
  finding run(const work& shape) {
    status outcome = reset();
    if (outcome.ok()) outcome = submit(kernel_, shape, stream_, arguments_);
    if (!outcome.ok() && outcome.code() != reason::kernel_fault) return {finding::not_run, outcome};
    const cudaError_t code =
        outcome.ok() ? wait_for(stream_) : static_cast<cudaError_t>(outcome.cuda_error());
    if (code != cudaSuccess)
      return found(finding::fault, {"it faulted with ", describe_cuda_error(code)}, code);

    outcome = for_all([&](guarded_buffer& each) { return each.read(stream_); });
    return outcome.ok() ? compare() : finding{finding::not_run, outcome};
  }

  bool changed_any() const {
    return std::any_of(buffers_.begin(), buffers_.end(),
                       [](const guarded_buffer& each) { return each.changed(); });
  }

  status reset() {
    return for_all([&](const guarded_buffer& each) { return each.reset(stream_); });
  }

 private:
  static finding found(finding::kind_type kind, std::initializer_list<text_piece> words,
                       cudaError_t code = cudaSuccess) {
    return {kind, {reason::wrong_work, text(words), code}};
  }

  /// The buffer that an argument points into. The second of a (begin, end) pair may point past it.
  guarded_buffer* home_of(std::size_t index, guarded_buffer* previous) {
    const char* const pointer = pointer_in(arguments_, index);
    for (guarded_buffer& each : buffers_) {
      if (each.holds(pointer)) return &each;
    }
    const bool paired =
        previous != nullptr && arguments_.kinds[index - 1] == arguments_.kinds[index];
    return paired && previous->ends_at(pointer) ? previous : nullptr;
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

  finding compare() {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      std::int64_t element = 0;
      if (!buffers_[i].overran(element)) continue;
      return found(finding::overrun, {"it wrote element ", element, " of buffer ", i + 1,
                                      ", which has ", buffers_[i].count()});
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (runs_ == 0) buffers_[i].expect_this();
      const std::string difference = buffers_[i].difference();
      if (!difference.empty())
        return found(finding::different, {"in buffer ", i + 1, ", ", difference});
    }
    ++runs_;
    return {};
  }

  any_kernel kernel_;
  cudaStream_t stream_;
  launch_arguments arguments_;
  std::vector<guarded_buffer> buffers_;
  int runs_ = 0;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
