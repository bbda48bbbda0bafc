// The binaries that CMakeLists.txt has nvcc build.
#pragma once

#include "tests/audit/harness.hpp"

inline std::string built(const std::string& name) { return BUILT_DATA "/code/" + name; }
