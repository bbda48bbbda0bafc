// Columns of text.
#pragma once

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <string>
#include <vector>

namespace cli {

using table_row = std::vector<std::string>;

/// Columns from `first_number` on are aligned right, but for the last, which may be of any length.
/// A row of one cell is printed as it is.
inline void print_table(const std::vector<table_row>& rows, std::size_t first_number,
                        std::ostream& out) {
  std::vector<int> widths(rows.front().size());
  for (const table_row& cells : rows) {
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      widths[i] = std::max(widths[i], static_cast<int>(cells[i].size()));
    }
  }
  for (const table_row& cells : rows) {
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      out << "  " << (i < first_number ? std::left : std::right) << std::setw(widths[i])
          << cells[i];
    }
    out << "  " << cells.back() << '\n';
  }
}

}  // namespace cli
