// Code as it is handed out: in wheels, folders and caches, and as PTX.
#include <zip.h>

#include "src/code/toolkit.hpp"
#include "src/io/scratch_folder.hpp"
#include "tests/code/samples.hpp"

namespace {

namespace fs = cli::fs;

std::string zipped(const std::map<std::string, std::string>& members) {
  const cli::scratch_folder folder;
  const std::string path = folder.path() / "archive";
  zip_t* const archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : members) {
    zip_source_t* const source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    REQUIRE(zip_file_add(archive, name.c_str(), source, 0) >= 0);
  }
  REQUIRE(zip_close(archive) == 0);
  return contents_of(path);
}

std::string library() { return contents_of(built("libsample.so")); }

/// With a block that every sample kernel fits, so that exit 0 is within reach.
outcome audit_content(const std::string& content) {
  return audit("a100", {"--block", "32", temporary_file(content).path()});
}

void check_not_judged(const outcome& result, const std::string& words) {
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains("Not judged: ") && contains(words) && contains("4 fitting"));
}

/// Overwrites a field of 4 bytes in the first member's two headers.
std::string with_declared_size(std::string archive, const std::string& little_endian) {
  archive.replace(22, 4, little_endian);
  return archive.replace(archive.find("PK\x01\x02") + 24, 4, little_endian);
}

}  // namespace

TEST_CASE("a wheel gives the findings of the libraries in it") {
  const temporary_file wheel(zipped({{"ops/__init__.py", "import torch\n"},
                                     {"ops/empty", ""},
                                     {"ops/host.so", contents_of("/bin/sh")},
                                     {"ops/_C.so", library()}}));
  const nlohmann::json loose = findings("a100", {built("libsample.so")});
  const nlohmann::json packed =
      audit("a100", {wheel.path(), "--json"}).json()["devices"][0]["kernels"];
  REQUIRE(packed.size() == loose.size());
  for (std::size_t i = 0; i < packed.size(); ++i) {
    CHECK(packed[i]["file"] == wheel.path() + "(ops/_C.so)");
    CHECK(packed[i]["symbol"] == loose[i]["symbol"]);
    CHECK(packed[i]["max_block"] == loose[i]["max_block"]);
  }
  CHECK_THAT(loose[0]["fix"].get<std::string>(), !contains("its authors"));
  CHECK_THAT(packed[0]["fix"].get<std::string>(), contains("its authors"));
}

TEST_CASE("a member's name decides nothing about where it is written") {
  const cli::scratch_folder outside;
  const std::string absolute = outside.path() / "absolute.so";
  const std::string climbing = "../" + (outside.path().filename() / "climbing.so").string();
  CHECK(audit_content(zipped({{absolute, library()}, {climbing, library()}})).code == 0);
  CHECK(fs::is_empty(outside.path()));
}

TEST_CASE("archives nest three deep") {
  std::string inner = library();
  for (int depth = 0; depth < 3; ++depth) inner = zipped({{"inner", inner}});
  CHECK(audit_content(inner).code == 0);
  check_not_judged(audit_content(zipped({{"deep", inner}, {"ops.so", library()}})), "nest 3 deep");
}

TEST_CASE("a member that cannot be read is listed, and the rest are judged") {
  const auto beside_a_library = [](const char* name, const std::string& bytes) {
    return zipped({{name, bytes}, {"z.so", library()}});
  };
  check_not_judged(audit_content(beside_a_library("cut.so", library().substr(0, 5000))),
                   "(cut.so): it is truncated");
  check_not_judged(audit_content(beside_a_library("more.tar.gz", gzipped("x"))), "unpack it first");
  check_not_judged(audit_content(beside_a_library("lto.o", contents_of(built("lto.o")))),
                   "LTO code");

  std::string whole = beside_a_library("a.so", library());
  check_not_judged(audit_content(with_declared_size(whole, {0, 8, 0, 0})),
                   "(a.so): it cannot be unpacked");
  whole[2000] = static_cast<char>(~whole[2000]);
  check_not_judged(audit_content(whole), "(a.so): it cannot be unpacked");
}

