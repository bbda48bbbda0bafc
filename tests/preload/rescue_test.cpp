// The preloaded library and the command together, on real code and a test-only driver.
#include "tests/preload/rescues.hpp"

TEST_CASE("a launch that fails alone runs as the same threads, and is reported once") {
  if (lacks_nvdisasm()) return;
  CHECK(shell()(std::string("driver_user ") + one_launch).out == "rejected\nerror 701\n");
  const outcome result = run_user(one_launch + std::string(" launch 1024 1 launch 640 1"));
  check_split(result);
  CHECK_THAT(result.out, contains("2560 x 1 threads, in blocks of 640 x 1"));
  CHECK(occurrences(result.err,
                    "scale does not fit in blocks of 1024 (48 registers on Fake GPU)") == 1);
  CHECK_THAT(result.err, contains("3 launches, 2 split, 0 failed."));
}

TEST_CASE("launches are seen however the driver is found and the code is loaded") {
  if (lacks_nvdisasm()) return;
  for (const char* file : {"kernels.cubin", "kernels.fatbin", "kernels.ptx"})
    check_split(run_user("ask dlsym " + loading(file) + "kernel scale launch 1024 1"));
  check_split(run_user("load-file \"$code/kernels.fatbin\" kernel scale per-thread 1024 1"),
              "_ptsz scale: 4096 x 1");
  const std::string library = "ask address load-library \"$code/kernels.fatbin\" kernel scale ";
  check_split(run_user(library + "per-thread 1024 1"), "_ptsz scale: 4096 x 1");
  check_split(run_user(library + "configured 1024 1"), "Ex scale: 4096 x 1");
}

TEST_CASE("it needs nothing that CUDA 9.2's driver lacks, and finds code that was loaded unseen") {
  if (lacks_nvdisasm()) return;
  const std::string old_driver =
      "LD_LIBRARY_PATH=$code/old_driver:$LD_LIBRARY_PATH launchfit run -- driver_user ask dlsym ";
  const outcome result = shell()(old_driver + "load-unseen kernel scale launch 1024 1");
  check_split(result);
  CHECK_THAT(result.err, contains("/driver_user, does not fit"));
  CHECK(shell()(old_driver + "load-unseen kernel scale configured 32 1").out == "error 500\n");
  check_not_split(shell()(old_driver + "load-unseen kernel rows launch 32 32"),
                  "out of launchfit's sight");
}

TEST_CASE("only the axes that the code allows are split") {
  if (lacks_nvdisasm()) return;
  const outcome result = run_user(loading("kernels.cubin") + "kernel rows launch 64 16");
  check_split(result, "rows: 256 x 16");
  CHECK_THAT(result.out, contains("in blocks of 64 x"));
  check_not_split(run_user(loading("kernels.cubin") + "kernel rows launch 1024 1"),
                  "reads threadIdx.x on its own");
}

TEST_CASE("a launch that cannot be split is explained once, and fails as before") {
  if (lacks_nvdisasm()) return;
  const outcome twice =
      run_user(loading("kernels.cubin") + "kernel waits launch 1024 1 launch 1024 1");
  CHECK(twice.out == "rejected\nerror 701\nrejected\nerror 701\n");
  for (const char* part : {"waits cannot launch 1024 threads", "need 49152 registers",
                           "Use at most 640", "uses a block barrier", "0 split, 2 failed"})
    CHECK(occurrences(twice.err, part) == 1);

  const std::string scale = loading("kernels.cubin") + "kernel scale ";
  check_not_split(run_user(scale + "cooperative 1024 1"), "cooperative, or in clusters");
  check_not_split(run_user(scale + "clustered 1024 1"), "cooperative, or in clusters");
  check_not_split(run_user(scale + "shared 16 launch 1024 1"), "uses shared memory");
  check_not_split(run_user(one_launch, "--rescue never"), "could be split");
  CHECK_THAT(run_user(scale + "launch 32 1 shared 70000 launch 32 1").err,
             contains("70000 bytes of shared memory"));
}

