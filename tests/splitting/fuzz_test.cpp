// The readers meet damaged text. They are built with the sanitizers, where there are any.
#include <random>

#include "tests/splitting/harness.hpp"
#include "tests/support/damaged.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

template <class Judge>
void fuzz(const std::string& sample, Judge why_not) {
  REQUIRE(why_not(sample).empty());
  const char* const wanted = std::getenv("LAUNCHFIT_FUZZ_ROUNDS");
  const int rounds = wanted != nullptr ? std::stoi(wanted) : 600;
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = damaged(sample, random);
    CAPTURE(text);
    refused += why_not(text).empty() ? 0 : 1;
  }
  CHECK((refused > 0 && refused < rounds));
}

}  // namespace

TEST_CASE("damaged PTX gets a verdict or none, and never crashes") {
  fuzz(contents_of(TEST_DATA "/splitting/samples/sample.ptx"), [](const std::string& text) {
    const auto verdicts = cli::judge_ptx(text, {"k"});
    return verdicts.empty() ? "is not there" : cli::wording::of(verdicts.at("k").why_not[0]);
  });
}

TEST_CASE("a damaged listing gets a verdict, and never crashes") {
  const int sm = GENERATE(62, 90);
  fuzz(contents_of(TEST_DATA "/splitting/samples/sm_" + std::to_string(sm) + ".sass"),
       [=](const std::string& text) { return why_not_sass(sm, text); });
}
