// Picks the softmax kernel from the rows' length and number, and from what this GPU can hold.
#include <launchfit/kernels/reduce.hpp>
#include <launchfit/model/text.hpp>

#include "kernels/common/overlap.hpp"
#include "kernels/reduce/softmax_in_passes.hpp"
#include "kernels/reduce/softmax_in_registers.hpp"
#include "kernels/reduce/softmax_of_short_rows.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// What a thread holds of a row, in chunks of 16 bytes. More would leave an SM too few threads.
constexpr int chunks_per_thread = 4;

template <class T>
bool rows_are_aligned(const softmax_job<T>& job) {
  return is_aligned(job.input) && job.columns % pack_width<T> == 0;
}

template <class T>
std::int64_t chunks_per_row(const softmax_job<T>& job) {
  return job.columns / pack_width<T>;
}

template <class T>
status launch_for_short_rows(const softmax_job<T>& job, cudaStream_t stream) {
  const auto row_bytes = static_cast<int>(job.columns * sizeof(T));
  const int rows_per_thread = larger(1, 64 / row_bytes);
  const work what = cover(ceil_div<std::int64_t>(job.rows, rows_per_thread))
                        .wide_index()
                        .max_block(128)
                        .shared(16)
                        .shared_per_thread(rows_per_thread * row_bytes);
  return launch_overlapped(softmax_of_short_rows<T>, what, stream, job, rows_per_thread);
}

template <class T>
status launch_by_lanes(softmax_job<T> job, cudaStream_t stream) {
  const std::int64_t chunks = chunks_per_row(job);
  const int for_loose = rows_are_aligned(job) ? 1 : max_loose_elements<T>;
  const int for_cache_lines = sizeof(T) == 2 ? 8 : 16;
  const int lanes =
      larger(ceil_power_of_two(chunks, for_cache_lines),
             ceil_power_of_two(
                 larger<std::int64_t>(for_loose, ceil_div<std::int64_t>(chunks, chunks_per_thread)),
                 warp_size));
  job.lanes_log2 = log2_of(lanes);
  const int rows = chunks <= lanes ? 4 : chunks <= 2 * lanes ? 2 : 1;
  const auto kernel = rows == 4   ? softmax_by_lanes<T, 1, 4>
                      : rows == 2 ? softmax_by_lanes<T, 2, 2>
                                  : softmax_by_lanes<T, 4, 1>;
  const auto warps = ceil_div<std::int64_t>(job.rows, warp_size / lanes * rows);
  return launch_overlapped(kernel, cover(warps * warp_size).wide_index(), stream, job);
}

template <class T>
long_softmax_job<T> cut_rows(const softmax_job<T>& whole, int blocks_per_row,
                             const device_limits& gpu) {
  const std::int64_t chunks = chunks_per_row(whole) / blocks_per_row;
  const std::int64_t in_last_block = chunks + chunks_per_row(whole) % blocks_per_row;
  const int room = (gpu.shared_bytes_opt_in - kept_chunks_start<T>) / 16;
  return {whole.input,    whole.output,
          whole.columns,  chunks * pack_width<T>,
          blocks_per_row, static_cast<int>(smaller<std::int64_t>(in_last_block, room))};
}

template <class T>
int shared_bytes_of(const long_softmax_job<T>& job) {
  return kept_chunks_start<T> + 16 * job.kept_chunks;
}

template <class T>
status launch_in_passes(const softmax_job<T>& whole, const device_limits& gpu,
                        cudaStream_t stream) {
  const long_softmax_job<T> job = cut_rows(whole, 1, gpu);
  result<int> largest = try_max_block(softmax_in_passes<T>);
  if (!largest.ok()) return {std::move(largest)};
  // An SM has registers for 1024 of these threads, in as many blocks as its shared memory holds.
  const int resident = gpu.shared_bytes_per_sm / (shared_bytes_of(job) + gpu.shared_bytes_reserved);
  const int threads = smaller(*largest, resident >= 4 ? 256 : resident >= 2 ? 512 : 1024);
  return launch_overlapped(softmax_in_passes<T>,
                           blocks(whole.rows).block(threads).shared(shared_bytes_of(job)), stream,
                           job);
}

/// Gives each row several blocks, unless this GPU or stream cannot keep them all resident.
template <class T>
status launch_spread(const softmax_job<T>& whole, int blocks_per_row, const device_limits& gpu,
                     cudaStream_t stream) {
  const long_softmax_job<T> job = cut_rows(whole, blocks_per_row, gpu);
  const work what = blocks(whole.rows * blocks_per_row)
                        .min_block(round_up(blocks_per_row, warp_size))
                        .shared(shared_bytes_of(job))
                        .requires_sm(grid_barrier_sm)
                        .cooperative();
  const result<launch_plan> plan = try_plan(softmax_in_passes<T>, what, stream);
  return plan.ok() ? try_launch(softmax_in_passes<T>, *plan, stream, job)
                   : launch_in_passes(whole, gpu, stream);
}

template <class T>
status launch_by_blocks(const softmax_job<T>& job, cudaStream_t stream) {
  result<device_limits> gpu = try_device();
  if (!gpu.ok()) return {std::move(gpu)};
  const std::int64_t chunks = chunks_per_row(job);
  // A block's share must be long enough to pay for two barriers across the grid.
  const auto blocks_per_row = static_cast<int>(
      smaller<std::int64_t>(smaller<std::int64_t>(gpu->sm_count / job.rows, 256), chunks / 1024));
  if (blocks_per_row > 1 && chunks > 8192) return launch_spread(job, blocks_per_row, *gpu, stream);

  const auto kernel = softmax_by_blocks<T, chunks_per_thread>;
  const auto threads =
      round_up<std::int64_t>(ceil_div<std::int64_t>(chunks, chunks_per_thread), warp_size);
  result<int> largest = try_max_block(kernel);
  if (!largest.ok()) return {std::move(largest)};
  // An SM needs two blocks, so that one reads while the other writes.
  if (threads > smaller(*largest, 512)) return launch_in_passes(job, *gpu, stream);
  const work what = blocks(job.rows).block(threads).shared(sizeof(team_memory<real_of<T>>));
  return launch_overlapped(kernel, what, stream, job);
}

status refuse_softmax(std::initializer_list<text_piece> why) {
  return {reason::invalid_argument, "softmax_rows: " + text(why) + "."};
}

}  // namespace

template <class T>
status run_softmax(const T* input, T* output, std::int64_t rows, std::int64_t columns,
                   cudaStream_t stream) {
  if (rows < 0) return refuse_softmax({"rows is ", rows, ", and must not be negative"});
  if (columns < 0) return refuse_softmax({"columns is ", columns, ", and must not be negative"});
  if (rows == 0 || columns == 0) return {};
  if (saturating_multiply(rows, columns) > std::int64_t{1} << 48)
    return refuse_softmax({rows, " rows of ", columns, " are more than 2^48 elements"});
  if (input == nullptr) return refuse_softmax({"input is null"});
  if (output == nullptr) return refuse_softmax({"output is null"});

  const softmax_job<T> job{input, output, rows, columns, 0};
  if (!rows_are_aligned(job) && columns <= (sizeof(T) == 2 ? 96 : 64))
    return launch_for_short_rows(job, stream);
  return chunks_per_row(job) <= warp_size * chunks_per_thread ? launch_by_lanes(job, stream)
                                                              : launch_by_blocks(job, stream);
}

#define LAUNCHFIT_INSTANTIATE(T) \
  template status run_softmax(const T*, T*, std::int64_t, std::int64_t, cudaStream_t);
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
