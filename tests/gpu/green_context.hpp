#pragma once

#include "tests/gpu/driver.hpp"

/// A few of the GPU's SMs, and a stream that has only those.
class green_context {
 public:
  explicit green_context(unsigned least_sms) {
    support::check(cudaFree(nullptr));
    CUdevResource all{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, least_sms);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuGreenCtxStreamCreate, &stream, green_, CU_STREAM_NON_BLOCKING, 0);
    sms = static_cast<int>(part.sm.smCount);
  }

  /// Runs `body` with this context current.
  template <class Body>
  void within(Body body) const {
    CUcontext before = nullptr;
    CUcontext context = nullptr;
    DRIVER(cuCtxGetCurrent, &before);
    DRIVER(cuCtxFromGreenCtx, &context, green_);
    DRIVER(cuCtxSetCurrent, context);
    body();
    support::check(cudaStreamSynchronize(nullptr));
    DRIVER(cuCtxSetCurrent, before);
  }

  cudaStream_t stream = nullptr;
  int sms = 0;

 private:
  CUgreenCtx green_ = nullptr;
};
