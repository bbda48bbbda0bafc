#include <random>

#include "src/code/cubin.hpp"
#include "tests/code/samples.hpp"

TEST_CASE("a binary's figures equal those that ptxas printed for it") {
  const std::pair<const char*, const char*> cases[] = {{"sample.o", "a100"},
                                                       {"sample.o", "h100"},
                                                       {"sample.cubin", "h100"},
                                                       {"relocatable.o", "a100"}};
  for (const auto& [file, device] : cases) {
    const nlohmann::json binary = findings(device, {built(file)});
    REQUIRE(binary.size() == 4);
    for (const nlohmann::json& logged : findings(device, {built(file) + ".log"})) {
      CAPTURE(file, device, logged["name"]);
      const nlohmann::json read = named(binary, logged["name"]);
      CHECK(read["architecture"] == logged["architecture"]);
      CHECK(read["registers"] == logged["registers"]);
      CHECK(read["static_shared_bytes"] == logged["static_shared_bytes"]);
      CHECK((read["stack_bytes"].is_null() || read["stack_bytes"] == logged["stack_bytes"]));
    }
  }
}

TEST_CASE("objects, static and shared libraries and fatbins give the same findings") {
  const nlohmann::json expected = findings("rtx-4090", {built("sample.o")});
  CHECK(expected[0]["architecture"] == "sm_80");
  CHECK(expected[0]["result"] == "fails");
  for (const char* file : {"libsample.a", "libsample.so"}) {
    CHECK(findings("rtx-4090", {built(file)}) == expected);
  }

  // The fatbin alone was built without PTX, and so has another reason to get no twin.
  nlohmann::json of_fatbin = findings("rtx-4090", {built("sample.fatbin")});
  CHECK_THAT(of_fatbin[0]["under_run"], contains("holds no PTX"));
  of_fatbin[0]["under_run"] = expected[0]["under_run"];
  CHECK(of_fatbin == expected);
}

TEST_CASE("a kernel is judged at its launch bounds, and a log adds its spills") {
  const nlohmann::json alone = named(findings("a100", {built("sample.o")}), "bounded");
  CHECK(alone["launch_bounds"] == 256);
  CHECK(alone["block"][0] == 256);
  CHECK(alone["result"] == "fits");
  CHECK(alone["spill_bytes"].is_null());

  const nlohmann::json both =
      named(findings("a100", {built("sample.o.log"), built("sample.o")}), "bounded");
  CHECK(both["result"] == "fits");
  CHECK(both["spill_bytes"] > 0);
}

TEST_CASE("desktop code is no verdict for a Tegra, nor PTX or unlinked code for anything") {
  const outcome orin = audit("jetson-agx-orin", {built("sample.o")});
  CHECK(orin.code == 2);
  CHECK_THAT(orin.out,
             contains("no machine code for sm_87, only for sm_80, sm_90 (whether an Orin") &&
                 contains("depends on the driver") && !contains("no code that"));
  CHECK(findings("jetson-agx-orin", {built("sample.o")})[0]["architecture"] == "sm_80");

  const nlohmann::json through_ptx = findings("b200", {built("sample.o")})[0];
  CHECK(through_ptx["has_code"] == true);
  CHECK(through_ptx["estimate"] == true);
  CHECK(findings("b200", {built("sample.cubin")})[0]["has_code"] == false);
  CHECK(findings("a100", {built("ptx_only.fatbin")})[3]["result"] == "unknown");
  CHECK(findings("a100", {built("relocatable.o")})[0]["estimate"] == true);
}

TEST_CASE("a trace's shared memory is not counted twice with a binary's") {
  const temporary_file trace(
      trace_of({kernel_event("bounded(unsigned int*, int)", 128, 256, 1024 + 5000)}));
  const nlohmann::json launch = findings("a100", {"--trace", trace.path(), built("sample.o")})[0];
  CHECK(launch["result"] == "fits");
  CHECK(launch["static_shared_bytes"] == 1024);
  CHECK(launch["dynamic_shared_bytes"] == 5000);
}

TEST_CASE("no compiler flag makes a kernel vanish") {
  for (const std::string name : {"lineinfo", "debug", "compressed"}) {
    CHECK(named(findings("a100", {built(name + ".o")}), name)["result"] == "fits");
    CHECK(named(findings("a100", {built("flags.a")}), name)["result"] == "fits");
    CHECK(named(findings("b200", {built("flags.a")}), name)["has_code"] == true);
  }
}

TEST_CASE("LTO code is listed as not judged") {
  const outcome archive = audit("a100", {built("flags.a")});
  CHECK(archive.code == 2);
  CHECK_THAT(archive.out, contains("Not judged: " + built("flags.a(lto.o): it holds LTO code")));
  CHECK(audit("a100", {built("flags.a"), "--json"}).json()["not_judged"].size() == 1);
  check_bad_usage(audit("a100", {built("lto.o")}), "LTO code");
}

