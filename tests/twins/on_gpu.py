"""Usage: on_gpu.py [KERNELS], with a GPU, and nvcc and launchfit on the PATH.

Generates kernels, and runs each as it is and as each kind of twin. The bits must be equal. This
file is also the program that is run.
"""

import ctypes
import hashlib
import os
import re
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

KERNELS_PER_FILE = 20
LEVELS = ("-O3", "-lineinfo", "-Xcicc=-O1", "-G")
GRIDS = ((3, 5, 2), (6, 5, 1), (30, 1, 1))
HUGE_GRID = (32768, 65537, 1)  # It has too many blocks to be laid along x.
BLOCKS = ((512, 1, 1), (32, 6, 2), (7, 11, 5), (100, 3, 1))

PRELUDE = """
typedef unsigned u32;
struct settings { char tag; double scale; u32 steps[3]; };
__constant__ u32 table[16];
__device__ u32 state[4] = {1, 2, 3, 4};
__device__ u32* to_state = state + 1;
__device__ u32 total;
#define RANK ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define THREADS (blockDim.x * blockDim.y * blockDim.z)
#define BLOCK ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
#define LANES (THREADS - RANK / 32 * 32 >= 32 ? ~0u : (1u << THREADS % 32) - 1)
__device__ __noinline__ u32 inner(u32 v) { return v * table[threadIdx.y % 16] + gridDim.z; }
__device__ __noinline__ u32 outer(u32 v) { return inner(v + blockIdx.y) ^ state[threadIdx.x % 4]; }
__device__ __noinline__ u32 pick(const u32* from, u32 v) { return from[v % 4]; }
extern "C" __global__ void advance() { state[total % 4] += 7; }
extern "C" __global__ void sum_rows() {
  if (__syncthreads_and(blockIdx.x == gridDim.x - 1)) atomicAdd(&total, blockIdx.y + gridDim.y);
}
"""
TERMS = (
    *(
        f"{name}.{axis}"
        for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")
        for axis in "xyz"
    ),
    *("table[v % 16]", "table[3]", "state[v % 4]", "to_state[v % 3]", "outer(v)", "inner(v)"),
    *("pick(v % 2 ? table : state, v / 2)", "given.steps[v % 3]", "given.tag + small"),
    *("__float_as_uint(sinf(v))", "(u32)(v * given.scale)", "(atomicAdd(&total, v), 1)"),
    *("__ballot_sync(LANES, v % 3)", "__shfl_sync(LANES, v, 0)", "__match_any_sync(LANES, v % 2)"),
)
TOGETHER = (
    "seen[RANK] = v; __syncthreads(); v += seen[THREADS - 1 - RANK]; __syncthreads();",
    "spare[RANK] = v; __syncthreads(); v ^= spare[v % THREADS]; __syncthreads();",
    "v += __syncthreads_count(v % 2);",
)


def generate(seed):
    random = Random(seed)
    steps = [f"v = v * 69069 + {term};" for term in random.sample(TERMS, random.randint(4, 12))]
    steps += random.sample(TOGETHER, random.choice((0, 0, 1, 2)))
    if random.random() < 0.3:  # It then needs more registers than bounds leave.
        steps.append(
            "{ u32 w[70];\n#pragma unroll\nfor (int i = 0; i < 70; ++i) w[i] = v * (i + 2);\n"
            "for (int r = 0; r < small; ++r)\n#pragma unroll\n"
            "for (int i = 0; i < 70; ++i) w[i] = w[i] * 5 ^ w[(i + 3) % 70] >> 1;\n"
            "#pragma unroll\nfor (int i = 0; i < 70; ++i) v += w[i]; }"
        )
    random.shuffle(steps)
    return f"""extern "C" __global__ void kernel_{seed}(short small, settings given, u32* out) {{
__shared__ u32 seen[512];
extern __shared__ u32 spare[];
u32 v = RANK;
{chr(10).join(steps)}
out[BLOCK * THREADS + RANK] += v;
}}
"""


def call(function, *arguments):
    status = getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments)
    assert status == 0, f"{function} gave error {status}"


def made_by(function, *arguments):
    handle = ctypes.c_void_p()
    call(function, ctypes.byref(handle), *arguments)
    return handle


