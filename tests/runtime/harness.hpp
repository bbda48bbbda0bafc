#pragma once

#include "tests/runtime/fake_cuda.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/threads.hpp"
