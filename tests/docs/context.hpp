// The kernels and variables that the manual's examples take as given.
#pragma once

#include <cstdio>
#include <launchfit/launchfit.hpp>

namespace lf = launchfit;

__global__ void scale(const float* in, float* out, int n);
__global__ void scale_by_fours(const float* in, float* out, int n);
__global__ void normalise(const float* in, float* out, int columns);

template <int Threads>
__global__ void row_sums(const float* /*in*/, float* /*out*/, int /*columns*/) {}

extern cudaStream_t stream;
extern CUfunc_st* function;
extern void* arguments[];
extern float *in, *out, *grad_in, *grad_out, *total, *workspace, *a, *b, *c;
extern int m, n, k, rows, columns, width, height;
