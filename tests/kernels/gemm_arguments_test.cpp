// Refusals come before any CUDA call, so these need no GPU.
#include <launchfit/kernels/gemm.hpp>

#include "tests/kernels/transposes.hpp"
#include "tests/support/checks.hpp"

namespace {

struct call {
  lf::transpose op_a = lf::transpose::no;
  lf::transpose op_b = lf::transpose::no;
  std::int64_t m = 2;
  std::int64_t n = 3;
  std::int64_t k = 4;
  std::int64_t lda = 2;
  std::int64_t ldb = 4;
  std::int64_t ldc = 2;
  std::int64_t stride_a = 0;
  std::int64_t stride_c = 6;
  std::int64_t batch = 2;
  float memory[3] = {};
  const float* a = &memory[0];
  const float* b = &memory[1];
  float* c = &memory[2];

  lf::status run() const {
    return lf::gemm_strided_batched(op_a, op_b, m, n, k, 1, a, lda, stride_a, b, ldb, 0, 0, c, ldc,
                                    stride_c, batch);
  }
};

template <class Field, class Value>
void check_named(Field call::* field, Value value, const char* message) {
  call bad;
  bad.*field = value;
  check_refused(bad.run(), lf::reason::invalid_argument, {message});
}

}  // namespace

TEST_CASE("gemm names a bad argument") {
  check_named(&call::m, -1, "m is -1");
  check_named(&call::n, INT64_MAX, "n is 9223372036854775807");
  check_named(&call::k, -4, "k is -4");
  check_named(&call::batch, -1, "batch is -1");
  check_named(&call::op_b, static_cast<lf::transpose>('T'),
              "op_b is 84");  // NOLINT(*CastOutOfRange)
  check_named(&call::lda, 1, "lda is 1, and must be at least 1 and at least the 2 rows");
  check_named(&call::op_a, lf::transpose::yes,
              "lda is 2, and must be at least 1 and at least the 4");
  check_named(&call::ldb, 3, "ldb is 3");
  check_named(&call::ldc, 0, "ldc is 0");
  check_named(&call::ldb, INT64_MAX, "b spans more than 2^48");
  check_named(&call::stride_a, -8, "stride_a is -8");
  check_named(&call::stride_c, 5, "results overlap");
  check_named(&call::stride_c, 0, "stride_c is 0");
  check_named(&call::a, nullptr, "a is null");
  check_named(&call::b, nullptr, "b is null");
  check_named(&call::c, nullptr, "c is null");

  call odd;
  odd.b = reinterpret_cast<const float*>(reinterpret_cast<const char*>(odd.b) + 2);
  check_refused(odd.run(), lf::reason::invalid_argument, {"b is not aligned to its 4-byte"});
  call in_place;
  in_place.a = in_place.c;
  check_refused(in_place.run(), lf::reason::invalid_argument, {"c is a"});
}

TEST_CASE("a product without results succeeds, whatever its pointers") {
  for (const auto size : {&call::m, &call::n, &call::batch}) {
    call empty;
    empty.*size = 0;
    empty.c = nullptr;
    empty.a = empty.b = nullptr;
    require_ok(empty.run());
  }
}

TEST_CASE(
    "a workspace that is null or not aligned is refused, and so is the size for a bad shape") {
  alignas(16) float memory[8] = {};
  const auto run = [&](void* workspace) {
    return lf::gemm_with_workspace(plain, plain, 1, 1, 1, 1, &memory[0], 1, &memory[1], 1, 0,
                                   &memory[2], 1, {workspace, 8});
  };
  const lf::reason bad = lf::reason::invalid_argument;
  check_refused(run(nullptr), bad, {"workspace of 8 bytes is null"});
  check_refused(run(&memory[5]), bad, {"workspace is not aligned"});
  check_refused(lf::gemm_workspace_bytes<float>({plain, plain, 1, -1, 1}), bad, {"n is -1"});
}
