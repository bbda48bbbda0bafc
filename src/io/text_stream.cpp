#include "src/io/text_stream.hpp"

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace cli {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

bool starts_with(const std::string& bytes, const char* mark) { return bytes.rfind(mark, 0) == 0; }

}  // namespace

text_stream::text_stream(const std::string& path, std::function<void(std::size_t)> on_piece)
    : file_(open_for_reading(path)), on_piece_(std::move(on_piece)) {
  read_more();
  if (starts_with(raw_, "\x1F\x8B")) {
    // gzip opens the path again, and a pipe would by then have lost its start.
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0)
      throw std::runtime_error("it is a pipe of gzipped data; pass it through zcat");
    // A process of its own also unpacks on a core of its own.
    const std::string gzip = find_program("gzip", {"/bin", "/usr/bin"});
    if (gzip.empty()) throw std::runtime_error("it is gzipped, and gzip is not installed");
    gzip_.emplace(
        std::vector<std::string>{gzip, "--decompress", "--stdout", "--force", "--", path});
    raw_.clear();
    ended_ = false;
    read_more();
  }
  detect_encoding();
}

bool text_stream::read_more() {
  if (ended_) return false;
  std::FILE* const source = gzip_ ? gzip_->output() : file_.get();
  const std::size_t kept = raw_.size();
  raw_.resize(kept + piece_bytes);
  raw_.resize(kept + std::fread(&raw_[kept], 1, piece_bytes, source));
  if (std::ferror(source) != 0) throw std::runtime_error(std::strerror(errno));

  ended_ = std::feof(source) != 0;
  if (ended_ && gzip_) {
    const subprocess::ending gzip = gzip_->wait();
    if (!gzip.succeeded)
      throw std::runtime_error("it is damaged or truncated (" + gzip.errors + ")");
  }
  return raw_.size() > kept;
}

void text_stream::detect_encoding() {
  if (starts_with(raw_, "\xEF\xBB\xBF")) raw_.erase(0, 3);

  // Without a mark, ASCII in UTF-16 shows as a zero in every other byte.
  const auto alternates = [&](std::size_t zero) {
    return raw_.size() >= 4 && raw_[zero] == 0 && raw_[zero + 2] == 0 && raw_[1 - zero] != 0;
  };
  const bool marked = starts_with(raw_, "\xFF\xFE") || starts_with(raw_, "\xFE\xFF");
  if (!marked && !alternates(0) && !alternates(1)) return;

  iconv_t converter = iconv_open("UTF-8", marked          ? "UTF-16"
                                          : alternates(0) ? "UTF-16BE"
                                                          : "UTF-16LE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::runtime_error("it is UTF-16, which this system cannot convert; save it as UTF-8");
  }
  utf16_.reset(converter);
}

void text_stream::decode() {
  if (!utf16_) {
    decoded_.swap(raw_);
    raw_.clear();
    return;
  }
  decoded_.resize(2 * raw_.size());
  char* from = raw_.data();
  char* to = decoded_.data();
  std::size_t from_left = raw_.size();
  std::size_t to_left = decoded_.size();
  iconv(utf16_.get(), &from, &from_left, &to, &to_left);
  // Less than a surrogate pair may be left over, for the next piece to complete.
  if (from_left > (ended_ ? 0 : 3))
    throw std::runtime_error("it starts as UTF-16, but is damaged or truncated");
  decoded_.resize(decoded_.size() - to_left);
  raw_.erase(0, raw_.size() - from_left);
}

text_stream::int_type text_stream::underflow() {
  if (raw_.size() < 4) read_more();
  decode();
  if (decoded_.empty()) return traits_type::eof();
  if (on_piece_) on_piece_(decoded_.size());
  setg(decoded_.data(), decoded_.data(), decoded_.data() + decoded_.size());
  return traits_type::to_int_type(decoded_.front());
}

}  // namespace cli
