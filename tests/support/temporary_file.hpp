#pragma once

#include "support/temporary_file.hpp"

using support::contents_of;
using support::temporary_file;
