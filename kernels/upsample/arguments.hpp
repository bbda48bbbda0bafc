// Checks a resampling's arguments before anything is written.
#pragma once

#include <cstddef>
#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>
#include <launchfit/model/status.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Coordinates are ints, with room to step past the end.
constexpr std::int64_t max_side = std::int64_t{1} << 30;

struct tensor_argument {
  template <class T>
  tensor_argument(const char* argument_name, const tensor_view<T>& view)
      : name(argument_name),
        data(view.data),
        element_bytes(sizeof(T)),
        size(view.size),
        stride(view.stride) {}

  const char* name;
  const void* data;
  std::size_t element_bytes;
  nchw size;
  nchw stride;
};

status check_resampling(const char* function, const tensor_argument& source,
                        const tensor_argument& target, const upsample_options& options);

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
