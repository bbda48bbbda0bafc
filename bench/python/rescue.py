"""Measures the rescue of kernels in old PyTorch libraries, against the tests' driver set to a TX2's
limits. It loads the real library, and names each kernel as CUDA 9 and 10 do, which leaves launchfit
to search the file. It needs no GPU."""

import mmap
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from figures import Figures, Row, host_name, parser_for
from processes import run_watched

# By PyTorch's version: the library, and its kernels for float.
CASES = {
    "1.1.0": (
        "libcaffe2_gpu.so",
        {
            "bilinear upsampling": "_Z24caffe_gpu_interp2_kernelIffEv",
            "its gradient": "_Z33caffe_gpu_interp2_kernel_backwardIffEv",
        },
    ),
    "1.6.0": (
        "libtorch_cuda.so",
        {"depthwise input gradient": r"_Z42spatialDepthwise\w+GradInputIffjLi3ELi1E"},
    ),
    "1.10.2": (
        "libtorch_cuda.so",
        {"average pooling": r"_ZN2at6native\w+25avg_pool2d_out_cuda_frameIffEE"},
    ),
}


def symbol_in(library: Path, start: str) -> str:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = re.search(rb"\0(" + start.encode() + rb"\w+)\0", data)
        if not found:
            sys.exit(f"{library} has no kernel {start}.")
        return found[1].decode()


def rescue(build: Path, library: Path, symbol: str, cache: str) -> tuple[float, float]:
    """The launch's milliseconds, and launchfit's peak megabytes."""
    steps = ["ask", "dlsym", "open", str(library), "kernel", symbol, "timed", "launch", "1024", "1"]
    command = [str(build / "bin/launchfit"), "run", "--", str(build / "bin/driver_user"), *steps]
    folders = [str(build / "tests/preload/old_driver"), str(library.parent)]
    settings = {"FAKE_SM": "62", "XDG_CACHE_HOME": cache, "LD_LIBRARY_PATH": ":".join(folders)}
    output, errors, peak = run_watched(command, os.environ | settings)
    if "4096 x 1 threads" not in output or "1 split, 0 failed" not in errors:
        sys.exit(f"{symbol} was not rescued:\n{output}{errors}")
    return float(output.split()[-2]), peak


def time_case(build: Path, label: str, library: Path, start: str) -> Row:
    symbol = symbol_in(library, start)
    rounds = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            first, peak = rescue(build, library, symbol, cache)
            rounds.append((first, peak, rescue(build, library, symbol, cache)[0]))
    firsts, peaks, laters = zip(*rounds, strict=True)
    return label, (statistics.median(firsts), max(peaks), statistics.median(laters))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("packages", nargs="+", type=Path, help=f"`torch` folders of {[*CASES]}")
    parser.add_argument("--build", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    rows = []
    for package in arguments.packages:
        version = re.split("['\"+]", (package / "version.py").read_text(encoding="utf-8"))[1]
        if version not in CASES:
            sys.exit(f"{package} is PyTorch {version}, and there are cases for {[*CASES]}.")
        name, kernels = CASES[version]
        library = package.resolve() / "lib" / name
        for kernel, start in kernels.items():
            label = f"PyTorch {version}, {kernel}"
            rows.append(time_case(arguments.build.resolve(), label, library, start))
    figures = Figures("Rescues in old PyTorch libraries", host_name(), arguments)
    figures.add(("kernel", "first rescue, ms", "launchfit's peak MB", "in a later run, ms"), rows)


if __name__ == "__main__":
    main()
