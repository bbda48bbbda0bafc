#pragma once

#include <launchfit/kernels/gemm.hpp>

constexpr launchfit::transpose plain = launchfit::transpose::no;
constexpr launchfit::transpose turned = launchfit::transpose::yes;
