#include <launchfit/launchfit.hpp>

namespace lf = launchfit;

void kernel(int n, float* out);

template <class T>
void generic(int n, T* out);

void overloaded(int n, float* out);
void overloaded(int n, double* out);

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
#elif defined(MISSING_TEMPLATE_ARGUMENT)
  lf::launch(generic, lf::cover(n), nullptr, n, out);
#elif defined(OVERLOADED_KERNEL)
  lf::launch(overloaded, lf::cover(n), nullptr, n, out);
#elif defined(MISSING_STREAM)
  lf::launch(kernel, lf::cover(n), n, out);
#elif defined(DISCARDED_MODIFIER)
  const lf::work work = lf::cover(n);
  work.max_block(128);
#else
  lf::launch(generic<float>, lf::blocks(dim3(2, 3)), nullptr, n, out);
  lf::launch(static_cast<void (*)(int, float*)>(overloaded), lf::cover(n), 0, n, out);  // NOLINT
  lf::launch(kernel, lf::cover(n), nullptr, n, out);
#endif
}
