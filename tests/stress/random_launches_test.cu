// Random launches against the driver's own verdict.
#include <array>
#include <cmath>
#include <map>
#include <random>

#include "support/register_heavy.hpp"
#include "tests/gpu/harness.hpp"

namespace {

/// It is given no items: only whether it launches matters. The driver alone launches copy 1, so
/// that its opt-in cannot hide a missing one of ours.
template <int Width, int SharedWords, int Bounds, int Copy>
__global__ void __launch_bounds__(Bounds) bounded(unsigned* out, int n) {
  __shared__ unsigned words[SharedWords];
  if (lf::thread_index() >= n) return;
  words[threadIdx.x % SharedWords] = support::mix<Width>(threadIdx.x, n);
  __syncthreads();
  out[threadIdx.x] = words[n % SharedWords];
}

template <int Width, int Copy>
__global__ void plain(unsigned* out, int n) {
  if (lf::thread_index() < n) out[threadIdx.x] = support::mix<Width>(threadIdx.x, n);
}

constexpr std::size_t kernel_count = 9;

template <int Copy>
const void* kernel_at(std::size_t index) {
  const std::array<void (*)(unsigned*, int), kernel_count> all{
      {plain<2, Copy>, plain<30, Copy>, plain<62, Copy>, plain<100, Copy>, plain<200, Copy>,
       bounded<2, 4, 200, Copy>, bounded<40, 1000, 1024, Copy>, bounded<80, 12288, 256, Copy>,
       bounded<2, 7, 17, Copy>}};
  return lf::kernel_handle(all.at(index)).address();
}

struct random_launch {
  lf::work work = lf::cover(1);
  bool exact = false;
  lf::detail::launch_config config{};  ///< If it is exact.
};

class launch_source {
 public:
  random_launch next(const lf::device_limits& gpu) {
    random_launch made;
    made.exact = one_in(2);
    made.config = {grid(), block(), static_cast<std::size_t>(shared_bytes(gpu)), nullptr, modes()};
    made.work = made.exact ? lf::exact(made.config.grid, made.config.block) : flexible();
    made.work = lf::detail::work_access::with_modes(
        made.work.shared(static_cast<std::int64_t>(made.config.shared_bytes)), made.config.modes);
    return made;
  }

  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t n) { return below(n) == 0; }

 private:
  /// From 1 to `most`, evenly on a logarithmic scale.
  unsigned spread(double most) {
    return static_cast<unsigned>(
        std::lround(std::pow(most, static_cast<double>(below(100001)) / 1e5)));
  }

  lf::dims grid() {
    if (one_in(200))
      return one_in(2) ? lf::dims{1, 65534 + spread(3), 1} : lf::dims{1, 1, 65534 + spread(3)};
    return one_in(2) ? lf::dims{spread(5000), 1, 1} : lf::dims{spread(64), spread(16), spread(4)};
  }

  lf::dims block() {
    if (one_in(2)) return {32 * spread(33) + (one_in(4) ? 1 : 0), 1, 1};
    return {spread(1100), spread(16), one_in(2) ? 1 : spread(70)};
  }

  /// Often within a few bytes of a limit.
  int shared_bytes(const lf::device_limits& gpu) {
    if (one_in(2)) return 0;
    if (one_in(2)) return static_cast<int>(spread(260000));
    return (one_in(2) ? gpu.shared_bytes_opt_in : gpu.shared_bytes_per_block) + 2 -
           static_cast<int>(spread(5000));
  }

  lf::launch_modes modes() {
    lf::launch_modes made{{0, 0, 0}, one_in(6), one_in(8)};
    if (one_in(6)) made.cluster = {spread(9), spread(2), 1};
    return made;
  }

  lf::work flexible() {
    const lf::work kinds[] = {lf::cover(spread(2e5)),
                              lf::cover(spread(500), spread(300)),
                              lf::cover(spread(40), spread(40), spread(100)),
                              lf::strided(spread(1e6)),
                              lf::strided(spread(1000), spread(1000)),
                              lf::blocks(spread(3000)),
                              lf::strided(spread(1e4)).grid_yz(spread(30), spread(4))};
    lf::work work = kinds[below(7)];
    if (one_in(5)) work = work.min_block(spread(1100));
    if (one_in(5)) work = work.max_block(16 * spread(70));
    if (one_in(8)) work = work.block_x(spread(1100));
    if (one_in(8)) work = work.any_warp_multiple();
    return one_in(4) ? work.shared_per_thread(spread(2000)) : work;
  }

