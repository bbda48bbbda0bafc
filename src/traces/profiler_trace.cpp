// PyTorch's profiler writes Chrome's format, of which this reads:
//
//   {"deviceProperties": [{"id": 0, "computeMajor": 9, "computeMinor": 0}],
//    "traceEvents": [{"cat": "kernel", "name": "...", "args": {"device": 0, "grid": [8, 1, 1],
//                     "block": [256, 1, 1], "registers per thread": 40, "shared memory": 0}}]}
//
// `launchfit run --record` writes the same, with a "format" and a "version", and with "launches",
// "library" and "site" among the arguments.
#include <algorithm>
#include <cmath>
#include <deque>
#include <istream>
#include <iterator>
#include <launchfit/model/device_limits.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <tuple>

#include "src/io/strings.hpp"
#include "src/traces/launch_list.hpp"

namespace cli {
namespace {

using launchfit::detail::text;

constexpr std::size_t max_nesting = 64;

/// The fields of one element of "traceEvents" or "deviceProperties".
struct record : recorded_launch {
  bool is_kernel = false;
  bool is_operator = false;
  std::int64_t major = -1;
  std::int64_t minor = -1;
};

/// A kernel has the "External id" of the operator that launched it. Either may come first.
class operator_names {
 public:
  void add(const record& event, launch_list& budget) {
    if (calls_.size() == max_calls || event.cause_id < 0 || event.cause_id > UINT32_MAX) return;
    const auto [known, is_new] = indices_.try_emplace(event.name, names_.size());
    if (is_new) {
      budget.count_kept(event.name);
      names_.push_back(event.name);
    }
    calls_.emplace_back(event.cause_id, known->second);
  }

  void sort() { std::sort(calls_.begin(), calls_.end()); }

  std::string name_of(std::int64_t id) const {
    const auto found = std::partition_point(calls_.begin(), calls_.end(),
                                            [&](const call& each) { return each.first < id; });
    return found != calls_.end() && found->first == id ? names_[found->second] : "";
  }

 private:
  using call = std::pair<std::uint32_t, std::uint32_t>;  // Its id, and its name's index.
  static constexpr std::size_t max_calls = 4000000;

  std::deque<call> calls_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> indices_;
};

class trace_parser final : public nlohmann::json::json_sax_t {
 public:
  trace_parser(text_stream& source, std::size_t& token_bytes)
      : source_(source), token_bytes_(token_bytes) {}

  std::vector<traced_launch> finish() {
    if (is_ours_ && version_ != 1)
      throw std::runtime_error(
          text({"its format version is ", version_, ", and this launchfit reads version 1"}));
    if (!saw_events_)
      throw std::runtime_error("it is not a profiler trace: it has no \"traceEvents\"");
    operators_.sort();
    std::vector<traced_launch> launches = launches_.finish([&](launch_list::group& group) {
      group.launches.recorded_sm = device_sms_[group.device];
      group.launches.launched_by = operators_.name_of(group.cause_id);
    });
    if (launches.empty())
      throw std::runtime_error(text(
          {"it records no CUDA kernel", is_ours_ ? "" : "; profile with ProfilerActivity.CUDA"}));
    return launches;
  }

  bool null() override { return note_token(); }
  bool boolean(bool) override { return note_token(); }
  bool binary(binary_t&) override { return note_token(); }
  bool number_integer(number_integer_t value) override { return number(value); }
  bool number_unsigned(number_unsigned_t value) override {
    return number(static_cast<std::int64_t>(value));
  }
  bool number_float(number_float_t value, const string_t&) override {
    return number(value == std::floor(value) && std::abs(value) < 1e18
                      ? static_cast<std::int64_t>(value)
                      : -1);
  }

  bool string(string_t& value) override {
    if (path_.size() == 1 && path_[0] == "format") is_ours_ = value == "launchfit-trace";
    if (depth_in_record() == 1 && path_.back() == "library") record_.library = value;
    if (depth_in_record() == 1 && path_.back() == "site") record_.site = value;
    if (depth_in_record() == 0 && path_.back() == "name") record_.name = value;
    if (depth_in_record() == 0 && path_.back() == "cat") {
      record_.is_kernel = value == "kernel" || value == "Kernel";
      record_.is_operator = value == "cpu_op" || value == "Operator";
    }
    return note_token();
  }

