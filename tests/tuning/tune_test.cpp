// Finding the winner, and writing it down.
#include <glob.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/runtime/timed_kernels.hpp"

namespace {

std::vector<lf::detail::tuning_entry> entries_in(const temporary_file& file) {
  const tuning_contents text = read_tuning(file.path());
  REQUIRE(text.problem.empty());
  return text.entries;
}

void takes_int(int /*count*/) {}

}  // namespace

TEST_CASE("tune finds the fastest block and grid, and stores them as text") {
  fake::start_on(fake::px2_discrete);
  const temporary_file file;
  const void* const kernel = fake::new_kernel(fastest_at({64}, 216));
  const lf::tuning_result best = lf::tune(kernel, lf::strided(1000000), into(file), nullptr);
  CHECK(best.plan.block == lf::dims{64});
  CHECK(best.plan.grid == lf::dims{216});
  CHECK(best.untuned_seconds > 1.2 * best.seconds);
  CHECK_THAT(contents_of(file.path()), contains("launchfit tuning 1\n# GPU | kernel"));
  CHECK_THAT(contents_of(file.path()),
             contains("\nFake DRIVE PX2 dGPU (sm_61), 9 SMs | sample | r24 s0 t1024 | "
                      "strided 1-D | 1048576 | block 64, grid 216 | 200000 ns, untuned "));
}

TEST_CASE("tune runs only what the work permits, and resets before every run and after the last") {
  fake::start_on(fake::h100);
  const temporary_file file;
  bool fresh = false;
  int faults = 0;
  fake::kernel_info info = fastest_at({512});
  info.run = [&, timed = info.run](void** arguments) {
    const fake::launch_record& launch = fake::self().last;
    const auto threads = static_cast<int>(launch.block.count());
    const bool covers =
        launch.grid.x * launch.block.x >= 1000 && launch.grid.y * launch.block.y >= 700;
    if (!fresh || !covers || threads > 256 || !lf::detail::is_power_of_two(threads)) ++faults;
    fresh = false;
    timed(arguments);
  };
  const lf::tuning_result best =
      lf::tune(fake::new_kernel(info), lf::cover(1000, 700).max_block(256),
               {file.path(), [&] { fresh = true; }}, nullptr);
  CHECK(faults == 0);
  CHECK(fresh);
  CHECK(best.candidates == 6 + 7 + 8 + 9);
  CHECK(best.plan.block == lf::dims{256});
}

TEST_CASE("a tie goes to the untuned shape") {
  fake::start_on(fake::h100);
  const temporary_file file;
  fake::kernel_info info;
  info.run = [](void**) { fake::self().clock_seconds += 1e-3; };
  const void* const kernel = fake::new_kernel(info);
  const lf::work work = lf::cover(1000000);
  CHECK(lf::tune(kernel, work, into(file), nullptr).plan.block == lf::plan(kernel, work).block);
}

TEST_CASE("tuning again replaces that entry, and keeps every other line") {
  fake::start_on(fake::h100);
  const std::string others = "launchfit tuning 1\r\n# ours\r\nnot an entry\r\n";
  const temporary_file file(others);
  for (const unsigned threads : {64U, 128U}) {
    lf::tune(fake::new_kernel(fastest_at({threads})), lf::cover(5000), into(file), nullptr);
  }
  CHECK(contents_of(file.path()).substr(0, others.size()) == others);
  REQUIRE(entries_in(file).size() == 1);
  CHECK(entries_in(file).front().choice.block == lf::dims{128});
}

TEST_CASE("writers at the same time lose nothing") {
  const temporary_file file;
  const void* const kernel = fake::new_kernel(fastest_at({64}));
  const int failures = in_threads(8, [&](int thread) {
    fake::start_on(fake::h100);
    int failed = 0;
    for (int i = 0; i < 4; ++i) {
      const std::string name = lf::detail::text({"kernel ", thread, "|", i, "\n"});
      const lf::work work = lf::cover(5000).max_block(64).named(name.c_str());
      if (!lf::try_tune(kernel, work, into(file), nullptr).ok()) ++failed;
      if (!read_tuning(file.path()).damaged_lines.empty()) ++failed;
    }
    return failed;
  });
  CHECK(failures == 0);
  CHECK(entries_in(file).size() == 32);
}

