// A device by what its owner has at hand: the name that it prints, or deviceQuery's listing.
#include "tests/cli/harness.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

nlohmann::json device(const std::string& name) {
  const outcome result = launchfit_command({"devices", name, "--json"});
  INFO(result.err);
  REQUIRE(result.code == 0);
  return result.json()["devices"][0];
}

/// In the layout of CUDA 10.2's sample, with a TX2's published figures.
std::string listing(int index = 0) {
  return "Device " + std::to_string(index) + R"(: "NVIDIA Tegra X2"
  CUDA Driver Version / Runtime Version          10.2 / 10.2
  CUDA Capability Major/Minor version number:    6.2
  ( 2) Multiprocessors, (128) CUDA Cores/MP:     256 CUDA Cores
  L2 Cache Size:                                 524288 bytes
  Total amount of shared memory per block:       49152 bytes
  Total number of registers available per block: 32768
  Maximum number of threads per multiprocessor:  2048
  Maximum number of threads per block:           1024
  Integrated GPU sharing Host Memory:            Yes
  Supports Cooperative Kernel Launch:            Yes
)";
}

}  // namespace

TEST_CASE("the names that boards print are understood") {
  const std::pair<const char*, const char*> names[] = {
      {"NVIDIA Tegra X1", "jetson-nano"},
      {"NVIDIA Tegra X2", "jetson-tx2"},
      {"NVIDIA Jetson Nano Developer Kit", "jetson-nano"},
      {"Jetson-AGX", "jetson-agx-xavier"},
      {"NVIDIA Jetson Orin NX Engineering Reference Developer Kit", "jetson-orin-nx"},
      {"NVIDIA Jetson Orin Nano Engineering Reference Developer Kit Super", "jetson-orin-nano"},
      {"NVIDIA Jetson AGX Orin 32GB", "jetson-agx-orin-32gb"},
      {"NVIDIA H100 80GB HBM3", "h100"},
      {"NVIDIA GeForce RTX 4090", "rtx-4090"},
      {"Tesla T4", "t4"}};
  for (const auto& [name, id] : names) CHECK(device(name)["id"] == id);
  CHECK(device("NVIDIA GeForce RTX 4090 D")["id"] == "sm_89");
  check_bad_usage(plan_for("NVIDIA GeForce GT 710"), "launchfit devices");
}

TEST_CASE("an architecture, or a name that several boards print, stands for the smallest") {
  for (const char* name : {"sm_87", "SM87", "Orin"}) {
    const nlohmann::json chosen = device(name);
    CHECK(chosen["sm"] == 87);
    CHECK(chosen["sm_count"] == 4);
  }
  CHECK(device("sm_52")["shared_bytes_per_sm"] == 96 * 1024);
  check_bad_usage(plan_for("sm_35"), "limits of sm_35 are not built in");
}

TEST_CASE("deviceQuery's listing is a device, however it was pasted") {
  const std::string pasted =
      GENERATE("./deviceQuery Starting...\n\n" + listing() + "Result = PASS\n",
               replaced(listing(), "\n", "\r\n"), replaced(listing(), "\n", "\n> "),
               replaced(listing(), "  ", " "),
               replaced(replaced(listing(), " \"", " \u201C"), "\"", "\u201D"));
  const temporary_file file(pasted);
  const nlohmann::json read = device(file.path());
  CHECK(read["name"] == "NVIDIA Tegra X2");
  const nlohmann::json profile = device("jetson-tx2");
  for (auto field = profile.begin(); field != profile.end(); ++field) {
    if (field->is_number()) CHECK(read[field.key()] == *field);
  }
  CHECK(plan_for(file.path(), {"--block", "1024"}).code == 1);
}

TEST_CASE("the listing's own figures count, and of two devices one must be named") {
  const temporary_file file(listing(0) +
                            replaced(replaced(listing(1), "( 2)", "(009)"), "32768", "65536"));
  check_bad_usage(plan_for(file.path()), "It has: gpu0, gpu1");
  CHECK(device(file.path() + ":gpu1")["sm_count"] == 9);
  CHECK(plan_for(file.path() + ":gpu1", {"--block", "1024"}).code == 0);
}

TEST_CASE("a listing that lacks a limit is refused") {
  const auto check = [](const std::string& content, const char* cause) {
    check_bad_usage(plan_for(temporary_file(content).path()), cause);
  };
  check(listing().substr(0, listing().find("Total number")), "Total number of registers");
  check(replaced(listing(), "32768", "many"), "Total number of registers");
  check(replaced(listing(), "( 2)", ""), "Multiprocessors");
  check(replaced(listing(), "6.2", "3.2"), "sm_32 are not built in");
  check("./deviceQuery Starting...\nResult = FAIL\n", "lists no device");
}

TEST_CASE("a chip's or a card's name gives its architecture") {
  const std::pair<const char*, int> cases[] = {{"GP10B", 62},
                                               {"NVIDIA GM20B", 53},
                                               {"Jetson T4000", 110},
                                               {"T5000", 110},
                                               {"NVIDIA B300 SXM6", 103},
                                               {"NVIDIA GeForce RTX 3080 Ti", 86},
                                               {"RTX 2060 SUPER", 75},
                                               {"RTX 4060 Laptop GPU", 89},
                                               {"Quadro RTX 5000", 75},
                                               {"RTX 5000 Ada Generation", 89},
                                               {"RTX 5070", 120},
                                               {"RTX A6000", 86}};
  for (const auto& [name, sm] : cases) {
    CAPTURE(name);
    CHECK(device(name)["sm"] == sm);
  }
  CHECK(plan_for("RTX 5000").code == 2);
}
