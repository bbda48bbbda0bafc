// Preloaded after launchfit's library, as another tool's might be. If our dlsym stood between it
// and the C library's, RTLD_NEXT would count from ours, and this would find itself.
#include <dlfcn.h>

#include <cstdio>

extern "C" int cuMarker() { return 0; }

namespace {

[[gnu::constructor]] void report() {
  (void)std::fputs(dlsym(RTLD_NEXT, "cuMarker") == nullptr ? "next is right\n" : "next is wrong\n",
                   stdout);
  (void)std::fflush(stdout);
}

}  // namespace
