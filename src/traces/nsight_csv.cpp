// Reads the report of `ncu --csv`. Its usual page has a row for each metric of each launch:
//
//   "ID","Kernel Name","Block Size","Grid Size","CC","Metric Name","Metric Unit","Metric Value"
//   "0","blur(float *)","(256, 1, 1)","(8, 1, 1)","8.7","Block Size","","256"
//
// Its raw page has a column for each metric, a row of units, and then a row for each launch.
#include <csv.h>

#include <optional>
#include <sstream>

#include "src/io/digits.hpp"
#include "src/io/lines.hpp"
#include "src/io/strings.hpp"
#include "src/traces/launch_list.hpp"

namespace cli {
namespace {

using row = std::vector<std::string>;

/// A metric's name on the usual page, and its own. Old versions give a shape only as its product.
struct metric {
  const char* label;
  const char* id;
};

constexpr metric registers{"registers per thread", "launch__registers_per_thread"};
constexpr metric static_shared{"static shared memory per block",
                               "launch__shared_mem_per_block_static"};
constexpr metric dynamic_shared{"dynamic shared memory per block",
                                "launch__shared_mem_per_block_dynamic"};
constexpr metric block_size{"block size", "launch__block_size"};
constexpr metric grid_size{"grid size", "launch__grid_size"};
constexpr const metric* metrics[] = {&registers, &static_shared, &dynamic_shared, &block_size,
                                     &grid_size};

/// The cells that are whole. A report has a line for each row.
row cells_of(const std::string& line, char delimiter) {
  row cells;
  const auto add = [](void* cell, std::size_t size, void* to) {
    static_cast<row*>(to)->push_back(trimmed({static_cast<const char*>(cell), size}));
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  if (csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells) == line.size())
    csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

/// Thousands are set apart as the user's locale has it, and a spreadsheet may add ".00".
std::optional<std::int64_t> whole_number(std::string cell) {
  if (matches_any(cell, {"*[.,]0?(0)"})) cell.erase(cell.find_last_of(".,"));
  if (matches_any(cell, {"[1-9]?([0-9])?([0-9])+([,.' ][0-9][0-9][0-9])"}))
    cell.erase(std::remove_if(cell.begin(), cell.end(), [](char c) { return c < '0'; }),
               cell.end());
  return parse_digits(cell, INT32_MAX);
}

/// "(16, 8, 1)"
std::vector<std::int64_t> shape_in(const std::string& cell) {
  std::vector<std::int64_t> axes;
  if (!matches_any(cell, {"\\(*\\)"})) return axes;
  std::istringstream parts(cell.substr(1, cell.size() - 2));
  for (std::string part; std::getline(parts, part, ',');)
    axes.push_back(parse_digits(trimmed(part), INT32_MAX).value_or(0));
  return axes;
}

/// 87 for "8.7".
std::optional<int> sm_in(std::string cell) {
  if (matches_any(cell, {"+([0-9])"})) cell += ".0";
  if (!matches_any(cell, {"[1-9]?([0-9])[.,][0-9]?(0)"})) return {};
  const std::size_t point = cell.find_first_of(".,");
  return std::stoi(cell.substr(0, point) + cell[point + 1]);
}

class report_parser {
 public:
  explicit report_parser(const text_stream& text) : text_(text) {}

  void read_line(const std::string& line) {
    if (read_header(line) || columns_.empty()) return;
    row_ = cells_of(line, delimiter_);
    if (!whole_number(cell("id"))) {
      if (!cell("kernel name").empty() && row_.size() >= columns_.size())
        fail("it names a kernel, and has no ID");
      if (units_.empty()) units_ = row_;
      return;
    }
    const bool is_raw = columns_.count("metric name") == 0;
    if (row_.size() <= (is_raw ? last_column_ : columns_["metric value"]))
      fail("it is truncated, or its quotes do not match");

    const row id{cell("id"), cell("process id"), cell("kernel name")};
    if (id != open_id_) start_launch(id);
    const std::string name = lower_case(cell("metric name"));
    for (const metric* each : metrics) {
      if (is_raw && columns_.count(each->id) != 0) {
        read_value(*each, cell(each->id), cell(each->id, units_));
      } else if (name == each->label || name == each->id) {
        read_value(*each, cell("metric value"), cell("metric unit"));
      }
    }
  }

  std::vector<traced_launch> finish() {
    if (columns_.empty()) {
      throw std::runtime_error(
          "it is not a profiler trace: neither PyTorch's JSON, nor a report from `ncu --csv`");
    }
    if (open_id_.empty()) throw std::runtime_error("it records no CUDA kernel");
    end_launch();
    return launches_.finish([](launch_list::group& group) {
      group.launches.recorded_sm = static_cast<int>(group.device);
    });
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw std::runtime_error("line " + std::to_string(text_.line()) + ": " + why);
  }

  /// Reports that were appended to each other have a header each.
  bool read_header(const std::string& line) {
    const std::string lower = lower_case(line);
    if (!holds(lower, "kernel name")) return false;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      const row names = cells_of(lower, delimiter);
      std::map<std::string, std::size_t> columns;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (!names[i].empty()) columns.emplace(names[i], i);
      }
      if (columns.count("kernel name") == 0) continue;
      if (columns.count("metric name") > columns.count("metric value"))
        fail("the header has no column \"Metric Value\"; leave out --print-summary");
      if (columns.count("id") == 0) fail("the header has no column \"ID\"");
      end_launch();
      columns_ = std::move(columns);
      last_column_ = columns_["kernel name"];
      for (const metric* each : metrics) {
        if (columns_.count(each->id) != 0)
          last_column_ = std::max(last_column_, columns_[each->id]);
      }
      delimiter_ = delimiter;
      units_.clear();
      return true;
    }
    return false;
  }

