#pragma once

#include <vector>

struct softmax_shape {
  int rows;
  int columns;
};

/// Between them they reach every kernel in every type, with aligned rows and with loose ends. The
/// last are too long for shared memory, and so few that several blocks share each.
inline std::vector<softmax_shape> softmax_shapes() {
  return {{7, 1},    {300, 2},  {70, 8},    {131, 31},  {37, 32},   {19, 64},
          {21, 97},  {9, 128},  {7, 200},   {7, 501},   {7, 1000},  {7, 1025},
          {7, 4100}, {7, 8192}, {7, 20001}, {2, 70001}, {1, 131072}};
}
