// PNG and JPEG files, through libpng and libjpeg.
#include <png.h>

#include <cerrno>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

// It needs FILE to be declared first.
#include <jpeglib.h>

#include "examples/demo/image.hpp"

namespace demo {
namespace {

/// The demo keeps the enlarged image in float and in double: 7 GB at this size.
constexpr std::uint64_t max_pixels = 50000000;

image allocate(std::uint64_t width, std::uint64_t height, int channels) {
  if (width * height > max_pixels) throw std::runtime_error("it has more than 50 million pixels");
  image picture{static_cast<int>(width), static_cast<int>(height), channels, {}};
  picture.samples.resize(width * height * static_cast<std::uint64_t>(channels));
  return picture;
}

image read_png(std::FILE* file) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_imagep)> cleanup(&png, png_image_free);
  if (png_image_begin_read_from_stdio(&png, file) != 0) {
    const bool alpha = (png.format & PNG_FORMAT_FLAG_ALPHA) != 0;
    png.format = alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // Or a 16-bit file is taken as linear, and brightened.
    image picture = allocate(png.width, png.height, alpha ? 4 : 3);
    if (png_image_finish_read(&png, nullptr, picture.samples.data(), 0, nullptr) != 0)
      return picture;
  }
  throw std::runtime_error(std::string("it is a damaged or truncated PNG (") + png.message + ")");
}

/// libjpeg is C, so its errors must leave by longjmp, and through no frame with a destructor.
struct jpeg_reader {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf on_error{};
  char message[JMSG_LENGTH_MAX] = {};

  [[noreturn]] static void fail(j_common_ptr common) {
    auto* const reader = static_cast<jpeg_reader*>(common->client_data);
    common->err->format_message(common, reader->message);
    std::longjmp(reader->on_error, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
  }

  bool decode(std::FILE* file, image& picture) {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = fail;
    // A truncated file is only a warning to libjpeg, which fills the rest with grey.
    errors.emit_message = [](j_common_ptr common, int level) {
      if (level < 0) fail(common);
    };
    if (setjmp(on_error) != 0) return false;  // NOLINT(modernize-avoid-setjmp-longjmp)

    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, file);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = JCS_RGB;
    picture = allocate(jpeg.image_width, jpeg.image_height, 3);
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW row = &picture.samples[std::size_t{3} * jpeg.output_width * jpeg.output_scanline];
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
    return true;
  }
};

image read_jpeg(std::FILE* file) {
  jpeg_reader reader;
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> cleanup(
      &reader.jpeg, jpeg_destroy_decompress);
  image picture;
  if (reader.decode(file, picture)) return picture;
  throw std::runtime_error(std::string("it is a damaged, truncated or CMYK JPEG (") +
                           reader.message + ")");
}

image read_any(const std::string& path) {
  const auto close = [](std::FILE* file) { (void)std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw std::runtime_error(std::strerror(errno));
  const int first = std::fgetc(file.get());
  if (first == EOF) {
    throw std::runtime_error(std::ferror(file.get()) != 0 ? std::strerror(errno) : "it is empty");
  }
  (void)std::ungetc(first, file.get());
  if (first == 0x89) return read_png(file.get());
  if (first == 0xFF) return read_jpeg(file.get());
  throw std::runtime_error("it is neither a PNG nor a JPEG");
}

}  // namespace

image read_image(const std::string& path) {
  try {
    return read_any(path);
  } catch (const std::runtime_error& problem) {
    throw std::runtime_error("Cannot read " + path + ": " + problem.what() + ".");
  }
}

void write_png(const image& picture, const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(picture.width);
  png.height = static_cast<png_uint_32>(picture.height);
  png.format = picture.channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;

  const std::string partial = path + ".partial";
  const bool written =
      png_image_write_to_file(&png, partial.c_str(), 0, picture.samples.data(), 0, nullptr) != 0;
  if (written && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const std::string cause = written ? std::strerror(errno) : png.message;
  (void)std::remove(partial.c_str());
  throw std::runtime_error("Cannot write " + path + ": " + cause + ".");
}

}  // namespace demo
