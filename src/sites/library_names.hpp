// What belongs to the compiler and to well-known libraries, and not to the user's project.
#pragma once

#include "src/io/strings.hpp"
#include "src/sites/builtin_types.hpp"

namespace cli::sites {

/// A library's header sets none of a project's macros, and its kernels are not the project's. But a
/// project may have its own math.h, so a file that was found is judged by its place too.
inline bool is_library_name(const std::string& name) {
  return matches_any(
      name,
      {"?(cuda/)+([a-z_])",
       "@(launchfit|ATen|c10|THC|TH|torch|caffe2|pybind11|cuda/std|cub|thrust|cutlass|cute)/*",
       "@(cooperative_groups|crt|nvtx3|hip|sys|linux|bits)/*",
       "@(boost|Eigen|opencv2|GL|glm|gtest|tensorflow)/*",
       "cuda?(_@(runtime?(_api)|fp+([0-9])|bf16|profiler_api|pipeline|gl_interop)).h",
       "cu@(blas?(Lt|Xt|_v2)|dnn|fft|rand?(_kernel)|sparse?(_v2)|solver@(Dn|Sp)|Complex).h",
       "@(device_launch_parameters|math_constants|@(device|driver|vector)_@(types|functions)).h",
       "std@(io|lib|int|def|arg|bool).h",
       "@(mma|cooperative_groups|nccl|npp*|nvToolsExt|nvml|nvrtc|omp|mpi|Python|builtin_types).h",
       "@(assert|ctype|errno|fcntl|float|inttypes|limits|malloc|math|memory|string|strings).h",
       "@(time|unistd|pthread|signal|dlfcn|dirent|getopt|windows|*intrin|arm_neon).h"});
}

inline bool looks_like_macro(const std::string& name) {
  return matches_any(name, {"[A-Z]+([A-Z0-9_])"});
}

/// A builtin, or a library's function or macro that is the same in every build as far as blocks go.
/// Some of these do depend on the block, and whoever asks must know which.
inline bool is_known_to_cuda(const std::string& name) {
  return builtin_type_named(name) != nullptr ||
         matches_any(
             name,
             {"__*", "@(printf|memcpy|memset|_Pragma)", "atomic*", "make_*", "*_cast",
              "@(CUDA|CUDART|C10|AT|TORCH|FLT|DBL|M)_*", "*_@(MAX|MIN)",
              "@(NULL|NAN|INFINITY|assert|dim3|sizeof|defined|half?(2)|h?(2)@(exp|log|sqrt|rcp))",
              "@(?(ull|ll|u|f)@(min|max)|?(f|l|ll)abs|?(r)sqrt|cbrt|pow|fma|fmod|hypot|copysign|"
              "erf?(c))?(f)",
              "@(exp?(2|10|m1)|log?(2|10|1p)|?(a)@(sin|cos|tan)?(h)|atan2|sincos|[lt]gamma|ldexp|"
              "frexp)?(f)",
              "@(floor|ceil|trunc|?(l|ll)@(round|rint)|nearbyint|is@(nan|inf|finite)|signbit)?("
              "f)"});
}

}  // namespace cli::sites
