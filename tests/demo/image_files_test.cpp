#include <cstdio>
#include <cstdlib>

// It needs FILE to be declared first.
#include <jpeglib.h>

#include "examples/demo/image.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

/// A 64 x 48 JPEG of one grey.
std::string grey_jpeg(std::uint8_t level) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = 64;
  jpeg.image_height = 48;
  jpeg.input_components = 1;
  jpeg.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  std::vector<std::uint8_t> samples(jpeg.image_width, level);
  JSAMPROW row = samples.data();
  while (jpeg.next_scanline < jpeg.image_height) jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

void check_rejected(const std::string& content, const std::string& cause) {
  const temporary_file file(content);
  CHECK_THROWS_WITH(demo::read_image(file.path()), contains(file.path()) && contains(cause));
}

}  // namespace

TEST_CASE("a PNG reads back as it was written, with its alpha") {
  const demo::image translucent{2, 1, 4, {1, 2, 3, 4, 250, 251, 252, 253}};
  for (const demo::image& picture : {demo::generate_image(33, 17), translucent}) {
    const temporary_file file;
    demo::write_png(picture, file.path());
    const demo::image back = demo::read_image(file.path());
    CHECK(back.width == picture.width);
    CHECK(back.samples == picture.samples);
  }
}

TEST_CASE("a grey JPEG reads as RGB") {
  const demo::image picture = demo::read_image(temporary_file(grey_jpeg(128)).path());
  CHECK(picture.height == 48);
  CHECK(picture.samples == std::vector<std::uint8_t>(std::size_t{64} * 48 * 3, 128));
}

TEST_CASE("a bad image is refused, naming the file and the cause") {
  const temporary_file png;
  demo::write_png(demo::generate_image(64, 64), png.path());
  const std::string jpeg = grey_jpeg(10);
  check_rejected("", "empty");
  check_rejected("GIF89a", "neither a PNG nor a JPEG");
  check_rejected(contents_of(png.path()).substr(0, 500), "truncated PNG");
  check_rejected(jpeg.substr(0, jpeg.size() - 20), "truncated");
  CHECK_THROWS_WITH(demo::read_image("absent.png"), contains("No such file"));
  CHECK_THROWS_WITH(demo::write_png(demo::generate_image(1, 1), "absent/out.png"),
                    contains("absent/out.png"));
}