  std::string cell(const char* column, const row& of) const {
    const auto found = columns_.find(column);
    return found != columns_.end() && found->second < of.size() ? of[found->second] : "";
  }
  std::string cell(const char* column) const { return cell(column, row_); }

  void read_value(const metric& which, const std::string& value, const std::string& unit) {
    if (matches_any(lower_case(unit), {"[kmg]?(i)b*"}) && whole_number(value) != 0)
      fail(value + " " + unit + " is rounded; give ncu --print-units base");
    const std::optional<std::int64_t> number = whole_number(value);
    if (!number) fail("\"" + value + "\" is not a whole number, for " + which.label);
    values_[&which] = *number;
  }

  void start_launch(const row& id) {
    end_launch();
    open_id_ = id;
    open_.name = cell("kernel name");
    const std::optional<int> sm = columns_.count("cc") == 0 ? 0 : sm_in(cell("cc"));
    if (!sm) fail("\"" + cell("cc") + "\" is not a compute capability, such as 8.7");
    open_.device = *sm;
    open_.block = shape_in(cell("block size"));
    open_.grid = shape_in(cell("grid size"));
  }

  void end_launch() {
    if (open_id_.empty()) return;
    const auto value = [&](const metric& which) {
      if (values_.count(&which) != 0) return values_[&which];
      throw std::runtime_error(launchfit::detail::text(
          {"the launch with ID ", open_id_[0], " has no ", which.label,
           ". Give ncu --section LaunchStats, and keep its rows whole and in order"}));
    };
    open_.registers = value(registers);
    open_.shared_bytes = value(static_shared) + value(dynamic_shared);
    if (open_.block.empty()) open_.block = {value(block_size), 1, 1};
    if (open_.grid.empty()) open_.grid = {value(grid_size), 1, 1};
    launches_.add(open_);
    open_id_.clear();
    values_.clear();
  }

  const text_stream& text_;
  char delimiter_ = ',';
  std::map<std::string, std::size_t> columns_;
  std::size_t last_column_ = 0;  ///< Of those that are read.
  row units_;
  row row_;
  row open_id_;
  recorded_launch open_;
  std::map<const metric*, std::int64_t> values_;
  launch_list launches_;
};

}  // namespace

std::vector<traced_launch> read_nsight_csv(text_stream& text) {
  report_parser parser(text);
  for (std::string line; next_line(text, line);) parser.read_line(line);
  return parser.finish();
}

}  // namespace cli
