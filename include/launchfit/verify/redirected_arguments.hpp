// A copy of a kernel's arguments, whose pointers lead to the guarded copies of its buffers.
#pragma once

#include <cstddef>
#include <launchfit/runtime/arguments.hpp>
#include <launchfit/verify/guarded_buffer.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// Of an untyped kernel, there are no `sizes`.
struct sized_arguments {
  launch_arguments given;
  std::vector<std::size_t> sizes;
};

class redirected_arguments {
 public:
  /// A buffer is redirected if a pointer argument reaches it, and then also where a struct does. Of
  /// memory that only a struct reaches, the caller may have listed just a part, so it stays.
  redirected_arguments(const sized_arguments& arguments, const std::vector<guarded_buffer>& buffers)
      : given_(arguments.given), buffers_(buffers) {
    for (const std::size_t size : arguments.sizes) {
      values_.emplace_back(size / sizeof(std::max_align_t) + 1);
      addresses_.push_back(values_.back().data());
      std::memcpy(addresses_.back(), given_.addresses[addresses_.size() - 1], size);
    }
    find_pointer_arguments();
    for (std::size_t i = 0; i < addresses_.size(); ++i) {
      if (given_.kinds[i] == not_a_pointer) find_pointers_in(addresses_[i], arguments.sizes[i]);
    }
  }

  bool reaches(const guarded_buffer* buffer) const {
    return std::any_of(pointers_.begin(), pointers_.end(),
                       [&](const pointer& each) { return each.home == buffer; });
  }

  /// The arguments, pointing to where the buffers are now.
  launch_arguments current() {
    for (const pointer& each : pointers_) {
      const char* const moved = each.home->moved(each.given);
      std::memcpy(each.place, static_cast<const void*>(&moved), sizeof moved);
    }
    return {addresses_.empty() ? given_.addresses : addresses_.data(), given_.kinds};
  }

 private:
  struct pointer {
    void* place;
    const char* given;
    const guarded_buffer* home;
  };

  /// The second of a (begin, end) pair may point just past the buffer of the first, `previous`.
  pointer pointer_at(void* place, const guarded_buffer* previous) const {
    const char* given = nullptr;
    std::memcpy(static_cast<void*>(&given), place, sizeof given);
    for (const guarded_buffer& each : buffers_) {
      if (each.holds(given)) return {place, given, &each};
    }
    return {place, given, previous != nullptr && previous->ends_at(given) ? previous : nullptr};
  }

  void find_pointer_arguments() {
    const guarded_buffer* previous = nullptr;
    for (std::size_t i = 0; i < addresses_.size(); ++i) {
      if (i > 0 && given_.kinds[i - 1] != given_.kinds[i]) previous = nullptr;
      if (given_.kinds[i] == not_a_pointer) continue;
      const pointer found = pointer_at(addresses_[i], previous);
      if (found.home != nullptr) pointers_.push_back(found);
      previous = found.home;
    }
  }

  void find_pointers_in(void* argument, std::size_t size) {
    const guarded_buffer* previous = nullptr;
    for (std::size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
      const pointer found = pointer_at(static_cast<char*>(argument) + at, previous);
      if (reaches(found.home)) pointers_.push_back(found);
      previous = found.home;
    }
  }

  launch_arguments given_;
  const std::vector<guarded_buffer>& buffers_;
  std::vector<std::vector<std::max_align_t>> values_;
  std::vector<void*> addresses_;
  std::vector<pointer> pointers_;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
