// What becomes of the files.
#include <sys/stat.h>
#include <unistd.h>

#include "tests/sites/harness.hpp"

namespace {

constexpr const char* function = "void f(int* p) { fill<<<1, 64>>>(p, 1); }";
constexpr const char* include = "#include <launchfit/launchfit.hpp>\n";
constexpr const char* alias = "\nnamespace lf = launchfit;\n";

/// All that comes before the function, once it is migrated.
std::string start_of(const std::string& name, const std::string& start,
                     const std::string& end = "") {
  const project sources;
  sources.write(name, start + function + end);
  REQUIRE(sources.migrate({"--write"}).code == 0);
  const std::string text = contents_of(name);
  return text.substr(0, text.find("void f("));
}

}  // namespace

TEST_CASE("the include goes where every launch sees it") {
  const std::string both = std::string(include) + alias;
  CHECK(start_of("a.cu", "#include <a>  // One.\n\n") == "#include <a>  // One.\n" + both + "\n");
  CHECK(start_of("a.cu", "#include <a>\n#ifdef X\n#include <b>\n#endif\n") ==
        "#include <a>\n" + both + "\n#ifdef X\n#include <b>\n#endif\n");
  CHECK(start_of("a.cu", "// Licence.\n\n// About f.\n") ==
        "// Licence.\n\n" + both + "\n// About f.\n");
  CHECK(start_of("a.cu", "\xEF\xBB\xBF") == "\xEF\xBB\xBF" + both + "\n");
  CHECK(start_of("a.cu", both) == both);
  CHECK(start_of("a.cu", include) == both + "\n");
  CHECK(start_of("a.cuh", "#ifndef A\n#define A\n", "\n#endif\n") ==
        "#ifndef A\n#define A\n" + std::string(include) + "\n");
  CHECK(start_of("a.cu", "int lf;\n") == include + std::string("\nint lf;\n"));
}

TEST_CASE("the diff is what --write does, and a second run does nothing") {
  const std::string text = "// Caf\xE9\n#include <a>\n" + std::string(function) +
                           "\n\n\n\n\n\n\n\n\n" + function + "\n\n" + function;
  for (const std::string& saved :
       {text, replaced(text, "\n", "\r\n"), "\xEF\xBB\xBF" + text + "\n"}) {
    const project sources;
    sources.write("my ops/a.cu", saved);
    const outcome shown = sources.migrate();
    CHECK(shown.code == 0);
    CHECK(contents_of("my ops/a.cu") == saved);
    sources.write("change.diff", shown.out);
    // NOLINTNEXTLINE(bugprone-command-processor)
    REQUIRE(std::system("git apply --whitespace=nowarn change.diff") == 0);
    const std::string patched = contents_of("my ops/a.cu");

    sources.write("my ops/a.cu", saved);
    CHECK_THAT(sources.migrate({"--write"}).out,
               contains("3 split, 0 left alone. Changed 1 file."));
    CHECK(contents_of("my ops/a.cu") == patched);
    if (saved.find('\r') != std::string::npos)
      CHECK_THAT(replaced(patched, "\r\n", ""), !contains("\n"));

    const outcome again = sources.migrate({"--write"});
    CHECK(again.code == 0);
    CHECK_THAT(again.out, contains("Nothing changes."));
    CHECK(contents_of("my ops/a.cu") == patched);
  }
}

TEST_CASE("a file keeps its permissions and its links, and one that is read-only stops all") {
  namespace fs = cli::fs;
  const project sources;
  sources.write(".real/a.cu", function);
  sources.write("b.cu", function);
  fs::create_symlink(".real/a.cu", "a.cu");
  fs::permissions("a.cu", fs::perms::owner_all);
  fs::permissions("b.cu", fs::perms::owner_read);
  check_bad_usage(sources.migrate({"--write"}), "b.cu: it is read-only. No file was changed.");
  CHECK(contents_of("a.cu") == function);

  fs::permissions("b.cu", fs::perms::owner_all);
  CHECK(sources.migrate({"--write"}).code == 0);
  CHECK(fs::is_symlink("a.cu"));
  CHECK(fs::status("a.cu").permissions() == fs::perms::owner_all);
  CHECK_THAT(contents_of(".real/a.cu"), contains("lf::enqueue"));
}

