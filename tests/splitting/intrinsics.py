"""A kernel for each of CUDA's integer, SIMD, predicate and warp intrinsics, with a twin for each
input and output in which that input alone depends on the block's size, and that output is stored.
An output or an input that the reader of machine code misses then shows as a twist that is passed.
"""

import re
from itertools import count

from kernels import Kernel

PRELUDE = """
#include <cuda_fp16.h>
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long s64;
#define F(x) __uint_as_float(x)
#define D(x) __longlong_as_double(x)
#define H(x) (*(const __half2*)&x)
__device__ __forceinline__ u64 bits(float x) { return __float_as_uint(x); }
__device__ __forceinline__ u64 bits(double x) { return __double_as_longlong(x); }
__device__ __forceinline__ u64 bits(__half2 x) { return *(const u32*)&x; }
template <class Whole> __device__ __forceinline__ u64 bits(Whole x) { return (u64)x; }
"""


def calls(names, arguments):
    return [f"__{name}({arguments})" for name in names.split()]


def assembly(instruction, *inputs):
    """Its result is %0, and its inputs follow."""
    operands = ", ".join(f'"r"({each})' for each in inputs)
    return f'[&] {{ u32 r; asm("{{ {instruction}; }}" : "=r"(r) : {operands}); return r; }}()'


SIMD = (
    "vabsdiffs vabsdiffu vadd vaddss vaddus vavgs vavgu vcmpeq vcmpges vcmpgeu vcmpgts vcmpgtu "
    "vcmples vcmpleu vcmplts vcmpltu vcmpne vhaddu vmaxs vmaxu vmins vminu vsads vsadu vseteq "
    "vsetges vsetgeu vsetgts vsetgtu vsetles vsetleu vsetlts vsetltu vsetne vsub vsubss vsubus"
)
LANES = ("s32", "u32", "s16x2", "u16x2")

# a, b and c have 32 bits, and A, B and C have 64. p and q are further outputs.
EVERYWHERE = [
    *calls("brev clz ffs popc", "a"),
    *calls("brevll clzll ffsll popcll", "A"),
    *calls("hadd uhadd rhadd urhadd mul24 umul24 mulhi umulhi", "(int)a, (int)b"),
    *calls("mul64hi umul64hi", "A, B"),
    *calls("sad usad byte_perm fns", "a, b, c"),
    *calls("funnelshift_l funnelshift_lc funnelshift_r funnelshift_rc", "a, b, c"),
    *(f"__{name}{lanes}(a, b)" for name in SIMD.split() for lanes in "24"),
    *calls("vabs2 vabs4 vabsss2 vabsss4 vneg2 vneg4 vnegss2 vnegss4", "a"),
    *(
        f"({kind}){first} {operation} ({kind}){second}"
        for operation in ("+", "-", "*", "/", "%", "<", "==", "<<", ">>", "&", "|", "^")
        for kind, first, second in (("u32", *"ab"), ("int", *"ab"), ("u64", *"AB"), ("s64", *"AB"))
    ),
    *("min((int)a, (int)b)", "max(a, b)", "min(A, B)", "max((s64)A, (s64)B)", "abs((int)a)"),
    *("llabs((s64)A)", "A + B + C", "a < b ? c : 7", "(a < b) != (A < B)", "(a & b) != 0"),
    *("(short)a", "(signed char)(a >> 8)", "(u64)a * b + C", "(s64)(int)a * (int)b + C"),
    *("F(a) < F(b)", "D(A) < D(B)", "F(a) / F(b)", "D(A) / D(B)", "fmaf(F(a), F(b), F(c))"),
    *("fma(D(A), D(B), D(C))", "fminf(F(a), F(b))", "fmax(D(A), D(B))", "sqrt(D(A))"),
    *("(float)A", "(double)a", "(double)A", "(s64)F(a)", "(int)D(A)", "(u64)D(A)", "(float)D(A)"),
    *("(double)F(a)", "floor(D(A))", "rintf(F(a))", "__expf(F(a))", "__sinf(F(a))"),
    *calls("hadd2 hmul2 heq2 hbeq2 hblt2", "H(a), H(b)"),
    *("__hfma2(H(a), H(b), H(c))", "__floats2half2_rn(F(a), F(b))", "__high2float(H(a))"),
    *calls("shfl_sync shfl_up_sync shfl_down_sync shfl_xor_sync", "~0u, a, b"),
    *calls("ballot_sync all_sync any_sync uni_sync", "~0u, a > b"),
    *("__shfl_sync(~0u, A, b)", "(__syncwarp(), a + __activemask())"),
    *(
        assembly(f"{name} %0, %1, %2, %3", *"abc")
        for name in ("bfe.u32", "bfe.s32", "slct.u32.s32")
    ),
    assembly("bfi.b32 %0, %1, %2, %3, 5", *"abc"),
    assembly("lop3.b32 %0, %1, %2, %3, 0x96", *"abc"),
    assembly("bfind.shiftamt.u32 %0, %1", "a"),
    assembly("add.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0", *"ab"),
    assembly("mad.lo.cc.u32 %0, %1, %2, %3; addc.u32 %0, 0, 0", *"abc"),
    assembly(".reg .pred p; shfl.sync.up.b32 %0|p, 0, %1, 0, -1; selp.u32 %0, 1, 0, p", "a"),
    *(
        assembly(f".reg .pred p, q; {compare} p|q, %1, %2; selp.u32 %0, 5, 9, {out}", *"ab")
        for compare in ("setp.lt.u32", "setp.lt.f16x2")
        for out in "pq"
    ),
]

