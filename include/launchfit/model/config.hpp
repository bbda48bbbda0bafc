// The version, and the macros that every header needs.
#pragma once

// Unlike #error, a file that is missing stops the compiler, before a hundred more errors follow.
#if __cplusplus < 201402L && !defined(_MSC_VER)
#include <launchfit needs C++14: compile with -std=c++14 or later>
#endif

#define LAUNCHFIT_VERSION_MAJOR 0
#define LAUNCHFIT_VERSION_MINOR 2
#define LAUNCHFIT_VERSION_PATCH 0

#define LAUNCHFIT_PASTE_VERSION(major, minor, patch) v##major##_##minor##_##patch
#define LAUNCHFIT_EXPAND_VERSION(major, minor, patch) LAUNCHFIT_PASTE_VERSION(major, minor, patch)

// Each release has symbols of its own, so that several can share a process.
#define LAUNCHFIT_BEGIN_NAMESPACE                                                             \
  namespace launchfit {                                                                       \
  inline namespace LAUNCHFIT_EXPAND_VERSION(LAUNCHFIT_VERSION_MAJOR, LAUNCHFIT_VERSION_MINOR, \
                                            LAUNCHFIT_VERSION_PATCH) {
#define LAUNCHFIT_END_NAMESPACE \
  }                             \
  }

// LAUNCHFIT_API marks the definitions of the few functions through which everything else is
// reached. With LAUNCHFIT_COMPILED the headers only declare them, and compiled.cpp defines them.
// nvcc's passes over a file for each GPU have no use for the definitions either.
#if defined(LAUNCHFIT_COMPILED) || defined(__CUDA_ARCH__)
#define LAUNCHFIT_API
#else
#define LAUNCHFIT_API inline
#define LAUNCHFIT_DEFINE_API
#endif

#ifdef LAUNCHFIT_COMPILED
#define LAUNCHFIT_FORM compiled_once
#else
#define LAUNCHFIT_FORM header_only
#endif

// Each form has symbols of its own, so that a program may mix them. They are hidden, so that each
// shared object keeps its own copy, and dlclose can unload it.
#define LAUNCHFIT_BEGIN_FORM inline namespace LAUNCHFIT_FORM LAUNCHFIT_HIDDEN {
#define LAUNCHFIT_END_FORM }

#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
#define LAUNCHFIT_HAS_EXCEPTIONS 1
#else
#define LAUNCHFIT_HAS_EXCEPTIONS 0
#endif

// A DLL exports nothing unasked.
#if defined(__GNUC__) && !defined(_WIN32)
#define LAUNCHFIT_HIDDEN __attribute__((visibility("hidden")))
#else
#define LAUNCHFIT_HIDDEN
#endif

#ifdef __GNUC__
// Keeps first-call and failure code out of the instructions that a warm launch runs.
#define LAUNCHFIT_COLD __attribute__((cold, noinline))
// Compiles everything that the function calls into one body, but for cold and other such functions.
#define LAUNCHFIT_FLATTEN __attribute__((flatten, noinline))
#define LAUNCHFIT_NOINLINE __attribute__((noinline))
// CUDA's launch empties the processor's caches and predictors, so each jump costs a launch far more
// than it costs a loop. These lay the usual path out in a straight line.
#define LAUNCHFIT_UNLIKELY(condition) (__builtin_expect(static_cast<bool>(condition), false) != 0)
#define LAUNCHFIT_LIKELY(condition) (__builtin_expect(static_cast<bool>(condition), true) != 0)
#else
#define LAUNCHFIT_LIKELY(condition) (condition)
#define LAUNCHFIT_UNLIKELY(condition) (condition)
#define LAUNCHFIT_COLD
#define LAUNCHFIT_FLATTEN
#define LAUNCHFIT_NOINLINE
#endif

#if __cplusplus >= 201703L || defined(_MSC_VER) || \
    (!defined(__clang__) && !defined(__CUDACC__) && __GNUC__ >= 7)
#define LAUNCHFIT_NODISCARD [[nodiscard]]
#else
#define LAUNCHFIT_NODISCARD __attribute__((warn_unused_result))
#endif
