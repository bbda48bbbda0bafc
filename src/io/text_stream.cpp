#include "src/io/text_stream.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "src/io/strings.hpp"

namespace cli {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;
constexpr int gzip_format = MAX_WBITS + 16;

}  // namespace

text_stream::text_stream(const std::string& path, std::function<void(std::size_t)> on_piece)
    : file_(open_for_reading(path)), on_piece_(std::move(on_piece)) {
  read_more();
  if (starts_with(raw_, "\x1F\x8B")) {
    packed_.swap(raw_);
    gzip_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    gzip_.avail_in = static_cast<uInt>(packed_.size());
    if (inflateInit2(&gzip_, gzip_format) != Z_OK) throw std::bad_alloc();
    read_more();
  }
  if (starts_with(raw_, "\xEF\xBB\xBF")) raw_.erase(0, 3);
  if (!starts_with(raw_, "\xFF\xFE") && !starts_with(raw_, "\xFE\xFF")) return;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::runtime_error("this system cannot decode UTF-16");
  converter_.reset(converter);
}

std::size_t text_stream::read_file(char* to, std::size_t size) {
  size = std::fread(to, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) throw std::runtime_error(std::strerror(errno));
  return size;
}

/// gzread would drop, without a word, any text that was appended to the file.
std::size_t text_stream::unpack(char* to, std::size_t size) {
  gzip_.next_out = reinterpret_cast<Bytef*>(to);
  gzip_.avail_out = static_cast<uInt>(size);
  while (gzip_.avail_out > 0) {
    if (gzip_.avail_in == 0) {
      gzip_.next_in = reinterpret_cast<Bytef*>(packed_.data());
      gzip_.avail_in = static_cast<uInt>(read_file(packed_.data(), packed_.size()));
      if (gzip_.avail_in == 0 && gzip_is_whole_) break;
    }
    const int result = inflate(&gzip_, Z_NO_FLUSH);
    gzip_is_whole_ = result == Z_STREAM_END;
    if (gzip_is_whole_) {
      inflateReset(&gzip_);
    } else if (result != Z_OK) {
      throw std::runtime_error(std::string("its gzipped data is damaged or truncated: ") +
                               (gzip_.msg != nullptr ? gzip_.msg : "it ends too soon"));
    }
  }
  return size - gzip_.avail_out;
}

void text_stream::read_more() {
  const std::size_t kept = raw_.size();
  raw_.resize(kept + piece_bytes);
  const std::size_t added =
      packed_.empty() ? read_file(&raw_[kept], piece_bytes) : unpack(&raw_[kept], piece_bytes);
  raw_.resize(kept + added);
  ended_ = added < piece_bytes;
}

void text_stream::decode() {
  if (converter_) {
    decoded_.resize(2 * raw_.size());
    char* from = raw_.data();
    char* to = decoded_.data();
    std::size_t from_left = raw_.size();
    std::size_t to_left = decoded_.size();
    iconv(converter_.get(), &from, &from_left, &to, &to_left);
    decoded_.resize(decoded_.size() - to_left);
    raw_.erase(0, raw_.size() - from_left);
  } else {
    decoded_ = std::exchange(raw_, {});
  }

  // Part of a character may be left over, for the next piece to complete.
  const std::size_t zero = decoded_.find('\0');
  if (zero == std::string::npos && raw_.size() <= (ended_ ? 0 : 3)) return;
  const std::string_view good = std::string_view(decoded_).substr(0, zero);
  const auto bad_line = lines_before_ + 1 + std::count(good.begin(), good.end(), '\n');
  throw std::runtime_error(
      "line " + std::to_string(bad_line) + " is not text" +
      (zero == std::string::npos
           ? ": its UTF-16 is damaged"
           : ": it has a zero byte, as binary data does, and UTF-16 without a byte-order mark. "
             "PowerShell's >> appends such; use `| Out-File -Append -Encoding utf8`"));
}

text_stream::int_type text_stream::underflow() {
  if (raw_.size() < 4 && !ended_) read_more();
  if (raw_.empty()) return traits_type::eof();
  lines_before_ += std::count(eback(), egptr(), '\n');
  setg(nullptr, nullptr, nullptr);
  decode();
  if (decoded_.empty()) return traits_type::eof();
  if (on_piece_) on_piece_(decoded_.size());
  setg(decoded_.data(), decoded_.data(), decoded_.data() + decoded_.size());
  return traits_type::to_int_type(decoded_.front());
}

std::string_view text_stream::peek() {
  sgetc();
  return {gptr(), static_cast<std::size_t>(egptr() - gptr())};
}

std::int64_t text_stream::line() const {
  return lines_before_ + 1 + (gptr() == eback() ? 0 : std::count(eback(), gptr() - 1, '\n'));
}

std::string text_stream::read_all(std::size_t max_bytes) {
  std::string all;
  for (std::string_view piece = peek(); !piece.empty(); piece = peek()) {
    if (all.size() + piece.size() > max_bytes)
      throw std::runtime_error("it is larger than the limit of " + std::to_string(max_bytes) +
                               " bytes");
    all += piece;
    gbump(static_cast<int>(piece.size()));
  }
  return all;
}

}  // namespace cli