TEST_CASE("an archive that is cut short, or holds no kernel, is named as such") {
  check_unreadable(zipped({{"a.so", library()}}).substr(0, 3000), "truncated or damaged");
  check_unreadable(zipped({{"README", "Nothing here."}}), "holds no CUDA kernel");
  check_unreadable("\xFD\x37zXZ", "only zip archives are opened");
}

TEST_CASE("a folder is searched to its depth, and each file counts once") {
  const cli::scratch_folder folder;
  fs::create_directories(folder.path() / "lib/cuda");
  folder.write("notes.txt", "caf\xE9");
  folder.write("lib/cuda/libops.so", library());
  fs::create_symlink("libops.so", folder.path() / "lib/cuda/libops.so.1");
  fs::create_symlink("absent", folder.path() / "dangling");
  fs::create_directory_symlink("..", folder.path() / "lib/up");
  CHECK(findings("a100", {folder.path()}) == findings("a100", {built("libsample.so")}));
  CHECK(audit("a100", {folder.path(), "--block", "32"}).code == 0);

  const cli::scratch_folder elsewhere;
  fs::create_directory_symlink(elsewhere.path(), folder.path() / "plugins");
  check_not_judged(audit("a100", {folder.path(), "--block", "32"}),
                   "plugins: it links to a folder");
  check_bad_usage(audit("a100", {elsewhere.path()}), "holds no CUDA kernel");
}

TEST_CASE("NVIDIA's libraries beside a user's are counted apart") {
  const cli::scratch_folder folder;
  const std::string theirs = folder.write("libcublas-0a1b2c3d.so.12", library());
  folder.write("libcublas_helpers.so", contents_of(built("compressed.o")));
  const outcome both = audit("a100", {folder.path()});
  CHECK(both.code == 0);
  CHECK_THAT(both.out, contains("1 kernel, 1 fitting; 4 more of NVIDIA's libraries"));

  const outcome alone = audit("a100", {theirs});
  CHECK(alone.code == 1);
  CHECK_THAT(alone.out, contains("chooses its launches") && !contains("__launch_bounds__"));
}

TEST_CASE("CuPy's cached cubins are read past their checksum") {
  std::string cubin = contents_of(built("sample.cubin"));
  cubin.pop_back();  // As CuPy does.
  const temporary_file cached(std::string(20, 'c') + std::string(20, '7') + cubin);
  CHECK(findings("h100", {cached.path()}) == findings("h100", {built("sample.cubin")}));
}

TEST_CASE("PTX is compiled for the device, and gives an estimate") {
  if (cli::toolkit().copies_of("ptxas").empty() && skipped("no ptxas")) return;
  const nlohmann::json kernels = findings("jetson-agx-orin", {built("sample.ptx")});
  REQUIRE(kernels.size() == 4);
  CHECK(named(kernels, "mixer<90>")["result"] == "likely_fails");
  CHECK(named(kernels, "mixer<90>")["architecture"] == "sm_87");
  CHECK(named(kernels, "bounded")["launch_bounds"] == 256);
  CHECK(audit("a100", {built("sample.ptx"), "--block", "32"}).code == 2);
  CHECK(findings("t4", {built("sample.ptx")})[0]["has_code"] == false);

  const cli::scratch_folder folder;
  const std::string whole = contents_of(built("sample.ptx"));
  const outcome cut = audit("a100", {folder.write("cut.ptx", whole.substr(0, whole.size() / 2))});
  CHECK(cut.code == 2);
  CHECK_THAT(cut.out, contains("ptxas could not compile it"));
  check_bad_usage(audit("a100", {folder.write("other.ptx", "Hello")}), "it is not PTX");
}
