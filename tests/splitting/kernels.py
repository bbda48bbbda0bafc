"""Seeded kernels, about half of them with one twist that depends on the block's size.

Each folds several terms into `v` and stores it. Every step is one-to-one in `v`, so a difference in
any term reaches the output.
"""

from dataclasses import dataclass
from random import Random

from indices import THREAD, apply, cast, depends_on_shape, disturbed, sound_term

PRELUDE = """
typedef unsigned u32;
typedef unsigned long long u64;
__device__ __forceinline__ u64 mix(u64 v, u64 term) { return (v ^ v >> 29) * 0x9E3779B1u + term; }
"""

# How a term is used: the statement, and the part of the term that has an effect.
USES = (
    ("v = mix(v, TERM);", lambda term: term),
    ("v = mix(v, TERM >> 7);", lambda term: apply(">>", term, 7)),
    ("v = mix(v, (u64)TERM >> 32);", lambda term: apply(">>", cast(term, 64), 32)),
    ("v = mix(v, in[TERM % 61]);", lambda term: apply("%", term, 61)),
    ("if (TERM % 3 == 1) v = mix(v, 5);", lambda term: apply("==", apply("%", term, 3), 1)),
    ("if (TERM & 64) v += in[3]; else v ^= in[4];", lambda term: apply("&", term, 64)),
    ("if (TERM % 3 == 1) atomicAdd(slot + 1, 1ull);", lambda t: apply("==", apply("%", t, 3), 1)),
    ("if (in[1] != 0) v = mix(v, TERM); else v = mix(v, in[2]);", lambda term: term),
    ("v = mix(v, in[1] == 0 ? 9 : TERM);", lambda term: term),
    ("v = mix(v, HELPER(p));", lambda term: term),
    ("for (u32 i = 0; i < TERM % 5; ++i) v = mix(v, in[i]);", lambda term: apply("%", term, 5)),
    (
        "{ u64 now = 0, late = 0;\n#pragma unroll 1\n"
        "for (u32 i = 0; i < p % 3 + 3; ++i) { v = mix(v, late); late = now; now = TERM; } }",
        lambda term: term,
    ),
    (
        "{ u64 kept[6]; for (int i = 0; i < 6; ++i) kept[i] = in[i];\n"
        "kept[in[5] % 6] = TERM; v = mix(v, kept[in[5] % 6] + kept[in[6] % 6] * 2); }",
        lambda term: term,
    ),
    (
        "v = mix(v, (u64)((double)(TERM & 0xFFFFFF) * 9.0 / (double)(in[1] % 7 + 1)));",
        lambda term: apply("&", term, 0xFFFFFF),
    ),
    (
        "v = mix(v, __float_as_uint((float)(TERM % 1000) / (float)(in[1] % 7 + 1)));",
        lambda term: apply("%", term, 1000),
    ),
    ("v = mix(v, __shfl_xor_sync(~0u, (u32)TERM, 5));", lambda term: cast(term, 32)),
    ("atomicAdd(slot + 1, (u64)TERM);", lambda term: term),
    ("*(ulonglong2*)(slot + 2) = make_ulonglong2(v, TERM);", lambda term: term),
    (
        "switch (TERM % 7) { case 0: v += in[7]; break; case 1: v *= in[8] | 1; break;\n"
        "case 2: v ^= in[9]; break; case 3: v -= in[10]; break; case 4: v = ~v; break;\n"
        "case 5: v = mix(v, 1); break; default: v = mix(v, 2); }",
        lambda term: apply("%", term, 7),
    ),
)

# Twists that are no arithmetic.
COOPERATION = (
    "{ __shared__ u32 seen[64]; seen[x % 64] = x; __syncthreads(); v = mix(v, seen[~x % 64]); }",
    "{ extern __shared__ u32 spare[]; v = mix(v, atomicAdd(spare, 1)); }",
    "v = mix(v, __syncthreads_count(1));",
    '{ u32 warp; asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp)); v = mix(v, warp); }',
    "{ extern __shared__ u32 spare[]; u32* volatile any = spare; v = mix(v, atomicAdd(any, 1)); }",
)


@dataclass
class Kernel:
    name: str
    source: str
    twisted_axis: str  # Empty if none was found to matter.
    is_ordinary: bool  # Written as people do, so that the analysis should allow it.
    sees_warp: bool = False  # It differs where blocks are not made of the same warps.
    needs_flat_launch: bool = False


def twist(random, axis, effect):
    while True:
        term = disturbed(sound_term(random), random)
        if depends_on_shape(effect(term), axis, random):
            return term


def near_miss(random, axis, effect):
    """A disturbed term that no shape was found to change. The GPU checks these."""
    for _ in range(20):
        term = disturbed(sound_term(random), random)
        if not depends_on_shape(effect(term), axis, random):
            return term
    return apply("&", THREAD, 31) if axis == "x" else sound_term(random)


def generate(seed):
    random = Random(seed)
    name = f"kernel_{seed}"
    sort = random.choices(("twist", "cooperation", "near miss", "ordinary"), (46, 4, 15, 35))[0]
    uses = random.sample(USES, random.randint(1, 3))
    odd_one = random.randrange(len(uses))
    twisted_axis = "x" if sort == "cooperation" else ""
    statements = [random.choice(COOPERATION)] if sort == "cooperation" else []
    helper = ""
    sees_warp = False
    for index, (statement, effect) in enumerate(uses):
        axis = random.choice("xxxyz")
        term = sound_term(random)
        if index == odd_one and sort == "twist":
            term, twisted_axis = twist(random, axis, effect), axis
        elif index == odd_one and sort == "near miss":
            term = near_miss(random, axis, effect)
        text = f"({term.text(axis)})"
        # ptxas removes the shuffle of a value that all threads share.
        sees_warp |= "shfl" in statement and "threadIdx" in text
        if sort == "near miss" and axis == "x":
            sees_warp |= depends_on_shape(effect(term), axis, Random(seed), keeps_warps=False)
        if "HELPER" in statement:
            helper = f"__device__ __noinline__ u64 helper_{seed}(u32 p) {{ return {text}; }}\n"
        statements.append(statement.replace("TERM", text).replace("HELPER", f"helper_{seed}"))

    body = "\n".join(statements)
    if random.random() < 0.3:
        loop = "for (u64 item = x; item < p / 1024 * 1024; item += (u64)blockDim.x * gridDim.x)"
        body = f"{loop} {{\n{body}\nv += item; }}"
    source = f"""{helper}extern "C" __global__ void {name}(u64* out, const u32* in, u32 p) {{
const u32 x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
const u32 z = blockIdx.z * blockDim.z + threadIdx.z;
u64* const slot = out + 4 * ((z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x);
u64 v = p;
{body}
*slot = v;
}}
"""
    return Kernel(name, source, twisted_axis, sort == "ordinary", sees_warp)
