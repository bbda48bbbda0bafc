// verify's own logic, on host functions that play a whole grid. tests/gpu has real faulty kernels.
#include <complex>
#include <launchfit/tuning/verify.hpp>
#include <limits>

#include "tests/runtime/harness.hpp"

namespace {

const fake::launch_record& shape() { return fake::self().last; }
int threads() { return static_cast<int>(shape().grid.x * shape().block.x); }

void right(const int* begin, const int* end, float* out) {
  for (const int* in = begin; in != end; ++in) out[in - begin] += static_cast<float>(*in);
}
void without_bounds(float* out) { std::fill_n(out, threads(), 1.0F); }
void before_start(float* out) { out[-2] = 1; }
void without_loop(float* out) { std::fill_n(out, std::min(threads(), 1024), 1.0F); }
void up_to_128(float* out) { out[5] = shape().block.count() <= 128 ? 1 : 2; }
void one_row(float* out) { out[5] = shape().block.y == 1 ? 1 : 2; }
void power_of_two(float* out) {
  *out = lf::detail::is_power_of_two(static_cast<int>(shape().block.x)) ? 1 : 2;
}
void racing(float* out) { *out = static_cast<float>(fake::self().launches); }
void rounding(float* out) { *out = 1 + 1e-8F * static_cast<float>(shape().block.x); }
void nan_when_large(float* out) {
  *out = shape().block.x < 1024 ? 1 : std::numeric_limits<float>::quiet_NaN();
}
void idle(float* /*out*/) {}
void by_512(float* out) {
  for (unsigned thread = 0; thread < shape().block.x; ++thread) {
    for (unsigned i = thread; i < 1024; i += 512) out[i] = 1;
  }
}
void with_outlier(float* out) {
  without_loop(out);
  *out = -1e9F;
}
template <int Value>
void stray_fill(float* out) {
  *out = 1;
  std::memset(out + 1024, Value, sizeof *out);
}
void stray_doubling(float* out) {
  *out = 1;
  out[1024] *= 2;
}
void stray_most(float* out) { *out = std::fmax(1.0F, out[1024]); }
void stray_least(float* out) { *out = std::fmin(-1.0F, out[-1]); }
void stray_copy(const float* in, float* out) { std::copy_n(in, 9, out); }

struct range {
  int tag;
  int* begin;
  int* end;
};
void by_both(int* first, range all) {
  ++*first;
  for (int* each = all.begin; each != all.end; ++each) *each += *first;
}
void by_both_too_far(int* first, range all) { by_both(first, {0, all.begin, all.end + 1}); }
void by_table(int* first, int** table) {
  ++*first;
  ++(*table)[1];
}

void fault_at_512(float* out) {
  *out = 1;
  if (shape().block.x >= 512) fake::self().fault = cudaErrorIllegalAddress;
}

lf::result<int> verified(void (*kernel)(float*), const lf::work_to_verify& work,
                         double relative = 1e-4) {
  fake::start_on(fake::h100);
  fake::add_function(kernel);
  std::vector<float> out(1024);
  lf::result<int> outcome = lf::try_verify(
      kernel, work, {lf::buffer(out.data(), 1024).within(relative)}, nullptr, out.data());
  CHECK((out == std::vector<float>(1024)));
  return outcome;
}

template <class T>
std::string difference(const std::vector<T>& expected, const std::vector<T>& actual) {
  const std::vector<T> before(expected.size());
  const auto bytes = [](const std::vector<T>& all) {
    return reinterpret_cast<const char*>(all.data());
  };
  const lf::buffer memory(expected.data(), static_cast<std::int64_t>(expected.size()));
  return lf::detail::expected_result(facts_of(memory), bytes(before), bytes(expected))
      .first_difference(bytes(actual));
}

void check_wrong(const lf::status& outcome, std::initializer_list<std::string> parts) {
  check_refused(outcome, lf::reason::wrong_work, parts);
}

}  // namespace

