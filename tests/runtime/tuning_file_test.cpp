// Launches under LAUNCHFIT_TUNING_FILE. It is read once, so each of these has a process of its own.
#include <random>

#include "tests/runtime/timed_kernels.hpp"
#include "tests/support/standard_error.hpp"

namespace {

using lf::detail::text;

const char* const h100 = "Fake H100 SXM (sm_90), 132 SMs";

void write_tuning_file(const std::string& content) {
  std::ofstream(lf::detail::environment().tuning_file, std::ios::binary) << content;
}

std::string entry_for(const void* kernel, const lf::work& work, const std::string& choice) {
  lf::status ignored;
  const lf::detail::tuning_key key = lf::detail::key_of(
      lf::detail::find_kernel(kernel, nullptr, ignored)->fit, lf::detail::request_of(work));
  return text({key.gpu, "|", key.kernel, "|", key.resources, "|", key.work, "|", key.size, "|",
               choice, "|remark\n"});
}

lf::dims launched_block(const void* kernel, const lf::work& work) {
  lf::launch(kernel, work, nullptr);
  return fake::self().last.block;
}

}  // namespace

TEST_CASE("launches take the shapes of a version 1 file, and then of tune", "[.tuned-launches]") {
  const std::string flat = text({h100, " | sample | r24 s0 t1024 | cover 1-D | 1048576 | "});
  const std::string tiled = text({h100, " | a%7Cb | r24 s0 t1024 | strided 2-D max_block=512 | "});
  write_tuning_file("\xEF\xBB\xBFlaunchfit tuning 1\r\n\r\n# As a Windows editor saves it.\r\n" +
                    flat + "block 32 | replaced below\r\n" + flat + "block 64 | 2 ns\r\n" + tiled +
                    "2048 x 1536 | block 8 x 4, grid 480 | 2 ns, untuned 3 ns");
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(fastest_at({128}));
  const std::string warnings = stderr_of([&] {
    CHECK(launched_block(kernel, lf::cover(800000)) == lf::dims{64});
    CHECK(fake::self().last.grid == lf::dims{12500});
    CHECK(lf::plan(kernel, lf::cover(1048576)).block == lf::dims{64});
    CHECK(launched_block(kernel, lf::strided(1920, 1080).max_block(512).named("a|b")) ==
          lf::dims{8, 4});
    CHECK(fake::self().last.grid == lf::dims{60, 8});

    for (const lf::work& other :
         {lf::cover(1048577), lf::strided(800000), lf::cover(800000).named("other"),
          lf::cover(800000).wide_index(), lf::cover(800000).block(512)}) {
      CHECK(launched_block(kernel, other) == lf::dims{512});
    }

    const int calls = fake::self().calls;
    lf::launch(kernel, lf::cover(900000), nullptr);
    CHECK(fake::self().calls - calls == 2);  // cudaGetDevice and the launch, as without a file.

    const temporary_file elsewhere;
    lf::tune(kernel, lf::cover(800000), into(elsewhere), nullptr);
    CHECK(launched_block(kernel, lf::cover(800000)) == lf::dims{64});
    lf::tune(kernel, lf::cover(800000), {}, nullptr);
    CHECK(launched_block(kernel, lf::cover(800000)) == lf::dims{128});
  });
  CHECK(warnings.empty());
}

TEST_CASE("first_fit returns a list's winner, in its tuned shape", "[.tuned-lists]") {
  fake::start_on(fake::px2_integrated);
  fake::kernel_info absent = fastest_at({64}, 0, 1e-6);
  absent.gpu_without_code = fake::px2_integrated;
  const void* const slow = fake::new_kernel(fastest_at({64}, 0, 900e-6));
  const void* const fast = fake::new_kernel(fastest_at({512}));
  const void* const without_code = fake::new_kernel(absent);
  const auto list_for = [&](int items) {
    return std::vector<lf::kernel_variant<const void*>>{
        {without_code, lf::cover(items)},
        {slow, lf::cover(items).named("slow")},
        {fast, lf::cover(items).named("large").shared(65536)},
        {fast, lf::cover(items).named("fast")}};
  };
  // The entries are written elsewhere and then copied, so that they reach first_fit through text.
  const temporary_file elsewhere;
  CHECK(lf::tune(list_for(5000), into(elsewhere), nullptr, launch_choice).index == 3);
  lf::detail::tuning_entry unfit{
      lf::detail::key_of_list(lf::detail::variant_list(list_for(70000))), {}, "edited"};
  unfit.choice.variant = 2;
  write_tuning_file(contents_of(elsewhere.path()) + lf::detail::line_of(unfit));

  CHECK(lf::first_fit(list_for(5000)).index == 3);
  CHECK(lf::first_fit(list_for(5000)).plan.block == lf::dims{512});
  CHECK(lf::first_fit(list_for(9000)).index == 1);
  CHECK_THAT(stderr_of([&] { CHECK(lf::first_fit(list_for(70000)).index == 1); }),
             contains("asks for variant 2"));
  lf::tune(list_for(9000), {}, nullptr, launch_choice);
  CHECK(lf::first_fit(list_for(9000)).index == 3);
}

