// The readers meet damaged text. They are built with the sanitizers, where there are any.
#include <random>

#include "tests/splitting/harness.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

/// Moves, repeats, drops and changes pieces of the text.
std::string damaged(std::string text, std::mt19937& random) {
  const std::string_view letters = " \n,;:.-+~!|@%\"`([{<>}])0129RPUZx";
  for (auto edits = 1 + random() % 4; edits > 0; --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % (random() % 4 == 0 ? 60 : 6);
    const std::string other = text.substr(random() % text.size(), length);
    const std::string letter(
        1, random() % 20 == 0 ? static_cast<char>(random()) : letters[random() % letters.size()]);
    const std::string replacements[] = {"", other, letter, letter + text.substr(at, length)};
    text.replace(at, length, replacements[random() % 4]);
  }
  return text;
}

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