TEST_CASE("a right kernel passes in every block, each time from the same start") {
  fake::start_on(fake::h100);
  fake::add_function(right);
  const std::vector<int> in(1000, 3);
  std::vector<float> out(1000, 1);
  const std::vector<lf::buffer> buffers{{in.data(), 1000}, {out.data(), 1000}};
  // Each block once, the first again, and the first with a spare block.
  CHECK(lf::verify(right, lf::cover(1000), buffers, nullptr, in.data(), in.data() + 1000,
                   out.data()) == 6 + 2);
  CHECK(lf::verify(right, lf::cover(1000).any_warp_multiple(), buffers, nullptr, in.data(),
                   in.data() + 1000, out.data()) == 32 + 2);
  CHECK(out[999] == 1);
}

TEST_CASE("each kind of mistake gets its shape and its own advice") {
  check_wrong(verified(without_bounds, lf::cover(1024)),
              {"33 blocks of 32 threads", "element 1024 of buffer 1", "lacks a bounds check"});
  check_wrong(verified(before_start, lf::blocks(1)), {"element -2 of buffer 1"});
  check_wrong(verified(without_loop, lf::strided(1024)),
              {"31 blocks of 32", "element 992 is 0, not 1", "declare cover()"});
  check_wrong(verified(up_to_128, lf::against(lf::cover(1024), lf::exact(8, 128))),
              {"blocks of 256 threads", "element 5 is 2, not 1", ".max_block(128)"});
  check_wrong(verified(one_row, lf::against(lf::cover(32, 32), lf::exact({1, 32}, 32))),
              {"16 x 2 threads", ".block_x()"});
  check_wrong(verified(power_of_two, lf::blocks(4).any_warp_multiple()),
              {"96 threads", "drop .any_warp_multiple()"});
  check_wrong(verified(racing, lf::exact(1, 32)), {"same shape twice"});
  check_wrong(verified(nan_when_large, lf::blocks(1)), {"1024 threads", "is nan"});

  const lf::status faulted = verified(fault_at_512, lf::against(lf::blocks(1), lf::exact(1, 256)));
  check_wrong(faulted, {"512 threads", "faulted", ".max_block(256)"});
  CHECK(faulted.cuda_error() == cudaErrorIllegalAddress);
}

TEST_CASE("what the advice says to declare passes") {
  require_ok(verified(without_bounds, lf::exact(4, 256)));
  require_ok(verified(without_loop, lf::cover(1024)));
  require_ok(verified(up_to_128, lf::cover(1024).max_block(128)));
  require_ok(verified(power_of_two, lf::blocks(4)));
}

TEST_CASE("rounding passes within the tolerance, and not without one") {
  require_ok(verified(rounding, lf::blocks(1)));
  check_wrong(verified(rounding, lf::blocks(1), 0), {"element 0"});
}

TEST_CASE("an enum must keep its bits") {
  enum label { first = 100000, second };
  CHECK(difference<label>({first}, {second}) == "element 0 is 100001, not 100000");
}

TEST_CASE("neither an outlier nor a mask widens the tolerance") {
  check_wrong(verified(with_outlier, lf::strided(1024)), {"element 992 is 0, not 1"});
  CHECK(difference<float>({-1e9, 0}, {-1e9, 1}) == "element 1 is 1, not 0");
  CHECK(difference<float>({-1e9, -1e9, 1}, {-1e9, -1e9, 2}) == "element 2 is 2, not 1");
  CHECK(difference<float>({0, 1, 2, 3}, {1e-5, 1, 2, 3}).empty());
}

TEST_CASE("vectors and complex numbers are compared number by number") {
  CHECK(difference<float2>({{1, 2}}, {{1, 2.00001F}}).empty());
  CHECK(difference<float3>({{1, 2, 3}}, {{1, 2, 4}}) == "number 3 of element 0 is 4, not 3");
  CHECK(difference<std::complex<double>>({{1, 2}}, {{1 + 1e-12, 2}}).empty());
  CHECK_THAT(difference<int4>({{1, 2, 3, 100000}}, {{1, 2, 3, 100001}}), contains("number 4"));
  struct labelled {
    float x;
    int y;
  };
  CHECK(difference<labelled>({{1, 2}}, {{1, 3}}) == "element 0 has other bytes");
}