def launch(kernel, seed, out):
    """Odd seeds pass their arguments in one buffer."""
    packed = struct.pack("h6xc7xd3I4xQ", 2, b"t", 0.37, 5, 6, 7, out.value)
    buffer, size = ctypes.create_string_buffer(packed), ctypes.c_size_t(len(packed))
    start = ctypes.addressof(buffer)
    pointers = (ctypes.c_void_p * 3)(start, start + 8, start + 40)
    extra = (ctypes.c_void_p * 5)(1, start, 2, ctypes.addressof(size), 0)
    shared_bytes = 2048 * ("spare[RANK]" in generate(seed))
    arguments = (None, extra) if seed % 2 else (pointers, None)
    grid = GRIDS[seed % len(GRIDS)]
    block = BLOCKS[seed // 2 % len(BLOCKS)]
    call("cuLaunchKernel", kernel, *grid, *block, shared_bytes, None, *arguments)


def print_digests(files):
    """Between a kernel's two launches, the host and another kernel change its variables."""
    call("cuInit", 0)
    call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
    size = ctypes.c_size_t(30 * 512 * 4)
    out = made_by("cuMemAlloc_v2", size)
    for file in map(Path, files):
        module = made_by("cuModuleLoadData", file.read_bytes())
        table, total = (
            made_by("cuModuleGetGlobal_v2", None, module, name) for name in (b"table", b"total")
        )
        advance = made_by("cuModuleGetFunction", module, b"advance")
        for seed in range(int(file.stem), int(file.stem) + KERNELS_PER_FILE):
            kernel = made_by("cuModuleGetFunction", module, f"kernel_{seed}".encode())
            call("cuMemsetD8_v2", out, 0, size)
            for values in map(Random(seed).randbytes, (64, 64)):
                call("cuMemcpyHtoD_v2", table, values, ctypes.c_size_t(64))
                launch(kernel, seed, out)
                call("cuLaunchKernel", advance, 1, 1, 1, 1, 1, 1, 0, None, None, None)
            results, counted = ctypes.create_string_buffer(size.value), ctypes.c_uint()
            call("cuMemcpyDtoH_v2", results, out, size)
            call("cuMemcpyDtoH_v2", ctypes.byref(counted), total, ctypes.c_size_t(4))
            print(seed, hashlib.sha256(results.raw).hexdigest(), counted.value)
        call("cuModuleUnload", module)


def check_huge_grid(file):
    call("cuInit", 0)
    call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
    module = made_by("cuModuleLoadData", Path(file).read_bytes())
    kernel = made_by("cuModuleGetFunction", module, b"sum_rows")
    call("cuLaunchKernel", kernel, *HUGE_GRID, 1, 1, 1, 0, None, None, None)
    total, counted = made_by("cuModuleGetGlobal_v2", None, module, b"total"), ctypes.c_uint()
    call("cuMemcpyDtoH_v2", ctypes.byref(counted), total, ctypes.c_size_t(4))
    rows = HUGE_GRID[1]
    assert counted.value == sum(range(rows, 2 * rows)) % 2**32
    print("A grid of over 2^31 blocks is right.")


def compile_file(folder, first, code):
    source = Path(folder, f"{first}.cu")
    source.write_text(PRELUDE + "".join(map(generate, range(first, first + KERNELS_PER_FILE))))
    level = LEVELS[first // KERNELS_PER_FILE % len(LEVELS)]
    fatbin = source.with_suffix(".fatbin")
    subprocess.run(["nvcc", "-w", "-fatbin", level, *code, source, "-o", fatbin], check=True)
    return fatbin


def digests_of(files, remedy=None):
    """And how many kernels ran as twins, and the report."""
    forcing = ["launchfit", "run", "--rescue", "always", "--remedy", remedy, "--"] if remedy else []
    ran = subprocess.run(
        [*forcing, sys.executable, __file__, *files], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr
    return (
        ran.stdout.splitlines(),
        len(re.findall(r"kernel_\d+.*a twin from", ran.stderr)),
        ran.stderr,
    )


def main(kernels=200):
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    sm = subprocess.check_output(query, text=True).split()[0].replace(".", "")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        firsts = range(0, int(kernels), KERNELS_PER_FILE)
        files = list(
            pool.map(lambda first: compile_file(folder, first, [f"-arch=sm_{sm}"]), firsts)
        )
        expected, _, _ = digests_of(files)
        remedies = ("renumber", "bound")
        for remedy, (digests, twins, report) in zip(
            remedies, pool.map(digests_of, [files] * 2, remedies), strict=True
        ):
            wrong = [line.split()[0] for line in set(digests) - set(expected)]
            print(
                f"{remedy}: {twins} of {len(expected)} kernels ran as twins; {len(wrong)} differ."
            )
            assert digests == expected, wrong
            assert twins == len(expected), report[-2000:]

        huge = [sys.executable, __file__, "--huge", files[0]]
        subprocess.run(["launchfit", "run", "--", *huge], check=True)

        other = [
            f"-gencode=arch=compute_{sm},code=sm_{sm}",
            "-gencode=arch=compute_75,code=compute_75",
        ]
        digests, twins, _ = digests_of([compile_file(folder, 0, other)], "bound")
        print(f"With PTX of another architecture, {twins} did.")
        assert (digests, twins) == (expected[:KERNELS_PER_FILE], 0)


if __name__ == "__main__":
    if "--huge" in sys.argv:
        check_huge_grid(sys.argv[-1])
    elif sys.argv[-1].endswith(".fatbin"):
        print_digests(sys.argv[1:])
    else:
        main(*sys.argv[1:])
