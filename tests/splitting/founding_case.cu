// The pattern of the upsampling kernel that failed on the boards in PyTorch 1.1: a thread for each
// output pixel, loops over the batch and channels, and tensors passed with 64-bit strides.
#include <cuda_runtime.h>

#include <cassert>
#include <cstdint>

template <class Element>
struct tensor {
  Element* data;
  std::int64_t sizes[4];
  std::int64_t strides[4];

  __device__ Element& at(int image, int channel, int row, int column) const {
    return data[image * strides[0] + channel * strides[1] + row * strides[2] + column * strides[3]];
  }
};

struct source_position {
  int first;
  int second;
  float weight;

  __device__ source_position(int index, float scale, bool aligns_corners, int size) {
    const auto target = static_cast<float>(index);
    const float exact = aligns_corners ? scale * target : fmaxf(scale * (target + 0.5F) - 0.5F, 0);
    first = static_cast<int>(exact);
    second = first + (first < size - 1 ? 1 : 0);
    weight = exact - static_cast<float>(first);
  }
};

template <class Element>
__global__ void upsample_bilinear(int pixels, float row_scale, float column_scale,
                                  bool aligns_corners, tensor<const Element> in,
                                  tensor<Element> out) {
  const auto pixel = static_cast<int>(threadIdx.x + blockIdx.x * blockDim.x);
  if (pixel >= pixels) return;
  const auto width = static_cast<int>(out.sizes[3]);
  assert(width > 0);
  const source_position y(pixel / width, row_scale, aligns_corners, static_cast<int>(in.sizes[2]));
  const source_position x(pixel % width, column_scale, aligns_corners,
                          static_cast<int>(in.sizes[3]));
  for (int image = 0; image < in.sizes[0]; ++image) {
    for (int channel = 0; channel < in.sizes[1]; ++channel) {
      const auto along = [&](int row) {
        return (1 - x.weight) * in.at(image, channel, row, x.first) +
               x.weight * in.at(image, channel, row, x.second);
      };
      out.at(image, channel, pixel / width, pixel % width) =
          (1 - y.weight) * along(y.first) + y.weight * along(y.second);
    }
  }
}

template __global__ void upsample_bilinear<float>(int, float, float, bool, tensor<const float>,
                                                  tensor<float>);
template __global__ void upsample_bilinear<double>(int, float, float, bool, tensor<const double>,
                                                   tensor<double>);