TEST_CASE("damaged, stale, foreign and illegal entries are skipped, with one warning each",
          "[.bad-entries]") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(72);
  write_tuning_file(text(
      {"launchfit tuning 1\n", h100, " | cut | r72 s0 t1024 | cover 1-D | 1048576 | block 32\n",
       h100, " | stale | r40 s0 t1024 | cover 1-D | 1048576 | block 32 | -\n",
       "T4 (sm_75), 40 SMs | foreign | r72 s0 t1024 | cover 1-D | 1048576 | block 32 | -\n", h100,
       " | odd | r72 s0 t1024 | cover 1-D | 1048576 | block 96 | -\n", h100,
       " | large | r72 s0 t1024 | cover 1-D | 1048576 | block 1024 | -\n", h100,
       " | good | r72 s0 t1024 | cover 1-D | 1048576 | block 32, grid 1 | -\n"}));
  const std::string warnings = stderr_of([&] {
    for (const char* name : {"cut", "stale", "foreign", "odd", "large", "stale", "odd"}) {
      CHECK(launched_block(kernel, lf::cover(1000000).named(name)) == lf::dims{64});
    }
    CHECK(launched_block(kernel, lf::cover(1000000).named("good")) == lf::dims{32});
    CHECK(fake::self().last.grid == lf::dims{31250});  // cover() leaves no say in the grid.
  });
  CHECK(lines_in(warnings) == 4);
  for (const char* part : {"1 damaged line, from line 2", "line 3 that is stale", "r40", "r72",
                           "line 4 that is for T4", "line 5 that asks for block 96"}) {
    CHECK_THAT(warnings, contains(part));
  }
}

TEST_CASE("a missing file is named once, and launches go on", "[.missing-file]") {
  (void)std::remove(lf::detail::environment().tuning_file.c_str());
  fake::start_on(fake::h100);
  const std::string warnings = stderr_of([] {
    for (const int items : {10, 100000})
      lf::launch(fake::new_kernel(16), lf::cover(items), nullptr);
  });
  CHECK(lines_in(warnings) == 1);
  CHECK_THAT(warnings, contains("missing-file.tuning cannot be read: No such file"));
  CHECK(fake::self().launches == 2);
}

TEST_CASE("no entry gives a launch that is illegal or not permitted", "[.random-entries]") {
  fake::start_on(fake::px2_integrated);
  const void* const kernel = fake::new_kernel(40);
  std::mt19937 random(1);
  const auto side = [&] {
    const char* const odd[] = {"0", "3", "96", "1025", "65536", "2147483647", "4294967328", "-32"};
    return random() % 4 == 0 ? odd[random() % 8] : std::to_string(1 << (random() % 9));
  };
  std::vector<std::string> names(2000);
  const auto work_for = [&](std::size_t i) {
    return lf::cover(3000, 200000).min_block(64).shared_per_thread(100).named(names[i].c_str());
  };
  std::string file = "launchfit tuning 1\n";
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = std::to_string(i);
    file += entry_for(kernel, work_for(i),
                      text({"block ", side(), " x ", side(), i % 4 == 0 ? " x " + side() : "",
                            i % 3 == 0 ? ", grid " + side() : ""}));
  }
  write_tuning_file(file);

  int tuned = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const lf::dims block = launched_block(kernel, work_for(i));
    const lf::dims grid = fake::self().last.grid;
    REQUIRE((block.count() == 64 || block.count() == 128 || block.count() == 256));
    REQUIRE((block.z == 1 && grid.x * block.x >= 3000 && grid.y * block.y >= 200000));
    if (block.x != 32) ++tuned;
  }
  CHECK(tuned > 50);
}

TEST_CASE("threads launch while another tunes", "[.tuning-while-launching]") {
  write_tuning_file("");
  const void* const kernel = fake::new_kernel(fastest_at({64}));
  std::atomic<bool> done{false};
  const int failures = in_threads(4, [&](int thread) {
    fake::start_on(fake::h100);
    int failed = 0;
    for (int i = 0; thread == 0 && i < 3; ++i) lf::tune(kernel, lf::cover(1000000), {}, nullptr);
    if (thread == 0) done = true;
    while (!done) {
      const unsigned threads = launched_block(kernel, lf::cover(1000000)).x;
      if (threads != 64 && threads != 512) ++failed;
      std::this_thread::yield();
    }
    return failed + (launched_block(kernel, lf::cover(1000000)).x == 64 ? 0 : 1);
  });
  CHECK(failures == 0);
}
