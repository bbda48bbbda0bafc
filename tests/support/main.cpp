#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

// Some Catch2 versions return the number of failures, which CTest could take for its skip code.
// NOLINTNEXTLINE(bugprone-exception-escape): an abort is a failure too.
int main(int argc, char** argv) {
  Catch::Session session;
  if (session.applyCommandLine(argc, argv) != 0) return 1;
  if (session.run() != 0) return 1;
  return something_was_skipped() ? SKIP_STATUS : 0;
}
