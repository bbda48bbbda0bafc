// The remedies' names, and why none applies, in words.
#pragma once

#include "src/remedy/remedy.hpp"

namespace cli::wording {

struct remedy_words {
  const char* key;   ///< On the command line, and in JSON.
  const char* done;  ///< Completes "It is ...".
};

constexpr remedy_words remedy_names[remedy::kinds] = {
    {"none", "left as it is"},  {"opt-in", "opted in"}, {"split", "split"},
    {"renumber", "renumbered"}, {"bound", "bounded"},   {"shrink", "shrunk"}};

/// Completes "It can have no twin: ...".
std::string of(const twin_obstacle& obstacle);

/// A sentence for each remedy that was refused. `kernel` is what to give --shrink.
std::vector<std::string> why_no_remedy(const remedy& refused, const split_verdict& proof,
                                       const twin_verdict& twins, const std::string& kernel);

/// What `run` would try for a kernel whose code is not known.
std::string of_possible(const std::vector<remedy::kind_type>& kinds);

/// What to give --shrink for the kernel with this symbol.
std::string name_to_shrink(const std::string& symbol);

}  // namespace cli::wording
