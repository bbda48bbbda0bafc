#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace demo {

/// 8-bit RGB or RGBA, row by row.
struct image {
  int width = 0;
  int height = 0;
  int channels = 3;
  std::vector<std::uint8_t> samples;
};

/// Rings that grow finer outwards, on a colour gradient.
image generate_image(int width, int height);

// These two exist where libpng and libjpeg do. They throw, naming the file and the cause.

/// A PNG or a JPEG, whatever the file is called.
image read_image(const std::string& path);

/// The file appears whole or not at all.
void write_png(const image& picture, const std::string& path);

}  // namespace demo