  bool key(string_t& name) override {
    path_.back().assign(name, 0, 32);
    return note_token();
  }

  bool start_object(std::size_t) override {
    open();
    if (depth_in_record() == 0) record_ = {};
    return true;
  }

  bool end_object() override {
    if (depth_in_record() == 0 && path_[0] == "deviceProperties") add_device();
    if (depth_in_record() == 0 && (record_.is_kernel || record_.registers >= 0))
      launches_.add(record_);
    if (depth_in_record() == 0 && record_.is_operator) operators_.add(record_, launches_);
    return close();
  }

  bool start_array(std::size_t) override {
    if (path_.empty())
      path_.emplace_back("traceEvents");  // The format allows a bare list of events.
    saw_events_ = saw_events_ || (path_.size() == 1 && path_[0] == "traceEvents");
    return open();
  }

  bool end_array() override { return close(); }

  bool parse_error(std::size_t, const std::string&,
                   const nlohmann::json::exception& problem) override {
    const std::int64_t line = source_.line();
    if (source_.peek().empty() && !path_.empty() && !holds(problem.what(), "unexpected '"))
      throw std::runtime_error(text({"it is truncated: its JSON ends on line ", line}));
    throw std::runtime_error(text(
        {"it is not valid JSON, on line ", line,
         depth_in_record() < 0
             ? ""
             : ". Some versions of PyTorch's profiler do not escape the quotes in a name: remove "
               "them on that line, or profile with with_stack=False and record_shapes=False"}));
  }

 private:
  /// 0 for a record's own fields, 1 within its "args", and negative outside any record.
  int depth_in_record() const { return static_cast<int>(path_.size()) - 3; }

  bool note_token() {
    token_bytes_ = 0;
    return true;
  }

  bool open() {
    if (path_.size() == max_nesting)
      throw std::runtime_error(text({"it nests deeper than ", max_nesting, " levels"}));
    path_.emplace_back();
    return note_token();
  }

  bool close() {
    path_.pop_back();
    return note_token();
  }

  bool number(std::int64_t value) {
    const int depth = depth_in_record();
    if (path_.size() == 1 && path_[0] == "version") version_ = value;
    if (depth == 0 && path_[0] == "deviceProperties") {
      if (path_[2] == "id") record_.device = value;
      if (path_[2] == "computeMajor") record_.major = value;
      if (path_[2] == "computeMinor") record_.minor = value;
    } else if (depth == 1 && path_[2] == "args") {
      if (path_[3] == "External id" || path_[3] == "external id") record_.cause_id = value;
      if (path_[3] == "launches") record_.count = value;
      if (path_[3] == "device") record_.device = value;
      if (path_[3] == "registers per thread") record_.registers = value;
      if (path_[3] == "shared memory") record_.shared_bytes = value;
    } else if (depth == 2 && path_[2] == "args" && (path_[3] == "grid" || path_[3] == "block")) {
      std::vector<std::int64_t>& axes = path_[3] == "grid" ? record_.grid : record_.block;
      if (axes.size() <= 3) axes.push_back(value);
    }
    return note_token();
  }

  void add_device() {
    const bool plausible = record_.device >= 0 && record_.device < 4096 && record_.major > 0 &&
                           record_.major < 100 && record_.minor >= 0 && record_.minor < 10;
    if (plausible)
      device_sms_[record_.device] = static_cast<int>(record_.major * 10 + record_.minor);
  }

  text_stream& source_;
  std::size_t& token_bytes_;
  std::vector<std::string> path_;  ///< The current key at each level; empty within an array.
  record record_;
  launch_list launches_;
  operator_names operators_;
  std::map<std::int64_t, int> device_sms_;
  bool saw_events_ = false;
  bool is_ours_ = false;
  std::int64_t version_ = 0;
};

}  // namespace

std::vector<traced_launch> read_profiler_trace(text_stream& text, std::size_t& token_bytes) {
  trace_parser parser(text, token_bytes);
  nlohmann::json::sax_parse(std::istreambuf_iterator<char>(&text), std::istreambuf_iterator<char>(),
                            &parser);
  return parser.finish();
}

}  // namespace cli