  std::mt19937 random_{1};
};

/// LAUNCHFIT_EMULATE is read once, so this makes the entries that each profile would have had.
class emulated_kernels {
 public:
  lf::detail::kernel_entry& entry(std::size_t kernel, std::size_t profile) {
    lf::detail::kernel_entry& made = entries_[{kernel, profile}];
    if (made.key.kernel != nullptr) return made;
    const lf::device_limits& real = lf::detail::find_current_device().value()->real;
    cudaFuncAttributes attributes{};
    made.key.kernel = kernel_at<0>(kernel);
    support::check(cudaGetDevice(&made.key.device));
    support::check(cudaFuncGetAttributes(&attributes, made.key.kernel));
    const bool emulated = profile < lf::profiles().size();
    support::check(lf::detail::read_fit(
        made, attributes,
        emulated ? lf::detail::emulate(lf::profiles()[profile].limits, real) : real));
    made.shared_allowed = attributes.maxDynamicSharedSizeBytes;
    made.shared_ceiling = real.shared_bytes_opt_in - static_cast<int>(attributes.sharedSizeBytes);
    return made;
  }

 private:
  std::map<std::pair<std::size_t, std::size_t>, lf::detail::kernel_entry> entries_;
};

bool driver_accepts(const void* kernel, int shared_ceiling, const lf::detail::launch_config& config,
                    void** arguments) {
  support::check(lf::detail::runtime_calls::set_shared_limit(kernel, shared_ceiling));
  (void)lf::detail::runtime_calls::launch(kernel, config, arguments);
  return cudaGetLastError() == cudaSuccess;
}

}  // namespace

TEST_CASE("the driver agrees with us on 100000 random launches") {
  NEED_GPU();
  launch_source source;
  emulated_kernels kernels;
  unsigned* out = nullptr;
  int n = 0;
  void* arguments[] = {static_cast<void*>(&out), &n};
  int launched = 0;
  int refused_by_both = 0;
  // By kind, how often we disagreed, and one example.
  std::map<std::string, std::pair<int, std::string>> disagreements;

  for (int trial = 0; trial < 100000; ++trial) {
    const std::size_t kernel = source.below(kernel_count);
    const std::size_t profile = source.below(2 * lf::profiles().size());
    lf::detail::kernel_entry& entry =
        kernels.entry(kernel, std::min(profile, lf::profiles().size()));
    const random_launch next = source.next(entry.fit.gpu);
    const lf::status outcome =
        lf::detail::submit_to(entry, lf::detail::request_of(next.work), nullptr, {arguments});

    const bool second_opinion = !outcome.ok() && next.exact && profile >= lf::profiles().size();
    const bool wrong = outcome.cuda_error() != 0 ||
                       (second_opinion && driver_accepts(kernel_at<1>(kernel), entry.shared_ceiling,
                                                         next.config, arguments));
    launched += outcome.ok() ? 1 : 0;
    refused_by_both += second_opinion && !wrong ? 1 : 0;
    if (!wrong) continue;
    const lf::launch_modes& modes = next.config.modes;
    auto& kind = disagreements[lf::detail::text(
        {lf::to_string(outcome.code()), modes.cooperative ? " cooperative" : "",
         modes.has_cluster() ? " cluster" : "",
         modes.programmatic_dependency ? " dependent" : ""})];
    kind = {kind.first + 1,
            lf::detail::text({"trial ", trial, ", kernel ", kernel, ", ", next.config.shared_bytes,
                              " bytes, cluster ", modes.cluster, ": ", outcome.message()})};
  }
  support::check(cudaDeviceSynchronize());
  for (const auto& kind : disagreements)
    FAIL_CHECK(kind.second.first << " of " << kind.first << "; " << kind.second.second);
  CHECK(launched > 20000);
  CHECK(refused_by_both > 5000);
}
