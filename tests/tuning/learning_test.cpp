// Launches under LAUNCHFIT_LEARN. It is read once, so each tag has a process of its own.
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "tests/runtime/timed_kernels.hpp"
#include "tests/support/standard_error.hpp"

namespace {

using lf::detail::text;

const lf::work items = lf::cover(1 << 20);

/// The blocks that were launched.
std::set<unsigned> launch_times(int times, const void* kernel, const lf::work& work = items) {
  std::set<unsigned> blocks;
  for (int i = 0; i < times; ++i) {
    lf::launch(kernel, work, nullptr);
    blocks.insert(fake::self().last.block.x);
  }
  return blocks;
}

const void* new_timed_kernel(unsigned best_block = 128) {
  fake::start_on(fake::h100);
  return fake::new_kernel(fastest_at({best_block}));
}

const std::string& tuning_path() { return lf::detail::environment().tuning_file; }

template <class Body>
pid_t start_process(Body body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? 0 : 1);
  return child;
}

bool succeeded(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

void nameless_kernel() {}

}  // namespace

TEST_CASE("without LAUNCHFIT_LEARN every launch has the policy's shape, and no event") {
  CHECK(launch_times(100, new_timed_kernel()) == std::set<unsigned>{512});
  CHECK(fake::self().events_created == 0);
}

TEST_CASE("each launch runs once, none waits, and the fastest shape stays", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  CHECK(stderr_of([&] { CHECK(launch_times(100, kernel).size() >= 4); }).empty());
  CHECK(fake::self().attempts == 100);
  CHECK(fake::self().launches == 100);
  CHECK(fake::self().waits == 0);
  CHECK(fake::self().events_destroyed == fake::self().events_created);

  const int calls = fake::self().calls;
  CHECK(launch_times(1, kernel, lf::cover(1000000)) == std::set<unsigned>{128});
  CHECK(fake::self().calls - calls == 2);  // cudaGetDevice and the launch, as without learning.
  CHECK(lf::plan(kernel, items).block.x == 128);
  CHECK(lf::plan(kernel, lf::cover(1 << 22)).block.x == 512);
  fake::start_on(fake::h100 + 1);
  CHECK(lf::plan(kernel, items).block.x == 512);
}

TEST_CASE("the stream is held for each trial of a short kernel, and only to probe a long one",
          "[.learning]") {
  for (const double seconds : {20e-6, 500e-6}) {
    fake::start_on(fake::h100);
    fake::kernel_info info = fastest_at({});
    info.run = [seconds](void**) { fake::self().clock_seconds += seconds; };
    launch_times(100, fake::new_kernel(info));
    const int trials = fake::self().events_created / 2;
    CHECK(trials > 3);
    CHECK(fake::self().host_functions == (seconds < 100e-6 ? trials : 3));
  }
}

TEST_CASE("a plan, and work that leaves no choice, launch as they are", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  const lf::launch_plan plan = lf::plan(kernel, items);
  for (int i = 0; i < 50; ++i) lf::launch(kernel, plan, nullptr);
  CHECK(launch_times(50, kernel, items.block(256)) == std::set<unsigned>{256});
  check_refused(lf::try_launch(kernel, items.shared(1 << 20), nullptr), lf::reason::shared_memory);
  CHECK(fake::self().events_created == 0);
}

TEST_CASE("sizes that change within a class are compared by their time per item", "[.learning]") {
  fake::start_on(fake::h100);
  fake::kernel_info info = fastest_at({});
  info.run = [](void**) {
    const fake::launch_record& launch = fake::self().last;
    const double each = launch.block.x == 256 ? 0.97e-9 : 1e-9;
    fake::self().clock_seconds += each * launch.grid.x * launch.block.x;
  };
  const void* const kernel = fake::new_kernel(info);
  for (int i = 0; i < 100; ++i)
    lf::launch(kernel, lf::cover(1048577 + i * 77777 % 500000), nullptr);
  CHECK(lf::plan(kernel, lf::cover(1500000)).block.x == 256);
}

TEST_CASE("launches go on in the policy's shape while the GPU is behind", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  fake::self().gpu_is_behind = true;
  CHECK(launch_times(500, kernel) == std::set<unsigned>{512});
  CHECK(fake::self().events_created == 6);
  CHECK(fake::self().waits == 0);
  CHECK(cudaPeekAtLastError() == cudaSuccess);

  fake::self().gpu_is_behind = false;
  launch_times(100, kernel);
  CHECK(lf::plan(kernel, items).block.x == 128);
}

TEST_CASE("learning pauses during a capture, and while an error is pending", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  launch_times(5, kernel);
  const int events = fake::self().events_created;
  fake::self().capturing = true;
  CHECK(launch_times(50, kernel) == std::set<unsigned>{512});
  fake::self().capturing = false;
  fake::self().pending = cudaErrorMemoryAllocation;
  CHECK(launch_times(50, kernel) == std::set<unsigned>{512});
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  CHECK(fake::self().events_created == events);

  launch_times(95, kernel);
  CHECK(lf::plan(kernel, items).block.x == 128);
}

TEST_CASE("a reset at any point of a search leaves no dead event in use", "[.learning]") {
  for (int before = 0; before < 50; ++before) {
    const void* const kernel = new_timed_kernel();
    launch_times(before, kernel);
    cudaDeviceReset();  // The fake frees its events, so that AddressSanitizer sees any later use.
    launch_times(100, kernel);
    REQUIRE(lf::plan(kernel, items).block.x == 128);
    REQUIRE(cudaPeekAtLastError() == cudaSuccess);
  }
}

