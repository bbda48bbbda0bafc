#include <atomic>
#include <cmath>

#include "tests/runtime/harness.hpp"

namespace {

struct pair {
  static constexpr int never_defined = 7;  // In C++14, taking its address would not link.
  short first;
  double second;
};

enum plain_enum : std::int64_t { small = 3, huge = std::int64_t{1} << 40 };

struct received {
  const float* pointer;
  int count;
  float factor;
  pair both;
  bool flag;
} got;

void mixed(const float* pointer, int count, float factor, pair both, bool flag) {
  got = {pointer, count, factor, both, flag};
}

template <class T>
void store(T* to, T value) {
  *to = value;
}

int runs = 0;
void no_parameters() { ++runs; }

/// Whether `value` reaches a parameter of type T.
template <class T, class Given>
bool passes(Given value) {
  fake::add_function(store<T>);
  T arrived{};
  const lf::status outcome = lf::try_launch(store<T>, lf::cover(1), nullptr, &arrived, value);
  if (outcome.ok()) CHECK(arrived == static_cast<T>(value));
  return outcome.ok();
}

}  // namespace

TEST_CASE("arguments convert to the parameters' types") {
  fake::start_on(0);
  fake::add_function(mixed);
  float value = 0;
  const std::size_t count = 12;
  lf::launch(mixed, lf::cover(1), nullptr, &value, count, 3, {4, 0.5}, true);
  CHECK(got.pointer == &value);
  CHECK(got.count == 12);
  CHECK(got.factor == 3.0F);
  CHECK(got.both.first == 4);
  CHECK(got.both.second == 0.5);
  CHECK(got.flag);

  // NOLINTNEXTLINE(modernize-use-nullptr): NULL is under test.
  lf::launch(mixed, lf::cover(1), nullptr, NULL, pair::never_defined, 0.25, pair{}, false);
  CHECK(got.pointer == nullptr);
  CHECK(got.count == 7);

  const std::atomic<int> counter{9};
  lf::launch(mixed, lf::cover(1), nullptr, nullptr, counter, 0, pair{}, false);
  CHECK(got.count == 9);
}

TEST_CASE("a kernel may have no parameters, or be an untyped pointer") {
  fake::start_on(0);
  fake::add_function(no_parameters);
  runs = 0;
  lf::launch(no_parameters, lf::cover(1), nullptr);
  CHECK(runs == 1);

  fake::add_function(store<int>);
  int arrived = 0;
  int* to = &arrived;
  int value = 5;
  void* arguments[] = {static_cast<void*>(&to), &value};
  lf::launch(lf::kernel_handle(store<int>).address(), lf::cover(1), nullptr, arguments);
  CHECK(arrived == 5);
}

TEST_CASE("2^33 passed to an int is refused, naming the argument") {
  fake::start_on(0);
  fake::add_function(mixed);
  check_refused(lf::try_launch(mixed, lf::cover(1), nullptr, nullptr, std::int64_t{1} << 33, 0,
                               pair{}, false),
                lf::reason::invalid_argument,
                {"sample", "argument 2 is 8589934592", "signed 32-bit"});
  CHECK(fake::self().attempts == 0);
}

TEST_CASE("an integer parameter takes exactly the values that it can hold") {
  fake::start_on(0);
  CHECK(passes<int>(std::int64_t{INT32_MAX}));
  CHECK(passes<int>(std::int64_t{INT32_MIN}));
  CHECK_FALSE(passes<int>(std::int64_t{INT32_MAX} + 1));
  CHECK_FALSE(passes<int>(std::int64_t{INT32_MIN} - 1));
  CHECK_FALSE(passes<int>(1U << 31U));
  CHECK_FALSE(passes<unsigned>(-1));
  CHECK_FALSE(passes<std::uint64_t>(-1));
  CHECK_FALSE(passes<std::int64_t>(UINT64_MAX));
  CHECK(passes<std::uint64_t>(UINT64_MAX));
  CHECK(passes<std::uint8_t>(255));
  CHECK_FALSE(passes<std::uint8_t>(256));
  CHECK(passes<int>(small));
  CHECK_FALSE(passes<int>(huge));
  CHECK(passes<int>(2.5));
  CHECK_FALSE(passes<int>(3e9));
  CHECK_FALSE(passes<int>(std::nan("")));
}
