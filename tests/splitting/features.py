"""Kernels that fetch from textures, print, test for the first thread, use their warp, or need a
flat launch. Each input has a twin in which it depends on the block's size."""

import re
from itertools import count

from kernels import Kernel

PRELUDE = """
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <stdio.h>
typedef unsigned u32;
typedef unsigned long long u64;
#define F(x) __uint_as_float(x)
#define T ((cudaTextureObject_t)p)
"""

# a, b, c and d are inputs.
FETCHES = (
    "tex1Dfetch<float4>(T, a)",
    "tex1D<float4>(T, F(a))",
    "tex2D<float4>(T, F(a), F(b))",
    "tex3D<float4>(T, F(a), F(b), F(c))",
    "tex1DLayered<float4>(T, F(a), b)",
    "tex2DLayered<float4>(T, F(a), F(b), c)",
    "tex2DLod<float4>(T, F(a), F(b), F(c))",
    "tex3DLod<float4>(T, F(a), F(b), F(c), F(d))",
    "texCubemap<float4>(T, F(a), F(b), F(c))",
)
USES_OF_FETCH = ("f.y", "f.x + f.w", "f.x + f.z * f.w", "f.x + f.y * f.z + f.w")

ORDINARY = (
    'if (in[0] == 77) printf("%u %llu", a, (u64)b);',
    'if (in[0] == 77) printf(a > 5 ? "one" : "other");',
    "if (blockIdx.x == 0 && threadIdx.x == 0) out[1] = a;",
    "if (in[0] == 77) atomicAdd((__half2*)out + x / 4, *(const __half2*)&a);",
)
TWISTED = (
    "if (threadIdx.x == 0) out[x] = 1;",
    "if (blockIdx.x == 0) out[x] = 1;",
    "if (blockIdx.x == 1 && threadIdx.x == 0) out[x] = 1;",
    "if (blockIdx.x == 0 && threadIdx.x == 40) out[x] = 1;",
    "if (blockIdx.x == 0 || threadIdx.x == 0) out[x] = 1;",
    "if ((blockIdx.x | threadIdx.x) == 1) out[x] = 1;",
    "if ((blockIdx.x | threadIdx.x) & 32) out[x] = 1;",
    "if ((threadIdx.x & 63) == 0) out[x] = 1;",
    "out[x] = blockIdx.x | threadIdx.x;",
)
OF_WARPS = (
    "if ((threadIdx.x & 31) == 0) out[x] = 1;",
    "out[x] = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;",
    "out[x] = __ballot_sync(~0u, in[x % 31] > 5);",
    "out[x] = __shfl_xor_sync(~0u, x, 1);",
    "out[x] = __activemask();",
    "out[2 * x] = x; __syncwarp(); out[2 * x + 1] = out[2 * (x ^ 1)];",
    "volatile u64* seen = out; seen[2 * x] = x; seen[2 * x + 1] = seen[2 * (x ^ 1)];",
    'u32 lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); out[x] = lane;',
)
OF_FLAT_LAUNCHES = (
    "out[cooperative_groups::this_grid().thread_rank()] = 1;",
    "out[(blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = 1;",
)


def source_of(name, statement, twisted_input=""):
    inputs = ", ".join(
        f"{letter} = in[(x + {index}) % 31]{' ^ threadIdx.x * 77' * (letter == twisted_input)}"
        for index, letter in enumerate("abcd")
    )
    least_sm = 60 if "__half2" in statement else 50
    return f"""#if __CUDA_ARCH__ >= {least_sm}0
extern "C" __global__ void {name}(u64* out, const u32* in, u64 p) {{
const u32 x = blockIdx.x * blockDim.x + threadIdx.x, {inputs};
{statement}
}}
#endif
"""


def all_kernels():
    names = (f"feature_{number}" for number in count())
    fetches = [
        f"const float4 f = {fetch}; out[x] = __float_as_uint({use});"
        for fetch in FETCHES
        for use in USES_OF_FETCH
    ]
    for statement in (*fetches, *ORDINARY):
        for twisted in ("", *sorted(set(re.findall(r"\b[abcd]\b", statement)))):
            name = next(names)
            source = source_of(name, statement, twisted)
            yield Kernel(name, source, "x" if twisted else "", is_ordinary=not twisted)
    for statements, facts in (
        (TWISTED, {"twisted_axis": "x", "is_ordinary": False}),
        (OF_WARPS, {"twisted_axis": "", "is_ordinary": True, "sees_warp": True}),
        (OF_FLAT_LAUNCHES, {"twisted_axis": "", "is_ordinary": True, "needs_flat_launch": True}),
    ):
        for statement in statements:
            name = next(names)
            yield Kernel(name, source_of(name, statement), **facts)
