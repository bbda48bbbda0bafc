// Holds the callable of work::shared_for in place, since std::function may allocate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <launchfit/model/dims.hpp>
#include <new>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

class shared_function {
 public:
  shared_function() = default;

  template <class Function>
  explicit shared_function(Function function) : call_(&call<Function>) {
    static_assert(sizeof(Function) <= capacity && alignof(Function) <= alignof(void*) &&
                      std::is_trivially_copy_constructible<Function>::value &&
                      std::is_trivially_destructible<Function>::value,
                  "launchfit: shared_for() stores up to 48 bytes of plain captures; capture larger "
                  "things by reference, or pass std::cref(function)");
    ::new (static_cast<void*>(storage_.bytes)) Function(function);
  }

  // Written out so that a work is copied member by member, which compilers then optimise away.
  // As one block of memory, each modifier's copy would stall on the stores just made to it.
  shared_function(const shared_function& other) { *this = other; }
  shared_function& operator=(const shared_function& other) {
    call_ = other.call_;
    if (call_ != nullptr && this != &other) std::memcpy(&storage_, &other.storage_, capacity);
    return *this;
  }

  explicit operator bool() const { return call_ != nullptr; }
  std::int64_t operator()(dims block) const { return call_(storage_.bytes, block); }

 private:
  static constexpr std::size_t capacity = 48;

  template <class Function>
  static std::int64_t call(const void* function, dims block) {
    return static_cast<std::int64_t>((*static_cast<const Function*>(function))(block));
  }

  std::int64_t (*call_)(const void*, dims) = nullptr;

  // Initialising only the small member spares every other work 48 bytes of zeroing.
  union {
    void* unused;
    unsigned char bytes[capacity];
  } storage_ = {nullptr};
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