# By the condition under which they compile.
INTRINSICS = {
    "1": EVERYWHERE,
    "__CUDA_ARCH__ >= 610": [*calls("dp4a dp2a_lo dp2a_hi", "a, b, c")],
    "__CUDA_ARCH__ >= 700": [
        *("__match_any_sync(~0u, a)", "__match_any_sync(~0u, A)"),
        *("__match_all_sync(~0u, a, (int*)&P)", "__match_all_sync(~0u, A, (int*)&P)"),
    ],
    "__CUDA_ARCH__ >= 800": [
        *(f"__reduce_{name}_sync(~0u, a)" for name in ("add", "min", "max", "and", "or", "xor")),
        *calls("hmax2 hmin2", "H(a), H(b)"),
    ],
    "__CUDACC_VER_MAJOR__ >= 12": [
        *(
            f"__{name}{end}_{lanes}({arguments})"
            for end in ("min", "max")
            for lanes in LANES
            for name, arguments in (
                ("viadd", "a, b, c"),
                ("vib", "a, b, &p, &q" if "x2" in lanes else "a, b, &p"),
            )
        ),
        *(f"__vi{end}3_{lanes}(a, b, c)" for end in ("min", "max") for lanes in LANES),
        *calls("vimax_s32_relu vimin_s16x2_relu", "a, b"),
        *calls("vimax3_s32_relu viaddmin_s16x2_relu", "a, b, c"),
    ],
}


def kernel_for(name, condition, expression, twisted_input, output):
    def value(index, letter):
        twist = " ^ (threadIdx.x + 77) * 0x9E3779B97F4A7C15ull" if letter == twisted_input else ""
        kind = "u32" if letter.islower() else "u64"
        return f"const {kind} {letter} = ((const u64*)in)[(x + {index}) % 31]{twist};"

    inputs = "\n".join(value(index, letter) for index, letter in enumerate("abcABC"))
    source = f"""#if {condition}
extern "C" __global__ void {name}(u64* out, const u32* in, u32) {{
const u32 x = blockIdx.x * blockDim.x + threadIdx.x;
{inputs}
bool p, q; int P;
const u64 result = bits({expression});
out[x] = {output};
}}
#endif
"""
    return Kernel(name, source, "x" if twisted_input else "", is_ordinary=not twisted_input)


def all_kernels():
    names = (f"intrinsic_{number}" for number in count())
    for condition, expressions in INTRINSICS.items():
        for expression in expressions:
            code = re.sub(r'"[^"]*"', "", expression)
            for output in ("result", *re.findall(r"&([pqP])\b", code)):
                for twisted in ("", *sorted(set(re.findall(r"\b[abcABC]\b", code)))):
                    yield kernel_for(next(names), condition, expression, twisted, output)
