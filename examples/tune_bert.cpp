// Tunes the six products of a BERT layer in half precision. A program that runs with
// LAUNCHFIT_TUNING_FILE=FILE then gets the winners from lf::gemm.
#include <launchfit/kernels/tune_gemm.hpp>
#include <utility>
#include <vector>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;

/// Activations have a column per token. Weights are stored as PyTorch's Linear has them.
std::vector<std::pair<const char*, lf::gemm_shape>> products_of_layer(std::int64_t batch,
                                                                      std::int64_t sequence,
                                                                      std::int64_t heads,
                                                                      std::int64_t head_size) {
  const std::int64_t hidden = heads * head_size;
  const std::int64_t tokens = batch * sequence;
  const lf::transpose no = lf::transpose::no;
  const lf::transpose yes = lf::transpose::yes;
  return {{"queries, keys, values", {yes, no, 3 * hidden, tokens, hidden}},
          {"attention scores", {yes, no, sequence, sequence, head_size, batch * heads}},
          {"attention context", {no, no, head_size, sequence, sequence, batch * heads}},
          {"attention output", {yes, no, hidden, tokens, hidden}},
          {"feed-forward in", {yes, no, 4 * hidden, tokens, hidden}},
          {"feed-forward out", {yes, no, hidden, tokens, 4 * hidden}}};
}

void tune_layer(int argc, char** argv) {
  if (argc != 6) {
    throw std::invalid_argument(
        "Usage: tune_bert BATCH SEQUENCE HEADS HEAD_SIZE FILE\n"
        "For BERT-base: tune_bert 32 128 12 64 bert.tuning");
  }
  const int batch = examples::count_from("BATCH", argv[1]);
  const int sequence = examples::count_from("SEQUENCE", argv[2]);
  const int heads = examples::count_from("HEADS", argv[3]);
  const int head_size = examples::count_from("HEAD_SIZE", argv[4]);
  examples::need_gpu();

  std::printf("%-22s %12s %12s  %s\n", "product", "untuned, us", "tuned, us", "winner");
  for (const auto& product : products_of_layer(batch, sequence, heads, head_size)) {
    const lf::result<lf::tuning_result> best = lf::tune_gemm<__half>(product.second, {argv[5], {}});
    lf::throw_if_failed(best);
    std::printf("%-22s %12.1f %12.1f  %s\n", product.first, 1e6 * best->untuned_seconds,
                1e6 * best->seconds, best->plan.name);
  }
  std::printf("Stored. Run with LAUNCHFIT_TUNING_FILE=%s to use these.\n", argv[5]);
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program([&] { tune_layer(argc, argv); });
}
