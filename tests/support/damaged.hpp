#pragma once

#include <random>
#include <string>
#include <string_view>

/// Moves, repeats, drops and changes pieces of the text.
inline std::string damaged(std::string text, std::mt19937& random) {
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
