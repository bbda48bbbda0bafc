// What this process really uses, for logs and bug reports. With a glibc before 2.34, link to libdl.
#pragma once

#include <launchfit/model/text.hpp>
#include <launchfit/runtime/cuda_errors.hpp>
#include <string>
#include <vector>

#ifdef __linux__
#include <dlfcn.h>
#include <link.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE

/// One of NVIDIA's shared libraries, which the process has loaded.
struct loaded_library {
  std::string name;  ///< "cuBLAS", "cuDNN", "NCCL" or "CUDA runtime".
  std::string path;
  std::string version;  ///< Empty if the library does not say.
};

/// Versions are text, such as "13.0", and empty where there is none.
struct version_report {
  std::string launchfit;
  std::string cuda_headers;  ///< Those that the calling file was compiled with.
  std::string cuda_runtime;
  std::string cuda_driver;  ///< The newest CUDA that the driver supports.
  /// The shared libraries that are already loaded, on Linux. A static one cannot be seen.
  std::vector<loaded_library> libraries;
};

namespace detail {
LAUNCHFIT_BEGIN_MODE

inline std::string cuda_version_text(int version) {
  return version == 0 ? "" : text({version / 1000, ".", version % 1000 / 10});
}

#ifdef __linux__
/// For cublasGetProperty and its like.
inline std::string version_by_parts(void* function) {
  const auto get = reinterpret_cast<int (*)(int, int*)>(function);
  int parts[3] = {};
  for (int part = 0; part < 3; ++part) {
    if (get(part, &parts[part]) != 0) return "";
  }
  return text({parts[0], ".", parts[1], ".", parts[2]});
}

inline int version_number(void* function) {
  int version = 0;
  return reinterpret_cast<int (*)(int*)>(function)(&version) == 0 ? version : 0;
}

inline std::string runtime_version(void* function) {
  return cuda_version_text(version_number(function));
}

/// NCCL 2.9 widened the major number's place from 1,000 to 10,000.
inline std::string nccl_version(void* function) {
  const int version = version_number(function);
  const int major = version < 10000 ? 1000 : 10000;
  return version == 0 ? ""
                      : text({version / major, ".", version % major / 100, ".", version % 100});
}

inline std::vector<std::string> loaded_paths() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

inline std::vector<loaded_library> loaded_libraries() {
  const struct {
    const char* name;
    const char* stem;
    const char* function;
    std::string (*read)(void*);
  } known[] = {{"CUDA runtime", "libcudart", "cudaRuntimeGetVersion", runtime_version},
               {"cuBLAS", "libcublas", "cublasGetProperty", version_by_parts},
               {"cuDNN", "libcudnn", "cudnnGetProperty", version_by_parts},
               {"NCCL", "libnccl", "ncclGetVersion", nccl_version}};

  std::vector<loaded_library> found;
  for (const std::string& path : loaded_paths()) {
    // Python wheels rename what they bundle, as in libcublas-1a2b3c4d.so.12.
    const std::string file = path.substr(path.rfind('/') + 1);
    for (const auto& library : known) {
      if (file.substr(0, file.find_first_of(".-")) != library.stem) continue;
      void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
      if (handle == nullptr) continue;
      void* const function = dlsym(handle, library.function);
      // Without the function it is something else of a like name, such as libnccl-net.so.
      if (function != nullptr) found.push_back({library.name, path, library.read(function)});
      dlclose(handle);
    }
  }
  return found;
}
#else
inline std::vector<loaded_library> loaded_libraries() { return {}; }
#endif

LAUNCHFIT_END_MODE
}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// It needs no GPU, and loads none of the libraries that it reports.
inline version_report versions() {
  const detail::pending_error_guard guarded;
  int runtime = 0;
  int driver = 0;
  guarded(cudaRuntimeGetVersion(&runtime));
  guarded(cudaDriverGetVersion(&driver));
  return {detail::text({LAUNCHFIT_VERSION_MAJOR, ".", LAUNCHFIT_VERSION_MINOR, ".",
                        LAUNCHFIT_VERSION_PATCH}),
          detail::cuda_version_text(CUDART_VERSION), detail::cuda_version_text(runtime),
          detail::cuda_version_text(driver), detail::loaded_libraries()};
}

LAUNCHFIT_END_MODE

/// The report for people to read, a line for each thing in it.
inline std::string explain(const version_report& report) {
  const auto known = [](const std::string& version) { return version.empty() ? "none" : version; };
  std::string lines = detail::text(
      {"launchfit ", report.launchfit, "\nCUDA headers ", known(report.cuda_headers), ", runtime ",
       known(report.cuda_runtime), ", driver ", known(report.cuda_driver)});
  for (const loaded_library& library : report.libraries) {
    lines += detail::text({"\n", library.name, " ", library.version, " from ", library.path});
  }
  return lines;
}

LAUNCHFIT_END_NAMESPACE
