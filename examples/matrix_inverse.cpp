// Inverts a random matrix with cuSOLVER, and checks with lf::gemm that inverse times matrix is the
// identity.
#include <cusolverDn.h>

#include <cmath>
#include <launchfit/kernels/gemm.hpp>
#include <memory>
#include <random>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;
using matrix = support::device_buffer<double>;

void check(cusolverStatus_t code) {
  if (code != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error("cuSOLVER failed with status " + std::to_string(code) + ".");
}

std::vector<double> identity(std::size_t side) {
  std::vector<double> values(side * side);
  for (std::size_t i = 0; i < side; ++i) values[i * side + i] = 1;
  return values;
}

/// Factors a copy as LU, and solves for the identity.
matrix inverse_of(const std::vector<double>& values, int side) {
  cusolverDnHandle_t solver = nullptr;
  check(cusolverDnCreate(&solver));
  const std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> owner(solver,
                                                                               cusolverDnDestroy);

  const matrix factors(values);
  int scratch_size = 0;
  check(cusolverDnDgetrf_bufferSize(solver, side, side, factors.data(), side, &scratch_size));
  const matrix scratch(static_cast<std::size_t>(scratch_size));
  const support::device_buffer<int> pivots(static_cast<std::size_t>(side));
  const support::device_buffer<int> verdict(1);
  check(cusolverDnDgetrf(solver, side, side, factors.data(), side, scratch.data(), pivots.data(),
                         verdict.data()));
  if (verdict.to_host().front() != 0) throw std::runtime_error("The matrix is singular.");

  matrix inverse(identity(static_cast<std::size_t>(side)));
  check(cusolverDnDgetrs(solver, CUBLAS_OP_N, side, side, factors.data(), side, pivots.data(),
                         inverse.data(), side, verdict.data()));
  support::check(cudaDeviceSynchronize());
  return inverse;
}

void invert_and_check(int argc, char** argv) {
  if (argc > 2) throw std::invalid_argument("Usage: matrix_inverse [SIDE]");
  const int side = argc == 2 ? examples::count_from("SIDE", argv[1]) : 1000;
  examples::need_gpu();

  // A heavy diagonal keeps it well conditioned, so that the error is rounding's alone.
  std::vector<double> values = identity(static_cast<std::size_t>(side));
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 1);
  for (double& value : values) value = 2 * value * std::sqrt(side) + any(random);
  const matrix original(values);
  const matrix inverse = inverse_of(values, side);

  // With beta = -1, the product also subtracts the identity.
  const matrix residual(identity(static_cast<std::size_t>(side)));
  lf::throw_if_failed(lf::gemm(lf::transpose::no, lf::transpose::no, side, side, side, 1,
                               inverse.data(), side, original.data(), side, -1, residual.data(),
                               side));
  double squares = 0;
  for (const double error : residual.to_host()) squares += error * error;
  const double error = std::sqrt(squares / side);
  std::printf("%d x %d: |inverse * matrix - identity| / |identity| = %.1e\n", side, side, error);
  if (!std::isless(error, 1e-10)) throw std::runtime_error("That is more than rounding explains.");
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program([&] { invert_and_check(argc, argv); });
}
