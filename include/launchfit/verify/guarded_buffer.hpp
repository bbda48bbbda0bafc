// A buffer as a kernel under `verify` sees it: a copy between two guard zones.
#pragma once

#include <algorithm>
#include <launchfit/runtime/pending_error.hpp>
#include <launchfit/verify/expected_result.hpp>
#include <memory>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// Whatever one value a guard holds, some stray access leaves it alone or ignores it. So each shape
/// runs once with each of these bytes in the guards.
enum class filling {
  zero = 0x00,        ///< The least unsigned number. First, since it is harmless as an index.
  noise = 0x100,      ///< Unlike its neighbours and other buffers' guards, so that a copy shows.
  high = 0x7B,        ///< Nearly the greatest number of any floating or signed type.
  low_float = 0xFB,   ///< Nearly the least of any floating type.
  low_signed = 0x84,  ///< Nearly the least of any signed type; a float that any addition changes.
  nan = 0xFF,         ///< Which survives a weight of 0. Also the greatest unsigned number.
};

class guarded_buffer {
 public:
  /// `number` is its place in the caller's list, from 1.
  guarded_buffer(const buffer_facts& facts, std::size_t number) : facts_(facts), number_(number) {}

  std::size_t number() const { return number_; }
  std::int64_t count() const { return facts_.count; }
  bool has_guards() const { return guard_ != 0; }

  bool holds(const char* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) -
               reinterpret_cast<std::uintptr_t>(facts_.data) <
           facts_.bytes();
  }
  bool ends_at(const char* pointer) const { return pointer == facts_.data + facts_.bytes(); }
  const char* moved(const char* pointer) const {
    return first() + guard_ + (pointer - facts_.data);
  }

  /// Unless `move`, the kernel reaches it by a way that we cannot redirect, so it has no guards.
  cudaError_t set_up(bool move, cudaStream_t stream) {
    if (move) {
      // A guard as long as the buffer holds what a loop's second iteration can do. The copy keeps
      // the original's alignment.
      guard_ = round_up<std::size_t>(facts_.bytes(), 1 << 16) +
               reinterpret_cast<std::uintptr_t>(facts_.data) % 256;
      void* memory = nullptr;
      const cudaError_t code = cudaMalloc(&memory, facts_.bytes() + 2 * guard_);
      if (code != cudaSuccess) return code;
      copy_.reset(memory);
      original_now_.resize(facts_.bytes());
    }
    start_.resize(facts_.bytes() + 2 * guard_);
    now_.resize(start_.size());
    return cudaMemcpyAsync(&start_[guard_], facts_.data, facts_.bytes(), cudaMemcpyDefault, stream);
  }

  cudaError_t reset(filling guards, cudaStream_t stream) {
    fill_guard(start_.data(), guards);
    fill_guard(start_.data() + guard_ + facts_.bytes(), guards);
    return cudaMemcpyAsync(first(), start_.data(), start_.size(), cudaMemcpyDefault, stream);
  }

  cudaError_t read(cudaStream_t stream) {
    const cudaError_t code =
        cudaMemcpyAsync(now_.data(), first(), now_.size(), cudaMemcpyDefault, stream);
    if (code != cudaSuccess || !has_guards()) return code;
    return cudaMemcpyAsync(original_now_.data(), facts_.data, facts_.bytes(), cudaMemcpyDefault,
                           stream);
  }

  /// If the kernel wrote to the caller's memory after all, it is used in place from now on.
  bool give_up_copy_if_bypassed() {
    if (!has_guards() || is_as_at_start(original_now_.data())) return false;
    start_ = std::vector<char>(&start_[guard_], &start_[guard_] + facts_.bytes());
    now_.resize(start_.size());
    guard_ = 0;
    copy_.reset();
    return true;
  }

  bool changed() const { return !is_as_at_start(&now_[guard_]); }
  void expect_this() { expected_ = {facts_, &start_[guard_], &now_[guard_]}; }
  std::string difference() const { return expected_.first_difference(&now_[guard_]); }

  /// Whether the kernel wrote to a guard, and if so to which element first.
  bool overran(std::int64_t& element) const {
    for (const std::size_t zone : {guard_ + facts_.bytes(), std::size_t{0}}) {
      const char* const begin = now_.data() + zone;
      if (std::equal(begin, begin + guard_, start_.data() + zone)) continue;
      const std::int64_t offset =
          std::mismatch(begin, begin + guard_, start_.data() + zone).first - &now_[guard_];
      const auto size = static_cast<std::int64_t>(facts_.element_bytes);
      element = offset >= 0 ? offset / size : -ceil_div(-offset, size);
      return true;
    }
    return false;
  }

 private:
  struct release {
    void operator()(void* memory) const { pending_error_guard()(cudaFree(memory)); }
  };

  char* first() const {
    return copy_ ? static_cast<char*>(copy_.get()) : const_cast<char*>(facts_.data);
  }

  bool is_as_at_start(const char* contents) const {
    return std::memcmp(contents, &start_[guard_], facts_.bytes()) == 0;
  }

  void fill_guard(char* zone, filling guards) const {
    std::memset(zone, static_cast<int>(guards) & 0xFF, guard_);
    for (std::size_t at = 0; guards == filling::noise && at < guard_; ++at)
      zone[at] = static_cast<char>((at * 0x9E3779B1U >> 24U) + number_);
  }

  buffer_facts facts_;
  std::size_t number_;
  std::unique_ptr<void, release> copy_;
  std::size_t guard_ = 0;
  std::vector<char> start_;  ///< With the guards, as is `now_`.
  std::vector<char> now_;
  std::vector<char> original_now_;
  expected_result expected_;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