TEST_CASE("launches succeed where events or pinned memory cannot be had", "[.learning]") {
  for (bool fake::thread_state::* const lack :
       {&fake::thread_state::lacks_events, &fake::thread_state::lacks_pinned_memory}) {
    const void* const kernel = new_timed_kernel();
    cudaDeviceReset();
    fake::self().*lack = true;
    CHECK(launch_times(200, kernel) == std::set<unsigned>{512});
    CHECK(fake::self().launches == 200);
    CHECK(fake::self().events_created == 0);
    CHECK(cudaPeekAtLastError() == cudaSuccess);
  }
}

TEST_CASE("a launch that fails during a search is reported as any other is", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  launch_times(5, kernel);
  fake::self().fail_launches = cudaErrorInvalidResourceHandle;
  CHECK(lf::try_launch(kernel, items, nullptr).cuda_error() == cudaErrorInvalidResourceHandle);
  CHECK(fake::self().launches == 5);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("threads share a search, and each of their launches runs once", "[.learning]") {
  const void* const kernel = new_timed_kernel();
  const int launches = in_threads(4, [&](int) {
    fake::start_on(fake::h100);
    launch_times(300, kernel);
    return fake::self().launches;
  });
  CHECK(launches == 1200);
  launch_times(100, kernel);  // In case the threads mostly met each other there.
  CHECK(lf::plan(kernel, items).block.x == 128);
}

TEST_CASE("the number of searches is bounded", "[.many-searches]") {
  const void* const kernel = new_timed_kernel();
  for (int i = 0; i < 5000; ++i) launch_times(2, kernel, items.named(text({"site ", i}).c_str()));
  CHECK(fake::self().events_created == 2 * 4096);
  CHECK(fake::self().launches == 10000);
}

TEST_CASE("winners are logged and stored, and the next run starts from them",
          "[.stored-searches]") {
  (void)std::remove(tuning_path().c_str());
  const void* const kernel = new_timed_kernel();
  fake::kernel_info nameless = fastest_at({64});
  nameless.symbol = nullptr;
  const void* const in_a_file = lf::kernel_handle(nameless_kernel).address();
  fake::add_kernel(in_a_file, nameless);
  const void* const on_the_heap = fake::new_kernel(nameless);

  CHECK(succeeded(start_process([&] {
    const std::string log = stderr_of([&] {
      for (const void* each : {kernel, in_a_file, on_the_heap}) launch_times(100, each);
    });
    return log.find("cannot") == std::string::npos &&
           log.find(
               "sample on Fake H100 SXM (sm_90), cover 1-D up to 1048576: block 128 (learnt: ") !=
               std::string::npos;
  })));
  const tuning_contents stored = read_tuning(tuning_path());
  REQUIRE(stored.entries.size() == 2);
  CHECK_THAT(stored.entries.back().key.kernel, contains("_tests+0x"));

  stderr_of([&] {
    CHECK(launch_times(20, kernel) == std::set<unsigned>{128});
    CHECK(launch_times(20, in_a_file) == std::set<unsigned>{64});
  });
  CHECK(fake::self().events_created == 0);
}

TEST_CASE("ranks lose none of each other's winners, even if some are killed", "[.ranks]") {
  (void)std::remove(tuning_path().c_str());
  const void* const kernel = new_timed_kernel();
  const auto rank = [&](const char* name, int sites) {
    return start_process([&] {
      for (int i = 0; i < sites; ++i)
        launch_times(60, kernel, items.named(text({name, i}).c_str()));
      return true;
    });
  };
  const pid_t lasting[] = {rank("first ", 12), rank("second ", 12), rank("third ", 12)};
  for (useconds_t after = 500; after < 20000; after += 1500) {
    const pid_t doomed = rank("killed ", 4000);
    usleep(after);
    kill(doomed, SIGKILL);
    CHECK(!succeeded(doomed));
  }
  for (const pid_t each : lasting) CHECK(succeeded(each));

  const std::string draft = tuning_path() + ".launchfit-draft";
  std::ofstream(draft) << "what a killed writer left";
  CHECK(succeeded(rank("last ", 1)));
  CHECK(!std::ifstream(draft));
  const tuning_contents stored = read_tuning(tuning_path());
  CHECK(stored.damaged_lines.empty());
  CHECK(std::count_if(stored.entries.begin(), stored.entries.end(), [](const auto& entry) {
          return entry.key.kernel.find("killed") != 0;
        }) == 37);
}

TEST_CASE("a file that is not a tuning file is left alone, and learning goes on",
          "[.foreign-file]") {
  std::ofstream(tuning_path()) << "my notes\n";
  const void* const kernel = new_timed_kernel();
  const std::string warnings = stderr_of([&] {
    launch_times(100, kernel);
    launch_times(100, kernel, lf::cover(1 << 22));
  });
  CHECK(lines_in(warnings) == 2);  // On reading it, and on the first winner.
  CHECK_THAT(warnings, contains("What is learnt is not stored"));
  CHECK(contents_of(tuning_path()) == "my notes\n");
  CHECK(lf::plan(kernel, items).block.x == 128);
}
