// What a host compiler sees. CI also compiles it for Windows, and beside a project's own cuda.h.
#include <launchfit/driver.hpp>
#include <launchfit/tuning/tune.hpp>
#include <launchfit/tuning/verify.hpp>
#include <launchfit/versions.hpp>

namespace lf = launchfit;

void fill_text(char* text, int length);

void launch_in_each_way(char* text, int length) {
  lf::launch(fill_text, lf::cover(length), nullptr, text, length);
  lf::enqueue(fill_text, lf::split(1, length), nullptr, text, length);
  lf::tune(fill_text, lf::cover(length), {}, nullptr, text, length);
}