TEST_CASE("a kernel never gets its namesake's verdict") {
  if (lacks_nvdisasm()) return;
  const std::string launch = " kernel scale launch 1024 1";
  const auto after_a_rescue = [&](const std::string& steps) {
    const outcome result = run_user(one_launch + (" " + steps) + launch);
    return result.out.substr(result.out.find('\n') + 1);
  };
  CHECK(after_a_rescue("unload " + loading("namesake.cubin")) == "rejected\nerror 701\n");
  CHECK(after_a_rescue("reset " + loading("namesake.cubin")) == "rejected\nerror 701\n");
  // The handle that held the namesake now stands for the program's own code.
  const outcome reused = run_user(loading("namesake.cubin") + "reset load-unseen" + launch);
  check_split(reused);

  // In this image the machine code can be split, and the PTX cannot.
  const std::string mixed =
      "launchfit run --remedy split -- driver_user " + loading("mixed.fatbin") + launch;
  check_split(shell()(mixed));
  for (const char* variable : {"CUDA_FORCE_PTX_JIT=1 ", "CUDA_FORCE_JIT=1 "})
    check_not_split(shell()(variable + mixed), "depends on the block's size");
  check_not_split(run_user("load-ptx \"$code/mixed.fatbin\"" + launch, "--remedy split"),
                  "depends on the block's size");
}

TEST_CASE("a plugin that is rebuilt and loaded again has a verdict of its own") {
  if (lacks_nvdisasm()) return;
  const std::string use = " open ./plugin.so kernel scale launch 1024 1 close";
  const outcome result = shell()(
      "cp \"$code/kernels.so\" plugin.so; cp \"$code/namesake.so\" rebuilt.so\n"
      "launchfit run --remedy split -- driver_user" +
      use + " move rebuilt.so plugin.so" + use);
  CHECK_THAT(result.out,
             contains("scale: 4096 x 1 threads") && contains("\nrejected\nerror 701\n"));
  CHECK_THAT(result.err, contains("depends on the block's size") && contains("1 split, 1 failed"));
}

TEST_CASE("a program sees its graph's node as it asked for it, and may change it") {
  if (lacks_nvdisasm()) return;
  const outcome result =
      run_user(loading("kernels.cubin") +
               "kernel scale capture launch 1024 1 node-grid 30 node-grid 30 replay");
  CHECK_THAT(result.out,
             contains("node: 4 blocks of 1024, 0 bytes\nnode: 30 blocks of 1024, 0 bytes\n"));
  check_split(result, "cuGraphLaunch scale: 30720 x 1");
}

TEST_CASE("verdicts are kept, and a damaged or read-only cache loses nothing") {
  if (lacks_nvdisasm()) return;
  const shell run;
  const std::string program = std::string("launchfit run -- driver_user ") + one_launch;
  const std::string broken_tools = "LAUNCHFIT_NVDISASM=/bin/false ";
  check_not_split(run(broken_tools + program), "could not be examined");
  check_split(run(program));
  check_split(run(broken_tools + program));
  // Another user could have written this one.
  check_not_split(run("chmod g+w .cache/launchfit/verdicts/*; " + broken_tools + program),
                  "could not be examined");
  for (const char* damage :
       {"truncate -s 40", "sed -i s/kernels/other/", R"(sed -i '0,/""/s//"is wrong"/')"})
    check_split(run(damage + (" .cache/launchfit/verdicts/*; " + program)));
  check_split(run("HOME=/proc/absent " + program));
  check_split(run("env -u HOME " + program));
}

TEST_CASE("without nvdisasm it says so at the start, and the program still runs") {
  const outcome result =
      shell()(std::string("LAUNCHFIT_NVDISASM=/absent launchfit run -- driver_user ") + one_launch);
  CHECK(result.err.find("launchfit: No nvdisasm was found") == 0);
  check_not_split(result, "pip install nvidia-cuda-nvdisasm");
}

TEST_CASE("an nvdisasm that cannot read the code gives way to one that can") {
  if (lacks_nvdisasm()) return;
  check_split(shell()(std::string("printf '#!/bin/sh\\necho release 99.0; touch asked; exit 1' > "
                                  "nvdisasm; chmod +x nvdisasm\n"
                                  "launchfit run --toolkit . -- driver_user ") +
                      one_launch + "; [ -e asked ] || echo error"));
}

