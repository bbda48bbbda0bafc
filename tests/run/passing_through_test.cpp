// The program must not notice that it is run by launchfit.
#include "tests/run/harness.hpp"

TEST_CASE("arguments, streams and the exit status pass through") {
  const outcome result = shell()(
      R"(echo typed | launchfit run -- sh -c 'cat; printf "<%s>" "$@"; echo own >&2; exit 7' \
      name '' '$(touch x) *' -- --help '[a,b]' ++)");
  CHECK(result.code == 7);
  CHECK(result.out == "typed\n<><$(touch x) *><--><--help><[a,b]><++>");
  CHECK(result.err == "own\nlaunchfit: No kernel launch was seen.\n");
}

TEST_CASE("a program that cannot start gives a shell's status") {
  const shell run;
  CHECK(run("launchfit run -- ./absent").code == 127);
  CHECK_THAT(run.contents("err"), contains("Cannot run ./absent: No such file"));
  CHECK(run("launchfit run -- ./script").code == 126);
}

TEST_CASE("a signal reaches the program, and one that ends it ends the command") {
  const shell run;
  const std::string once_started = "until [ -e started ]; do sleep 0.01; done; rm started; ";
  CHECK(run("launchfit run -- sh -c 'trap \"exit 9\" TERM; touch started; while :; do sleep 0.01; "
            "done' &\n" +
            once_started + "kill $!; wait $!")
            .code == 9);
  CHECK_THAT(run("launchfit run -- sh -c 'kill -USR1 $$'; echo $?").err,
             contains("User defined signal 1"));
  CHECK(run("trap '' HUP; launchfit run -- sh -c 'kill -HUP $$; echo ignored'").out == "ignored\n");
}

TEST_CASE("each signal arrives once, sent to the command or to its group") {
  for (const std::string to : {"$!", "-$!"}) {
    const outcome result = shell()(
        "set -m; launchfit run -- signal_counter > seen &\n"
        "until [ -s seen ]; do sleep 0.01; done\n"
        "for each in INT TERM USR1 XCPU RTMIN RTMAX; do kill -$each -- " +
        to + "; done; wait $!; cat seen");
    CHECK(result.out == "ready\n5 signals\n");
  }
}

TEST_CASE("the program is the process that its parent started, with no child or file of ours") {
  const shell run;
  CHECK(run("launchfit run -- sh -c 'echo $$ $PPID' > seen & wait; echo $! $$ | cmp - seen").code ==
        0);
  CHECK(run("launchfit run -- sh -c 'exec cat /proc/$$/task/$$/children'").out.empty());
  CHECK(run("launchfit run -- ls /proc/self/fd 7< script").out ==
        run("ls /proc/self/fd 7< script").out);
  CHECK(run("launchfit run -- sh -c '[ -e /proc/self/fd/0 ] || [ -e /proc/self/fd/1 ]' <&- >&-")
            .code == 1);
  CHECK(run("launchfit run -- grep ^Sig[BI] /proc/self/status").out ==
        run("grep ^Sig[BI] /proc/self/status").out);
}

TEST_CASE("nothing is left in TMPDIR, however the program ends") {
  CHECK(shell()("mkdir t; TMPDIR=$PWD/t launchfit run -- sh -c 'kill -KILL $$'; ls t").out.empty());
}

TEST_CASE("a recording keeps its file's other names") {
  const shell run;
  run("echo old > trace.json; ln trace.json other.json; launchfit run --record trace.json -- true");
  CHECK_THAT(run.contents("other.json"), contains("launchfit-trace"));
}

TEST_CASE("the preloaded library has no guarded initialiser, which could wait for the loader") {
  const outcome symbols =
      shell()("nm --demangle '" PROGRAMS
              "/liblaunchfit_preload.so' | grep -E 'preload|launchfit|cli::|protocol'");
  CHECK((occurrences(symbols.out, "preload::") > 0 &&
         occurrences(symbols.out, "guard variable") == 0));
}

TEST_CASE("other preloaded libraries stay, and RTLD_NEXT still counts from them") {
  const shell run;
  CHECK_THAT(run("LD_PRELOAD=libm.so.6 launchfit run -- printenv LD_PRELOAD").out,
             contains("libm.so.6:/"));
  CHECK(run("cp \"$code\"/libnext_symbol.so next.so\n"
            "launchfit run -- sh -c 'LD_PRELOAD=$LD_PRELOAD:./next.so exec sleep 0'")
            .out == "next is right\n");
}

TEST_CASE("it runs from a folder with a space, and says so if its library is missing") {
  const shell run;
  check_bad_usage(
      run("mkdir 'a b'; cp \"$(command -v launchfit)\" 'a b'; 'a b/launchfit' run -- true"),
      "liblaunchfit_preload.so is missing");
  const outcome moved =
      run("cp \"$(dirname \"$(command -v launchfit)\")\"/liblaunchfit_preload.so 'a b'\n"
          "'a b/launchfit' run -- grep -c -m 1 liblaunchfit_preload /proc/self/maps");
  CHECK(moved.out == "1\n");
}

TEST_CASE("bad usage of run starts nothing") {
  const auto check = [](const std::string& options, const char* cause) {
    check_bad_usage(shell()("launchfit run " + options), cause);
  };
  check("", "needs a program after --");
  check("echo started", "Put -- before the program");
  check("--rescue often -- echo started", "--rescue");
  check("--code script -- echo started", "--code requires --device");
  check("--device t4 --code absent -- echo started", "absent: No such file");
  check("--device nowhere -- echo started", "launchfit devices");
  check("--record absent/trace.json -- echo started", "Cannot write absent/trace.json");
  check("--record /dev/null -- echo started", "not a regular file");
}
