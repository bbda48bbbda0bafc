"""Kernels in which a thread waits for another's write, in each way that people spell it, and ones
whose loops only retry an atomic update or walk through data, which wait for nobody."""

from itertools import count, product

from kernels import Kernel

PRELUDE = """
typedef unsigned u32;
typedef unsigned long long u64;
__device__ __forceinline__ u32 by_assembly(const u32* at) {
  u32 seen;
  asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(seen) : "l"(at) : "memory");
  return seen;
}
__device__ __noinline__ u32 by_call(u32* at) { return *(volatile u32*)at; }
"""

READS = (
    "*(volatile u32*)flag",
    "atomicAdd(flag, 0)",
    "atomicOr(flag, 0)",
    "atomicExch(flag, 1)",
    "atomicCAS(flag, 0, 0)",
    "(__threadfence(), *flag)",
    "by_assembly(flag)",
    "by_call(flag)",
)
WAITS = (
    "while (READ == 0) {}",
    "for (u32 tries = p; tries > 0 && READ == 0; --tries) ++v;",
    "do { v = READ; } while (v == 0);",
    "for (u32 i = 0; i < p % 5; ++i) { for (;;) { v = READ; if (v) break; } v += i; }",
    "u32 late = 0, now = 0; while (late == 0) { late = now; now = READ; }",
    "if (p > 9) while (READ == 0) out[x + 1] = ++v;",
)
LOCKS = (
    "while (atomicCAS(flag, p, 1) == p) {}",
    "for (bool done = false; !done;) if (atomicCAS(flag, *in, *in) != 0) { ++v; done = true; }",
)
NO_WAITS = (
    "u32 old = *flag, seen; do { seen = old; old = atomicCAS(flag, seen, max(seen, p)); } "
    "while (old != seen);",
    "u64* sum = out + 1; u64 old = *sum, seen; do { seen = old; old = atomicCAS(sum, seen, "
    "__double_as_longlong(__longlong_as_double(seen) + 1.0)); } while (old != seen);",
    "for (u32 i = 0; i < 60 && in[i] != p; ++i) ++v;",
    "for (u32 i = 0; i < p % 50; ++i) atomicAdd(out + 1, 1ull);",
)


def kernel_for(name, statement, waits):
    source = f"""extern "C" __global__ void {name}(u64* out, u32* in, u32 p) {{
const u32 x = blockIdx.x * blockDim.x + threadIdx.x;
u32* const flag = in + x % 32;
u32 v = 0;
{statement}
out[x] = v;
}}
"""
    return Kernel(name, source, "x" if waits else "", is_ordinary=not waits)


def all_kernels():
    names = (f"polling_{number}" for number in count())
    for statement in (
        *(wait.replace("READ", read) for wait, read in product(WAITS, READS)),
        *LOCKS,
    ):
        yield kernel_for(next(names), statement, waits=True)
    for statement in NO_WAITS:
        yield kernel_for(next(names), statement, waits=False)
