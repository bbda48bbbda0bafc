#pragma once

#include "support/device_buffer.hpp"
#include "support/driver.hpp"

namespace support {

/// A few of the GPU's SMs, and a stream that has only those.
class green_context {
 public:
  explicit green_context(unsigned min_sms) {
    check(cudaFree(nullptr));
    CUdevResource all{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    // Hopper keeps SMs in eights for its clusters' sake, unless told otherwise.
    const unsigned flags =
        min_sms % 8 == 0 ? 0U : unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING};
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, flags, min_sms);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuGreenCtxStreamCreate, &stream, green_, CU_STREAM_NON_BLOCKING, 0);
    sms = static_cast<int>(part.sm.smCount);
  }

  /// From here on, this thread's default stream has only these SMs.
  void make_current() const {
    CUcontext context = nullptr;
    DRIVER(cuCtxFromGreenCtx, &context, green_);
    DRIVER(cuCtxSetCurrent, context);
  }

  /// Runs `body` with this context current.
  template <class Body>
  void within(Body body) const {
    CUcontext before = nullptr;
    DRIVER(cuCtxGetCurrent, &before);
    make_current();
    body();
    check(cudaStreamSynchronize(nullptr));
    DRIVER(cuCtxSetCurrent, before);
  }

  cudaStream_t stream = nullptr;
  int sms = 0;

 private:
  CUgreenCtx green_ = nullptr;
};

}  // namespace support
