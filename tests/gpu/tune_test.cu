#include <launchfit/tuning/tune.hpp>

#include "tests/gpu/harness.hpp"
#include "tests/support/temporary_file.hpp"
#include "tests/support/tuning_entries.hpp"

namespace {

__global__ void add_one(int* counts, int n) {
  for (const std::int64_t i : lf::grid_stride(n)) ++counts[i];
}

}  // namespace

TEST_CASE("tune's plan and its stored entry both do the work once") {
  NEED_GPU();
  constexpr int n = 300000;
  const temporary_file file;
  const device_buffer<int> counts(n);
  // cudaDeviceSynchronize would never return if a reset ran while the stream is held.
  const auto reset = [&] {
    support::check(cudaMemset(counts.data(), 0, counts.bytes()));
    support::check(cudaDeviceSynchronize());
  };
  const lf::tuning_result best = lf::tune(add_one, lf::strided(n).named("increment"),
                                          {file.path(), reset}, nullptr, counts.data(), n);
  CHECK(best.candidates > 6);
  CHECK(best.seconds > 0);
  CHECK(all_equal(counts.to_host(), 0));

  lf::launch(add_one, best.plan, nullptr, counts.data(), n);
  CHECK(all_equal(counts.to_host(), 1));
  const auto entries = read_tuning(file.path()).entries;
  REQUIRE(entries.size() == 1);
  CHECK(entries.front().choice.block == best.plan.block);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("tuning survives a run that waits for its own stream") {
  NEED_GPU();
  const temporary_file file;
  const device_buffer<int> counts(32);
  const auto variants = {lf::variant(add_one, lf::exact(1, 32).named("narrow")),
                         lf::variant(add_one, lf::exact(1, 2048).named("wide"))};
  const lf::tuning_result best =
      lf::tune(variants, {file.path(), [] {}}, nullptr, [&](const auto& choice) {
        lf::status launched =
            lf::try_launch(choice.kernel, choice.plan, nullptr, counts.data(), 32);
        support::check(cudaStreamSynchronize(nullptr));
        return launched;
      });
  CHECK(best.candidates == 1);
  CHECK(counts.to_host().front() > 0);
}