TEST_CASE("no stray access can imitate the guards") {
  for (const auto kernel : {stray_fill<0>, stray_fill<0xFF>, stray_fill<0x7B>, stray_doubling})
    check_wrong(verified(kernel, lf::exact(1, 32)), {"wrote element 1024"});
  for (const auto kernel : {stray_most, stray_least})
    check_wrong(verified(kernel, lf::exact(1, 32)), {"read outside buffer 1"});

  fake::add_function(stray_copy);
  std::vector<float> in(8, 1);
  std::vector<float> out(8);
  check_wrong(lf::try_verify(stray_copy, lf::exact(1, 32), {{in.data(), 8}, {out.data(), 8}},
                             nullptr, in.data(), out.data()),
              {"wrote element 8 of buffer 2"});
}

TEST_CASE("only the original launch can show that a smaller block is right") {
  const lf::status alone = verified(by_512, lf::blocks(1));
  check_wrong(alone, {"against(work, exact(grid, block))"});
  CHECK_THAT(alone.message(), !contains("max_block"));

  const lf::work original = lf::exact(1, 512);
  check_wrong(verified(by_512, lf::against(lf::blocks(1).max_block(32), original)),
              {"element 32 is 0, not 1 as with 1 block of 512", ".block(512)"});
  require_ok(verified(by_512, lf::against(lf::blocks(1).block(512), original)));
  check_wrong(verified(before_start, lf::against(lf::blocks(1), original)), {"wrong already"});
  check_refused(verified(by_512, lf::against(lf::blocks(1), lf::exact(1, 2048))),
                lf::reason::block_size, {"The original launch cannot", "2048"});
}

TEST_CASE("a buffer that is reached in two ways passes, and ends unchanged") {
  fake::start_on(fake::h100);
  fake::add_function(by_both);
  fake::add_function(by_both_too_far);
  fake::add_function(by_table);
  std::vector<int> values(8, 5);
  int* data = values.data();
  const range all{0, data, data + 8};
  require_ok(lf::try_verify(by_both, lf::blocks(1), {{data, 8}}, nullptr, data, all));
  check_wrong(lf::try_verify(by_both_too_far, lf::blocks(1), {{data, 8}}, nullptr, data, all),
              {"wrote element 8"});
  require_ok(lf::try_verify(by_table, lf::blocks(1), {{data, 8}}, nullptr, data, &data));
  CHECK((values == std::vector<int>(8, 5)));
}

TEST_CASE("a check that could not fail, and bad buffers, are refused") {
  using lf::reason;
  check_refused(verified(idle, lf::cover(9)), reason::invalid_argument,
                {"changed none of the buffers"});
  check_refused(verified(idle, lf::cover(0)), reason::invalid_argument, {"no items"});
  check_refused(verified(idle, lf::cover(9), -1), reason::invalid_argument,
                {"buffer 1", "tolerance"});
  check_refused(verified(idle, lf::exact(1, 2048)), reason::block_size);
  float out[4] = {};
  check_refused(lf::try_verify(idle, lf::cover(4), {{out, 4}, {out + 3, 1}}, nullptr, out),
                reason::invalid_argument, {"buffer 2 overlaps"});
  check_refused(lf::try_verify(idle, lf::cover(4), {{out, 0}}, nullptr, out),
                reason::invalid_argument, {"buffer 1 must have"});
}

TEST_CASE("an untyped kernel is verified in place, and its buffers are put back") {
  fake::start_on(fake::h100);
  fake::add_function(up_to_128);
  std::vector<float> out(8);
  float* data = out.data();
  void* arguments[] = {static_cast<void*>(&data)};
  check_wrong(
      lf::try_verify(lf::kernel_handle(up_to_128), lf::blocks(1), {{data, 8}}, nullptr, arguments),
      {"256 threads", "element 5 is 2"});
  CHECK(out[5] == 0);
}
