// Reads text as shells, editors and CI services save it, a piece at a time.
#pragma once

#include <iconv.h>

#include <functional>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>

#include "src/io/subprocess.hpp"

namespace cli {

/// A file as UTF-8 without a byte-order mark. It may be gzipped, and may be UTF-16, which
/// PowerShell's `>` writes. Reading throws std::runtime_error with the cause.
class text_stream : public std::streambuf {
 public:
  /// `on_piece` is told the size of each piece before it is read out.
  explicit text_stream(const std::string& path, std::function<void(std::size_t)> on_piece = {});

  bool is_empty() { return sgetc() == traits_type::eof(); }

 protected:
  int_type underflow() override;

 private:
  struct close_converter {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  /// Appends to `raw_`; false at the end of the file.
  bool read_more();
  void detect_encoding();
  void decode();

  file_pointer file_;
  std::optional<subprocess> gzip_;
  std::unique_ptr<void, close_converter> utf16_;
  std::function<void(std::size_t)> on_piece_;
  bool ended_ = false;
  std::string raw_;
  std::string decoded_;
};

}  // namespace cli
