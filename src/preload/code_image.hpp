// The code that a program gave the driver, kept in case one of its kernels needs a verdict.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "src/preload/address_space.hpp"

namespace preload {

/// Something that lies in a read-only part of a loaded file, for as long as that stays loaded.
/// Another file may then take the same addresses, even under the same name.
class place_in_file {
 public:
  place_in_file(const void* address, std::uintptr_t base) : address_(address), base_(base) {}

  /// Null once the file has gone.
  const void* address() const { return address_; }
  std::uintptr_t base() const { return base_; }
  void forget() { address_ = nullptr; }

 private:
  std::atomic<const void*> address_;
  std::uintptr_t base_;
};

/// Null if the address is in no such part.
std::shared_ptr<place_in_file> place_of(const void* address);

class code_image {
 public:
  /// A fatbin, its wrapper, a cubin or PTX, which the driver has just accepted.
  code_image(const void* start, bool prefers_ptx);
  /// A file's contents.
  code_image(std::string bytes, bool prefers_ptx)
      : copy_(std::make_shared<const std::string>(std::move(bytes))), prefers_ptx_(prefers_ptx) {}

  /// Empty if the library that held it has gone.
  std::string_view bytes() const;
  bool prefers_ptx() const { return prefers_ptx_; }

  /// Null unless it lies in a loaded file, where it needs no copy.
  const std::shared_ptr<place_in_file>& place() const { return place_; }
  /// Before that file may be unloaded. Returns the bytes that it took.
  std::size_t keep_a_copy(std::size_t max_bytes);

 private:
  std::shared_ptr<place_in_file> place_;
  std::shared_ptr<const std::string> copy_;  ///< Set at most once, atomically.
  bool prefers_ptx_;
};

}  // namespace preload
