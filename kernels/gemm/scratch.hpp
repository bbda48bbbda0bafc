// The workspace of a product whose caller gave none.
#pragma once

#include <cstddef>
#include <launchfit/runtime/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// GPU memory for the work that is put in `stream` while this lives. If the stream is being
/// captured, the memory belongs to the graph.
class scratch_memory {
 public:
  scratch_memory(std::size_t bytes, cudaStream_t stream);
  ~scratch_memory();
  scratch_memory(const scratch_memory&) = delete;
  scratch_memory& operator=(const scratch_memory&) = delete;

  /// Null if the GPU has no memory to spare, or CUDA no memory pools.
  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  cudaStream_t freed_in_ = nullptr;  ///< Null unless the memory is ours to free.
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
