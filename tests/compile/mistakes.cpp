#include <launchfit/launchfit.hpp>

namespace lf = launchfit;

void kernel(int n, float* out);

void use(int n, float* out) {
#if defined(TOO_FEW_ARGUMENTS)
  lf::launch(kernel, lf::cover(n), nullptr, n);
#elif defined(TOO_MANY_ARGUMENTS)
  lf::throw_if_failed(lf::try_launch(kernel, lf::cover(n), nullptr, n, out, out));
#elif defined(WRONG_ARGUMENT_TYPE)
  lf::launch(kernel, lf::cover(n), nullptr, n, reinterpret_cast<double*>(out));
#elif defined(NUMBER_FOR_WORK)
  lf::launch(kernel, n, nullptr, n, out);
#elif defined(DRIVER_HANDLE_WITHOUT_ITS_HEADER)
  lf::launch(cudaFunction_t{}, lf::cover(n), nullptr);
#elif defined(DISCARDED_MODIFIER)
  const lf::work work = lf::cover(n);
  work.max_block(128);
#else
  lf::launch(kernel, lf::cover(n), nullptr, n, out);
#endif
}
