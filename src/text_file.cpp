#include "src/text_file.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace cli {
namespace {

std::string read_bytes(const std::string& path, std::size_t max_bytes) {
  const auto close = [](std::FILE* file) { (void)std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw std::runtime_error(std::strerror(errno));
  std::string bytes(max_bytes + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw std::runtime_error(std::strerror(errno));
  if (bytes.size() > max_bytes) {
    throw std::runtime_error("it is larger than the limit of " + std::to_string(max_bytes) +
                             " bytes");
  }
  return bytes;
}

std::string from_utf16(std::string bytes) {
  std::string utf8(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = utf8.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = utf8.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::runtime_error("it is UTF-16, which this system cannot convert; save it as UTF-8");
  }
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  if (from_left != 0) throw std::runtime_error("it starts as UTF-16, but is damaged or cut short");
  utf8.resize(utf8.size() - to_left);
  return utf8;
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  std::string bytes = read_bytes(path, max_bytes);
  const auto starts_with = [&](const char* mark) { return bytes.rfind(mark, 0) == 0; };
  if (starts_with("\xFF\xFE") || starts_with("\xFE\xFF")) return from_utf16(std::move(bytes));
  if (starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace cli
