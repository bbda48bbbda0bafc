// Fatbins that nvcc made, with a field of a header changed.
#include "src/code/fatbin.hpp"

#include <cstring>
#include <random>

#include "src/code/containers.hpp"
#include "src/code/unpacker.hpp"
#include "tests/code/samples.hpp"

namespace {

// Fields of a fatbin's first piece.
constexpr std::size_t kind_at = 16;
constexpr std::size_t size_at = 16 + 8;
constexpr std::size_t unpacked_size_at = 16 + 56;

template <class Field>
std::string with(std::string fatbin, std::size_t offset, Field value) {
  std::memcpy(&fatbin.at(offset), &value, sizeof value);
  return fatbin;
}

/// Checks that the kernels of a sound fatbin are judged behind this one, which is reported.
void check_contained(const std::string& fatbin, const std::string& cause) {
  const temporary_file file(fatbin + contents_of(built("sample.fatbin")));
  const outcome result = audit("a100", {file.path(), "--block", "32", "--json"});
  CHECK(result.code == 2);
  CHECK_THAT(result.json()["not_judged"].dump(), contains(cause));
  CHECK(named(result.json()["devices"][0]["kernels"], "mixer<90>")["result"] == "fits");
}

}  // namespace

TEST_CASE("a piece that is damaged or unknown is reported, and matters only to its own kernels") {
  const std::string sound = contents_of(built("compressed.fatbin"));
  check_contained(with(sound, kind_at, std::uint16_t{0x4000}), "does not know");
  check_contained(with(sound, size_at, std::uint64_t{1} << 40U), "damaged");
  check_contained(with(sound, unpacked_size_at, std::uint64_t{100}), "damaged");
  check_contained(with(sound, unpacked_size_at, std::uint64_t{1} << 50U), "limit");
}

TEST_CASE("a piece has its real and its virtual architecture") {
  const nlohmann::json kernel = findings("a100", {built("sample.fatbin")})[0];
  CHECK(kernel["architecture"] == "sm_80");
  CHECK(kernel["virtual_architecture"] == "compute_80");
}

TEST_CASE("a damaged fatbin is read or refused, and never crashes") {
  const std::string whole =
      contents_of(built(GENERATE("compressed.fatbin", "compressed.o", "flags.a")));
  const std::size_t first = cli::find_fatbin(whole);
  std::mt19937 random(1);
  cli::unpacker unpacker;
  int read = 0;
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = whole;
    for (auto edits = 1 + random() % 4; edits > 0; --edits) {
      const std::size_t at = random() % 2 == 0 ? first + random() % 96 : random() % whole.size();
      damaged[at] = static_cast<char>(random());
    }
    try {
      for (const cli::code_module& module : cli::modules_in(damaged)) {
        for (const cli::code_piece& piece : module.pieces) {
          if (piece.kind == cli::piece_kind::lto) continue;
          unpacker.names_in(piece);
          unpacker.code_of(piece);
        }
      }
      ++read;
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK((read > 0 && refused > 0));
}
