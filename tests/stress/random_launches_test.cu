// Random launches against the driver's own verdict.
#include <array>
#include <cmath>
#include <launchfit/runtime/submit.hpp>
#include <map>
#include <memory>
#include <random>

#include "support/register_heavy.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/gpu/hopper_attributes.hpp"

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

// clang-format off
template <int Copy> __global__ void prefers_l1(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void carved_out(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void large_clusters(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void CLUSTER_BOUNDS(256, 2) small_clusters(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void CLUSTER_DIMS(2, 2, 1) own_cluster(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void BLOCK_SIZE((256, 1, 1)) own_block(unsigned* /*out*/, int /*n*/) {}
template <int Copy> __global__ void BLOCK_SIZE((32, 4, 1), (2, 1, 1)) own_both(unsigned* /*out*/, int /*n*/) {}
// clang-format on

template <int Copy>
__global__ void deep_stack(unsigned* out, int n) {
  volatile unsigned char bytes[600000];
  bytes[n] = 1;
  if (n > 0) *out = bytes[*out];
}

constexpr std::size_t kernel_count = 17;

template <int Copy>
const void* kernel_at(std::size_t index) {
  const std::array<void (*)(unsigned*, int), kernel_count> all{
      {plain<2, Copy>, plain<30, Copy>, plain<62, Copy>, plain<100, Copy>, plain<200, Copy>,
       bounded<2, 4, 200, Copy>, bounded<40, 1000, 1024, Copy>, bounded<80, 12288, 256, Copy>,
       bounded<2, 7, 17, Copy>, prefers_l1<Copy>, carved_out<Copy>, large_clusters<Copy>,
       small_clusters<Copy>, own_cluster<Copy>, own_block<Copy>, own_both<Copy>, deep_stack<Copy>}};
  return lf::kernel_handle(all.at(index)).address();
}

template <int Copy>
void set_preferences() {
  support::check(cudaFuncSetCacheConfig(prefers_l1<Copy>, cudaFuncCachePreferL1));
  support::check(
      cudaFuncSetAttribute(carved_out<Copy>, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  if (lf::device().sm < 90) return;
  support::check(cudaFuncSetAttribute(large_clusters<Copy>,
                                      cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
}

struct random_launch {
  lf::work work = lf::cover(1);
  /// Whether it is `exact` or `split`, and so must launch whenever `config` itself would.
  bool has_original = false;
  bool is_split = false;
  lf::detail::launch_config config{};
};

class launch_source {
 public:
  random_launch next(const lf::detail::kernel_fit& fit) {
    random_launch made;
    made.has_original = !one_in(3);
    made.is_split = made.has_original && one_in(2) && fit.kernel.static_shared == 0;
    const bool as_required = fit.kernel.required_block.x != 0 && !one_in(3);
    lf::detail::launch_config& config = made.config;
    config = {grid(), as_required ? fit.kernel.required_block : block(),
              static_cast<std::size_t>(shared_bytes(fit.gpu)), cudaStreamLegacy, modes()};
    if (config.modes.has_cluster() && one_in(2)) {
      config.grid.x = lf::detail::round_up(config.grid.x, config.modes.cluster.x);
      config.grid.y = lf::detail::round_up(config.grid.y, config.modes.cluster.y);
    }
    const lf::axes along[] = {lf::axis::x, lf::axis::y, {lf::axis::x, lf::axis::y, lf::axis::z}};
    made.work = made.is_split       ? lf::split(config.grid, config.block, along[below(3)])
                : made.has_original ? lf::exact(config.grid, config.block)
                                    : flexible();
    made.work = lf::detail::work_access::with_modes(
        made.work.shared(static_cast<std::int64_t>(config.shared_bytes)), config.modes);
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
    if (one_in(6)) made.cluster = {spread(18), spread(2), 1};
    return made;
  }

  lf::work flexible() {
    const lf::work kinds[] = {lf::cover(spread(2e5)),
                              lf::cover(spread(500), spread(300)),
                              lf::cover(spread(40), spread(40), spread(100)),
                              lf::strided(spread(1e6)),
                              lf::strided(spread(1000), spread(1000)).grid_z(spread(5)),
                              lf::blocks(spread(3000)),
                              lf::strided(spread(1e4)).grid_yz(spread(30), spread(4))};
    lf::work work = kinds[below(7)];
    if (one_in(5)) work = work.min_block(spread(1100));
    if (one_in(5)) work = work.max_block(16 * spread(70));
    if (one_in(8)) work = work.block_x(spread(1100));
    if (one_in(8)) work = work.block_y(spread(40));
    if (one_in(8)) work = work.any_warp_multiple();
    return one_in(4) ? work.shared_per_thread(spread(2000)) : work;
  }

  std::mt19937 random_{1};
};

/// LAUNCHFIT_EMULATE is read once, so this makes the entries that each profile would have had.
class emulated_kernels {
 public:
  lf::detail::kernel_entry& entry(std::size_t kernel, std::size_t profile) {
    const auto found = entries_.find({kernel, profile});
    if (found != entries_.end()) return *found->second;
    lf::detail::device_entry gpu = *lf::detail::find_current_device().value();
    const bool emulated = profile < lf::profiles().size();
    gpu.effective =
        emulated ? lf::detail::emulate(lf::profiles()[profile].limits, gpu.real) : gpu.real;

    lf::detail::kernel_facts facts;
    facts.key.kernel = kernel_at<0>(kernel);
    facts.key.device = gpu.key.index;
    const lf::detail::kernel_report report = lf::detail::read_compiled_kernel(facts.key.kernel);
    support::check(report.code);
    support::check(lf::detail::read_fit(facts, report, gpu));
    auto& made = entries_[{kernel, profile}];
    made = std::make_unique<lf::detail::kernel_entry>(facts, "The kernel",
                                                      report.attributes.maxDynamicSharedSizeBytes);
    return *made;
  }

 private:
  std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<lf::detail::kernel_entry>> entries_;
};

bool driver_accepts(const void* kernel, const lf::detail::kernel_entry& like,
                    lf::detail::launch_config config, void** arguments) {
  if (like.grid_counts_clusters) {
    // CUDA has no way to ask for a part of such a cluster.
    if (config.grid.x % like.fit.kernel.cluster.x != 0) return false;
    config.grid.x /= like.fit.kernel.cluster.x;
  }
  support::check(lf::detail::runtime_calls::set_shared_limit(kernel, like.shared_ceiling));
  (void)lf::detail::runtime_calls::launch(kernel, config, arguments);
  return cudaGetLastError() == cudaSuccess;
}

}  // namespace

TEST_CASE("the driver agrees with us on a million random launches") {
  NEED_GPU();
  set_preferences<0>();
  set_preferences<1>();
  launch_source source;
  emulated_kernels kernels;
  unsigned* out = nullptr;
  int n = 0;
  void* arguments[] = {static_cast<void*>(&out), &n};
  // How often each thing came up, so that none goes untested unnoticed.
  std::map<std::string, int> seen;
  // By kind, how often we disagreed, and one example.
  std::map<std::string, std::pair<int, std::string>> disagreements;

  for (int trial = 0; trial < 1000000; ++trial) {
    const std::size_t kernel = source.below(kernel_count);
    const std::size_t profile =
        std::min(source.below(4 * lf::profiles().size()), lf::profiles().size());
    lf::detail::kernel_entry& entry = kernels.entry(kernel, profile);
    const random_launch next = source.next(entry.fit);
    const lf::launch_modes& modes = next.config.modes;
    const lf::status outcome = lf::detail::submit_to(&entry, lf::detail::request_of(next.work),
                                                     cudaStreamLegacy, {arguments});

    const bool second_opinion =
        !outcome.ok() && next.has_original && profile == lf::profiles().size();
    const bool wrong =
        outcome.cuda_error() != 0 ||
        (second_opinion && driver_accepts(kernel_at<1>(kernel), entry, next.config, arguments));
    const auto kind = [&] {
      return lf::detail::text({lf::to_string(outcome.code()), next.is_split ? " split" : "",
                               modes.cooperative ? " cooperative" : "",
                               modes.has_cluster() ? " cluster" : ""});
    };
    if (!wrong) {
      if (outcome.ok() || second_opinion) ++seen[kind()];
      continue;
    }
    auto& example = disagreements[lf::detail::text({"kernel ", kernel, " ", kind()})];
    example = {example.first + 1,
               lf::detail::text({"trial ", trial, ", ", next.config.grid, " of ", next.config.block,
                                 ", ", next.config.shared_bytes, " bytes, cluster ", modes.cluster,
                                 modes.programmatic_dependency ? ", dependent: " : ": ",
                                 outcome.message()})};
  }
  support::check(cudaDeviceSynchronize());
  for (const auto& kind : disagreements)
    FAIL_CHECK(kind.second.first << " of " << kind.first << "; " << kind.second.second);

  std::vector<std::string> expected{"none", "none split", "registers", "shared_memory split",
                                    "stack"};
  if (lf::device().cooperative_launch == lf::support::yes)
    expected.insert(expected.end(),
                    {"none cooperative", "none split cooperative", "not_resident cooperative"});
  if (lf::device().sm >= 90)
    expected.insert(expected.end(),
                    {"none cluster", "none cooperative cluster", "cluster_size cluster"});
  if (lf::resources(own_block<0>).required_block.x != 0) expected.emplace_back("required_block");
  for (const std::string& kind : expected) {
    CAPTURE(kind);
    CHECK(seen[kind] > 500);
  }
  CHECK(seen["none"] > 100000);
}
