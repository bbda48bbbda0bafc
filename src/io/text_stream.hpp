// Reads text as shells, editors and CI services save it, a piece at a time.
#pragma once

#include <iconv.h>
#include <zlib.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

#include "src/io/open_file.hpp"

namespace cli {

/// A file's bytes, without a byte-order mark. It may be gzipped, and is turned into UTF-8 if its
/// mark says UTF-16, as after PowerShell's `>`. Reading throws std::runtime_error with the cause.
class text_stream : public std::streambuf {
 public:
  /// `on_piece` is told the size of each piece before it is read out.
  explicit text_stream(const std::string& path, std::function<void(std::size_t)> on_piece = {});
  ~text_stream() override { inflateEnd(&gzip_); }
  text_stream(const text_stream&) = delete;
  text_stream& operator=(const text_stream&) = delete;

  /// Some of what comes next; at first, tens of kilobytes. Empty at the end.
  std::string_view peek();

  /// The line of the last character that was read, from 1.
  std::int64_t line() const;

  /// All that is left. Throws if that is more than `max_bytes`.
  std::string read_all(std::size_t max_bytes);

 protected:
  int_type underflow() override;

 private:
  struct close_converter {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  std::size_t read_file(char* to, std::size_t size);
  std::size_t unpack(char* to, std::size_t size);
  void read_more();
  void decode();

  file_pointer file_;
  std::function<void(std::size_t)> on_piece_;
  std::unique_ptr<void, close_converter> converter_;
  z_stream gzip_{};
  bool gzip_is_whole_ = false;
  bool ended_ = false;
  std::int64_t lines_before_ = 0;
  std::string packed_;  ///< Empty unless the file is gzipped.
  std::string raw_;
  std::string decoded_;
};

}  // namespace cli