TEST_CASE("concurrent ranks share one report and one summary") {
  if (lacks_nvdisasm()) return;
  const outcome result =
      shell()(std::string("launchfit run -- bash -c 'for rank in {1..8}; do driver_user ") +
              one_launch + " & done; wait'");
  check_split(result);
  CHECK(occurrences(result.err, "does not fit") == 1);
  CHECK_THAT(result.err, contains("8 launches, 8 split, 0 failed."));
}

TEST_CASE("always splits whatever it may, and leaves the rest") {
  if (lacks_nvdisasm()) return;
  const outcome result =
      run_user(loading("kernels.cubin") + "kernel scale launch 64 1 kernel waits launch 64 1",
               "--rescue always");
  CHECK_THAT(result.out, contains("scale: 256 x 1 threads, in blocks of 32 x 1") &&
                             contains("waits: 256 x 1 threads, in blocks of 64 x 1"));
}

TEST_CASE("a board's limits and its own register counts can be held to") {
  if (lacks_nvdisasm()) return;
  const shell run;
  run("printf \"ptxas info : Compiling entry function 'scale' for 'sm_62'\\nptxas info : Used 128 "
      "registers\\n\" > board.log");
  const std::string user =
      " -- driver_user " + loading("kernels.cubin") + "kernel scale launch 512 1";
  CHECK_THAT(run("launchfit run --device jetson-tx2" + user).out, contains("in blocks of 512"));

  const outcome split = run("launchfit run --device jetson-tx2 --code board.log" + user);
  check_split(split, "scale: 2048 x 1");
  CHECK_THAT(split.err, contains("128 registers on Jetson TX2") && contains("by emulation"));
  const outcome failed = run("launchfit run --device jetson-tx2 --code board.log --rescue never" +
                             user + " kernel waits launch 32 1");
  CHECK(failed.out.substr(0, 10) == "error 701\n");
  CHECK_THAT(failed.err, contains("on Jetson TX2") && contains("--code lacks 1 kernel"));
  CHECK(run("launchfit run --device 'NVIDIA Tegra X2' -- printenv LAUNCHFIT_EMULATE").out ==
        "jetson-tx2\n");
}

TEST_CASE("on a board, launch bounds count and NVIDIA's kernels do not") {
  if (lacks_nvdisasm()) return;
  const shell run;
  run("launchfit devices jetson-tx2 --json | sed 's/32768/16384/' > small.json");
  const auto launch = [&](const std::string& kernel) {
    return run("launchfit run --device small.json --rescue never -- driver_user " +
               loading("kernels.cubin") + "kernel " + kernel + " launch 512 1")
        .out;
  };
  CHECK(launch("scale") == "error 701\n");
  CHECK_THAT(launch("bounded"), contains("in blocks of 512"));
  CHECK_THAT(launch("ampere_sgemm_128x64_nn"), contains("in blocks of 512"));
}

TEST_CASE("a recording is a trace, with each launch's library and line") {
  if (lacks_nvdisasm()) return;
  const shell run;
  run(std::string("launchfit run --record trace.json -- driver_user ") + one_launch +
      " launch 1024 1 shared 100 launch 64 2");
  const outcome audited = launchfit_command(
      {"audit", "--trace", run.path("trace.json"), "--device", "jetson-tx2", "--json"});
  CHECK(audited.code == 1);
  const nlohmann::json launches = audited.json()["devices"][0]["kernels"];
  REQUIRE(launches.size() == 2);
  CHECK(launches[0]["launches"] == 2);
  CHECK(launches[0]["block"] == nlohmann::json{1024, 1, 1});
  CHECK(launches[0]["registers"] == 48);
  CHECK(launches[1]["dynamic_shared_bytes"] == 100);
  CHECK(launches[0]["library"] == PROGRAMS "/driver_user");
  if (run("command -v addr2line").code == 0)
    CHECK_THAT(launches[0]["site"].get<std::string>(), contains("pp:"));

  run(R"(sed 's/"version": 1/"version": 2/' trace.json > later.json)");
  check_bad_usage(launchfit_command({"audit", "--trace", run.path("later.json"), "--device", "t4"}),
                  "format version is 2");
}