TEST_CASE("a tuning file keeps its permissions, and a link to it stays a link") {
  fake::start_on(fake::h100);
  const temporary_file file;
  const temporary_file link;
  REQUIRE(chmod(file.path().c_str(), 0640) == 0);
  REQUIRE(unlink(link.path().c_str()) == 0);
  REQUIRE(symlink(file.path().c_str(), link.path().c_str()) == 0);
  lf::tune(fake::new_kernel(fastest_at({64})), lf::cover(5000), into(link), nullptr);
  struct stat facts{};
  REQUIRE(stat(file.path().c_str(), &facts) == 0);
  CHECK((facts.st_mode & 0777U) == 0640);
  CHECK(entries_in(file).size() == 1);
}

TEST_CASE("a file that cannot take the result is refused before anything runs") {
  fake::start_on(fake::h100);
  const auto tune_into = [](const std::string& path) {
    return lf::try_tune(fake::new_kernel(16), lf::cover(5000), {path, {}}, nullptr);
  };
  const temporary_file notes("my notes\n");
  const temporary_file newer("launchfit tuning 2\n");
  check_refused(tune_into(notes.path()), lf::reason::tuning_file, {"is not a tuning file"});
  check_refused(tune_into(newer.path()), lf::reason::tuning_file, {"format version 2"});
  check_refused(tune_into("no folder/x"), lf::reason::tuning_file, {"no folder/x", "No such file"});
  check_refused(tune_into("."), lf::reason::tuning_file, {"directory"});
  check_refused(tune_into(""), lf::reason::tuning_file, {"LAUNCHFIT_TUNING_FILE"});
  CHECK(contents_of(notes.path()) == "my notes\n");
  CHECK(contents_of(newer.path()) == "launchfit tuning 2\n");
  CHECK(fake::self().launches == 0);
}

TEST_CASE("a write that runs out of room leaves the file whole, and nothing beside it") {
  fake::start_on(fake::h100);
  const std::string before = "launchfit tuning 1\n";
  const temporary_file file(before);
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit tight{40, usual.rlim_max};
  (void)std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto tuned = lf::try_tune(fake::new_kernel(16), lf::cover(5000), into(file), nullptr);
  setrlimit(RLIMIT_FSIZE, &usual);

  check_refused(tuned, lf::reason::tuning_file, {"too large"});
  CHECK(contents_of(file.path()) == before);
  glob_t found{};
  CHECK(glob((file.path() + ".*").c_str(), 0, nullptr, &found) == GLOB_NOMATCH);
  globfree(&found);
}

TEST_CASE("what cannot be tuned says why, and stores nothing") {
  fake::start_on(fake::px2_integrated);
  const temporary_file file;
  const auto tune = [&](const lf::work& work) {
    return lf::try_tune(fake::new_kernel(40), work, into(file), nullptr);
  };
  check_refused(tune(lf::cover(0)), lf::reason::invalid_argument, {"no items"});
  check_refused(tune(lf::cover(-1)), lf::reason::invalid_work);
  check_refused(tune(lf::cover(1).block(1024)), lf::reason::registers, {"768"});

  fake::add_function(takes_int);
  check_refused(lf::try_tune(takes_int, lf::cover(1), into(file), nullptr, std::int64_t{1} << 33),
                lf::reason::invalid_argument, {"argument 1"});
  fake::kernel_info nameless;
  nameless.symbol = nullptr;
  check_refused(lf::try_tune(fake::new_kernel(nameless), lf::cover(1), into(file), nullptr),
                lf::reason::invalid_argument, {".named()"});

  fake::self().capturing = true;
  check_refused(tune(lf::cover(1)), lf::reason::invalid_argument, {"captured"});
  fake::self().capturing = false;
  fake::self().fault = cudaErrorIllegalAddress;
  check_refused(tune(lf::cover(1)), lf::reason::earlier_fault, {"tune cannot time"});
  CHECK(entries_in(file).empty());
}