TEST_CASE("a kernel is held to its cluster, its required block and its stack") {
  const nlohmann::json kernels = findings("h100", {built("demands.cubin")});
  CHECK(named(kernels, "cluster_of_4")["result"] == "fits");
  CHECK(named(kernels, "cluster_of_16")["result"] == "likely_fits");
  CHECK(named(kernels, "cluster_of_32")["result"] == "fails");
  CHECK_THAT(named(kernels, "deep_stack")["cause"], contains("its stack is 600000 bytes"));

  if (kernels.dump().find("required_block") == std::string::npos && skipped("an old nvcc")) return;
  CHECK(named(kernels, "required_block")["result"] == "fits");
  CHECK(named(findings("h100", {built("demands.cubin"), "--block", "128"}),
              "required_block")["result"] == "fails");
}

TEST_CASE("an estimate counts on the board's compiler to honour launch bounds") {
  const nlohmann::json kernel = named(findings("jetson-tx2", {built("demands.cubin")}), "at_1024");
  CHECK(kernel["registers"] > 32);
  CHECK(kernel["result"] == "likely_fits");
}

TEST_CASE("a trace's estimate counts launch bounds that allow its block") {
  const temporary_file trace(
      trace_of({kernel_event("bounded_at_1024(unsigned int*, int)", 48, 1024)}));
  CHECK(audit("jetson-tx2", {"--trace", trace.path()}).code == 1);
  CHECK(audit("jetson-tx2", {"--trace", trace.path(), built("demands.cubin")}).code == 0);
}

TEST_CASE("a kernel whose block is too large is offered a split, or told why not") {
  if (lacks_nvdisasm()) return;
  const nlohmann::json kernels = findings("h100", {built("demands.cubin")});
  const nlohmann::json heavy = named(kernels, "heavy_for_each_item");
  CHECK(heavy["splittable"] == nlohmann::json{{"x", true}, {"y", true}, {"z", true}});
  CHECK_THAT(heavy["fix"], contains("launchfit run") && contains("lf::split"));
  CHECK_FALSE(named(kernels, "plain").contains("splittable"));

  const nlohmann::json all = findings("h100", {built("demands.cubin"), "--split"});
  CHECK(named(all, "plain")["why_not_splittable"] ==
        nlohmann::json{{"x", "reads threadIdx.x on its own"}});
  CHECK(named(all, "cluster_of_4")["splittable"]["x"] == false);
  const outcome mixer = audit("a100", {built("sample.o"), "--filter", "mixer<90>"});
  CHECK_THAT(mixer.out, contains("Split: not along x: it reads threadIdx.x") &&
                            contains("`launchfit run` has no remedy") &&
                            !contains("Start the program"));
}

TEST_CASE("a file's name reaches no shell") {
  const std::string name = "-x $(touch injected); 'a',b.o";
  std::ofstream(name, std::ios::binary) << contents_of(built("sample.o"));
  CHECK(audit("a100", {"--block", "32", "--", name}).code == 0);
  CHECK(std::remove(name.c_str()) == 0);
  CHECK_FALSE(std::ifstream("injected").good());
}

TEST_CASE("a binary without kernels is noted, and is an error only when alone") {
  check_bad_usage(audit("a100", {"/bin/sh"}), "/bin/sh holds no CUDA kernel");
  const outcome mixed = audit("a100", {"/bin/sh", built("sample.o"), "--block", "32"});
  CHECK(mixed.code == 0);
  CHECK_THAT(mixed.out, contains("/bin/sh holds no CUDA kernel"));
}

TEST_CASE("a truncated binary is named as such") {
  for (const char* file :
       {"sample.o", "libsample.a", "libsample.so", "sample.cubin", "sample.fatbin"}) {
    const std::string whole = contents_of(built(file));
    check_unreadable(whole.substr(0, whole.size() / 2), "truncated");
    check_unreadable(whole.substr(0, whole.size() - 2), "truncated");
    check_unreadable(whole.substr(0, 10), "truncated");
  }
}

TEST_CASE("a thin archive is refused by name") { check_unreadable("!<thin>\n", "thin archive"); }

TEST_CASE("no program of NVIDIA's is needed, but a toolkit that is named must be there") {
  for (const char* option : {"--toolkit", "--cuobjdump"}) {
    check_bad_usage(audit("a100", {built("sample.o"), option, "/absent"}), "/absent: No such file");
    CHECK(audit("a100", {built("sample.o"), "--block", "32", option, "/bin/false"}).code == 0);
  }
}

TEST_CASE("a damaged cubin is read or refused, and never crashes") {
  const std::string whole = contents_of(built("sample.cubin"));
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = whole;
    for (int i = 0; i < 40; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      const cli::elf_file cubin(damaged);
      for (const cli::cubin_kernel& kernel :
           cli::kernels_in(cubin, cli::architectures_of(cubin).real))
        cli::excerpt_of(cubin, {kernel.symbol_index});
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK((refused > 0 && refused < 3000));
}
