// Shows each row as it ends, with its place in the run, and keeps all of them as JSON.
#pragma once

#include <benchmark/benchmark.h>

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

/// Counters with this prefix are points of a curve, and too many for a terminal.
constexpr const char* curve_prefix = "us_at_";

class progress_reporter : public benchmark::BenchmarkReporter {
 public:
  /// `total` is 0 if it is not known.
  progress_reporter(int total, bool emulated) : total_(total), emulated_(emulated) {
    json_.SetOutputStream(&text_);
  }

  bool ReportContext(const Context& context) override {
    return console_.ReportContext(context) && json_.ReportContext(context);
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    json_.ReportRuns(runs);
    for (Run run : runs) {
      for (auto counter = run.counters.begin(); counter != run.counters.end();) {
        counter = counter->first.find(curve_prefix) == 0 ? run.counters.erase(counter)
                                                         : std::next(counter);
      }
      std::ostringstream lines;
      console_.SetOutputStream(&lines);
      console_.ReportRuns({run});
      // The first report starts with a heading, whose columns our prefix would shift.
      const std::string all = lines.str();
      const std::size_t rule = all.rfind("---\n");
      std::cout << '[' << ++done_ << (total_ != 0 ? "/" + std::to_string(total_) : "")
                << (emulated_ ? ", emulated] " : "] ")
                << all.substr(rule == std::string::npos ? 0 : rule + 4) << std::flush;
      console_.SetOutputStream(&std::cout);
    }
  }

  void Finalize() override { json_.Finalize(); }

  std::string json() const { return text_.str(); }

 private:
  benchmark::ConsoleReporter console_{benchmark::ConsoleReporter::OO_None};
  benchmark::JSONReporter json_;
  std::ostringstream text_;
  int done_ = 0;
  int total_;
  bool emulated_;
};

}  // namespace bench
