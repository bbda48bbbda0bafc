#include "examples/demo/image.hpp"

#include <cmath>

namespace demo {

image generate_image(int width, int height) {
  image picture{width, height, 3, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double across = static_cast<double>(x) / width;
      const double down = static_cast<double>(y) / height;
      const double radius = std::hypot(x - width / 2, y - height / 2) / height;
      const double ring = 0.6 + 0.4 * std::cos(200 * radius * radius);
      for (const double colour : {across, down, 1 - across}) {
        picture.samples.push_back(static_cast<std::uint8_t>(255 * colour * ring));
      }
    }
  }
  return picture;
}

}  // namespace demo
