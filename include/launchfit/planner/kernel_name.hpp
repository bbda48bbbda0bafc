// Turns a kernel's symbol into the name that its author wrote.
#pragma once

#include <cstdlib>
#include <launchfit/model/config.hpp>
#include <string>

#ifdef __GNUC__
#include <cxxabi.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Returns `symbol` itself if it is not a mangled name.
LAUNCHFIT_COLD inline std::string demangle(const std::string& symbol) {
#ifdef __GNUC__
  // Without this test, an extern "C" kernel named f would come back as "float".
  if (symbol.compare(0, 2, "_Z") != 0) return symbol;
  if (char* const demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)) {
    std::string name = demangled;
    std::free(demangled);
    return name;
  }
#endif
  return symbol;
}

/// "_Z5scaleIfEvPT_i" becomes "scale<float>".
LAUNCHFIT_COLD inline std::string short_kernel_name(const std::string& symbol) {
  std::string name = demangle(symbol);
  if (!name.empty() && name.back() == ')') {
    std::size_t open = name.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
      --open;
      if (name[open] == ')') ++depth;
      if (name[open] == '(') --depth;
    }
    name.erase(open);
  }
  if (name.compare(0, 5, "void ") == 0) name.erase(0, 5);

  const std::string noise = "(anonymous namespace)::";
  for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise, at)) {
    name.erase(at, noise.size());
  }
  return name;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
