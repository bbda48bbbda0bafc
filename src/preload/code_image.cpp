#include "src/preload/code_image.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace preload {
namespace {

constexpr const char* wrapper_magic = "\xB1\x43\x62\x46";
constexpr const char* fatbin_magic = "\x50\xED\x55\xBA";

template <class Plain>
Plain read_at(const char* start, std::uint64_t offset) {
  Plain value;
  std::memcpy(static_cast<void*>(&value), start + offset, sizeof value);
  return value;
}

/// The driver's functions take no size, so each form must be asked for its own.
std::size_t size_of(const char* image) {
  if (std::strncmp(image, fatbin_magic, 4) == 0)
    return read_at<std::uint16_t>(image, 6) + read_at<std::uint64_t>(image, 8);
  if (std::strncmp(image, ELFMAG, 4) != 0) return std::strlen(image);
  const auto elf = read_at<Elf64_Ehdr>(image, 0);
  const auto section = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(image, elf.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const std::uint64_t sections = elf.e_shnum != 0 ? elf.e_shnum : section(0).sh_size;
  return std::max(elf.e_shoff + sections * elf.e_shentsize,
                  elf.e_phoff + std::uint64_t{elf.e_phnum} * elf.e_phentsize);
}

}  // namespace

std::shared_ptr<place_in_file> place_of(const void* address) {
  const std::optional<loaded_object> holder = object_at(address);
  return holder && holder->is_read_only ? std::make_shared<place_in_file>(address, holder->base)
                                        : nullptr;
}

code_image::code_image(const void* start, bool prefers_ptx) : prefers_ptx_(prefers_ptx) {
  const auto* image = static_cast<const char*>(start);
  if (std::strncmp(image, wrapper_magic, 4) == 0) image = read_at<const char*>(image, 8);
  place_ = place_of(image);
  if (!place_) copy_ = std::make_shared<const std::string>(image, size_of(image));
}

std::string_view code_image::bytes() const {
  if (const std::shared_ptr<const std::string> copy = std::atomic_load(&copy_)) return *copy;
  const auto* const image = static_cast<const char*>(place_->address());
  return image != nullptr ? std::string_view(image, size_of(image)) : std::string_view();
}

std::size_t code_image::keep_a_copy(std::size_t max_bytes) {
  std::shared_ptr<const std::string> none;
  if (std::atomic_load(&copy_) != none || bytes().size() > max_bytes) return 0;
  const auto copy = std::make_shared<const std::string>(bytes());
  std::atomic_compare_exchange_strong(&copy_, &none, copy);
  return copy->size();
}

}  // namespace preload