TEST_CASE("a binary that is older than a source, or than its header, is not trusted") {
  const project sources;
  sources.write("a.cu", "#include \"a.cuh\"\n" + std::string(function));
  sources.write("a.cuh", "__global__ void fill(int*, int);");
  sources.write("b.cu", function);
  make_newer("a.cuh");
  const outcome result = sources.migrate({"--write"});
  CHECK(result.code == 1);
  CHECK_THAT(result.out,
             contains("a.cu:2:18: warning: fill is left alone. kernels.ptx is older than ./a.cuh"));
  CHECK_THAT(contents_of("a.cu"), contains("<<<"));
  CHECK_THAT(contents_of("b.cu"), !contains("<<<"));
}

TEST_CASE("a header that is included between braces is left alone") {
  const project sources;
  sources.write("a.cu", "namespace a {\n#include \"a.inl\"\n}\n");
  sources.write("a.inl", function);
  CHECK_THAT(sources.migrate().err, contains("included between braces"));
}

TEST_CASE("git takes the diff of a launch whose arguments run over many lines") {
  const project sources;
  sources.write("a.cu",
                "void f(int* p) {\nfill<<<1, 64>>>(p," + std::string(20, '\n') + "1);\n}\n");
  sources.write("fix.diff", sources.migrate().out);
  CHECK(std::system("git apply fix.diff") == 0);  // NOLINT(bugprone-command-processor)
  CHECK_THAT(contents_of("a.cu"), contains("lf::enqueue"));
}

TEST_CASE("git takes a diff that was made in the build folder") {
  const project sources;
  sources.write("src/a.cu", function);
  sources.write("build/empty", "");
  sources.build();
  const outcome shown = [] {
    cli::fs::current_path("build");
    return launchfit_command({"migrate", "../src", "--binary", "../kernels.ptx"});
  }();
  sources.write("change.diff", shown.out);
  CHECK_THAT(shown.err, contains("Apply the diff in"));
  // NOLINTNEXTLINE(bugprone-command-processor)
  REQUIRE(std::system("cd .. && git init -q && git apply change.diff") == 0);
  CHECK_THAT(contents_of("../src/a.cu"), contains("lf::enqueue"));
}

TEST_CASE("a file keeps its owner and its other names") {
  const project sources;
  sources.write("a.cu", function);
  cli::fs::create_hard_link("a.cu", "a.txt");
  sources.write("b.cu", function);
  const uid_t owner = geteuid() == 0 && chown("b.cu", 1234, 1234) == 0 ? 1234 : geteuid();
  CHECK(sources.migrate({"--write"}).code == 0);
  CHECK_THAT(contents_of("a.txt"), contains("lf::enqueue"));
  struct stat status{};
  REQUIRE(stat("b.cu", &status) == 0);
  CHECK(status.st_uid == owner);
}

TEST_CASE("a write that fails half way names the files that changed") {
  const project sources;
  const std::string large = function + std::string(1 << 20, '\n');
  sources.write("a.cu", function);
  sources.write("b.cu", large);
  sources.build();
  // NOLINTNEXTLINE(bugprone-command-processor)
  CHECK(std::system("trap '' XFSZ; ulimit -f 1000; '" PROGRAMS
                    "/launchfit' migrate . --binary kernels.ptx --write 2> errors") != 0);
  CHECK_THAT(contents_of("errors"),
             contains("b.cu") && contains("These were changed:\n  ./a.cu\n"));
  CHECK(contents_of("b.cu") == large);
}
