#pragma once

#include <string>

namespace cli::sites {

/// Replaces with spaces what the grammar would misread, or take long over. Every offset stays.
std::string blanked_for_parser(std::string text);

}  // namespace cli::sites
