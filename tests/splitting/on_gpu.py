"""Usage: on_gpu.py FOLDER, after soundness.py --keep FOLDER, on an sm_90 GPU.

Runs each generated kernel whole and split. Where the analysis allows it, the bits must be equal.
"""

import ctypes
import json
import math
import sys
from pathlib import Path
from random import Random

THREADS = (768, 12, 4)
WHOLE = (128, 4, 2)
SMALLER = {"x": (64, 32), "y": (2, 1), "z": (1,)}
ODD_BLOCKS = ((48, 1, 1), (24, 3, 2), (6, 12, 4))  # Their warps have other threads.
OUTPUT_BYTES = THREADS[0] * THREADS[1] * THREADS[2] * 4 * 8
PARAMETER = 2051

driver = ctypes.CDLL("libcuda.so.1")


def call(function, *arguments):
    status = getattr(driver, function)(*arguments)
    assert status == 0, f"{function} gave error {status}"


def made_by(function, *arguments):
    handle = ctypes.c_void_p()
    call(function, ctypes.byref(handle), *arguments)
    return handle


class Bench:
    def __init__(self):
        call("cuInit", 0)
        call("cuCtxSetCurrent", made_by("cuDevicePrimaryCtxRetain", 0))
        self.output = made_by("cuMemAlloc_v2", ctypes.c_size_t(OUTPUT_BYTES))
        self.input = made_by("cuMemAlloc_v2", ctypes.c_size_t(256))
        call("cuMemcpyHtoD_v2", self.input, Random(1).randbytes(256), ctypes.c_size_t(256))

    def run(self, function, block):
        values = (self.output, self.input, ctypes.c_uint(PARAMETER))
        pointers = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
        grid = (total // size for total, size in zip(THREADS, block, strict=True))
        call("cuMemsetD8_v2", self.output, 0, ctypes.c_size_t(OUTPUT_BYTES))
        call("cuLaunchKernel", function, *grid, *block, 16, None, pointers, None)
        result = ctypes.create_string_buffer(OUTPUT_BYTES)
        call("cuMemcpyDtoH_v2", result, self.output, ctypes.c_size_t(OUTPUT_BYTES))
        return result.raw

    def differs(self, function, axes, ignores_warps=False):
        """Whether any split along those axes, one at a time or all at once, gives other bits."""
        max_threads = ctypes.c_int()
        call("cuFuncGetAttribute", ctypes.byref(max_threads), 0, function)
        whole = WHOLE if max_threads.value == 1024 else (64, 2, 2)
        sizes = dict(zip("xyz", whole, strict=True))
        blocks = [sizes | {axis: size} for axis in axes for size in SMALLER[axis]]
        blocks.append(sizes | {axis: SMALLER[axis][-1] for axis in axes})
        for odd in ODD_BLOCKS if ignores_warps else ():
            odd_sizes = dict(zip("xyz", odd, strict=True))
            block = sizes | {axis: odd_sizes[axis] for axis in axes}
            blocks += [block] * (math.prod(block.values()) <= max_threads.value)
        expected = self.run(function, whole)
        return any(self.run(function, tuple(block.values())) != expected for block in blocks)


def main(folder):
    bench = Bench()
    kernels = allowed = wrong = twisted = shown = 0
    for listing in sorted(Path(folder).glob("*.sm_90.json")):
        module = made_by("cuModuleLoadData", listing.with_suffix(".cubin").read_bytes())
        for name, verdict in json.loads(listing.read_text()).items():
            function = made_by("cuModuleGetFunction", module, name.encode())
            axes = [axis for axis, allows in verdict["splittable"].items() if allows]
            kernels += 1
            allowed += bool(axes)
            if axes and bench.differs(function, axes, verdict["ignores_warps"]):
                wrong += 1
                print(f"{name} gives other bits when split along {axes}.")
            if verdict["twisted_axis"]:
                twisted += 1
                shown += bench.differs(function, verdict["twisted_axis"])
    print(
        f"Of {kernels} kernels, {allowed} may be split on some axis, and {wrong} of those differ."
    )
    print(f"Of {twisted} twists, {shown} change the output at this size.")
    # The others matter only in a grid of billions. If few showed, the comparison would be blind.
    sys.exit(0 if wrong == 0 and shown > twisted / 2 else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
