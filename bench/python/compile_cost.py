"""Times nvcc on a file with one launch: by <<<>>>, and by launchfit in each of its two forms."""

import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from figures import Figures, host_name, parser_for

INCLUDE = Path(__file__).resolve().parents[2] / "include"
SOURCE = """%s
__global__ void scale(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

void run(const float* in, float* out, int n, cudaStream_t stream) { %s; }
"""
CHEVRONS = SOURCE % ("", "scale<<<(n + 255) / 256, 256, 0, stream>>>(in, out, n)")
LAUNCHFIT = SOURCE % (
    "#include <launchfit/launchfit.hpp>",
    "launchfit::launch(scale, launchfit::cover(n), stream, in, out, n)",
)
CONTENDERS = {
    "<<<>>>": CHEVRONS,
    "compiled once": "#define LAUNCHFIT_COMPILED\n" + LAUNCHFIT,
    "header-only": LAUNCHFIT,
}


def compile_once(source: str, options: list[str]) -> tuple[float, int]:
    """The seconds that it took, and the bytes of the object."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.cu").write_text(source)
        start = time.perf_counter()
        command = ["nvcc", "-O3", f"-I{INCLUDE}", *options, "-c", "one.cu"]
        subprocess.run(command, cwd=folder, check=True)
        return time.perf_counter() - start, Path(folder, "one.o").stat().st_size


def version_of(*command: str) -> str:
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return str(re.findall(r"\d+\.\d+", output)[0])


def main() -> None:
    parser = parser_for(f"{__doc__} Other options go to nvcc.")
    parser.add_argument("--rounds", type=int, default=7, help="the contenders take turns")
    arguments, options = parser.parse_known_args()
    compilers = f"nvcc {version_of('nvcc', '-V')}, gcc {version_of('gcc', '-dumpfullversion')}"
    figures = Figures(
        "Compile time", " ".join([f"{host_name()}, {compilers}", *options]), arguments
    )

    rounds = [
        [compile_once(source, options) for source in CONTENDERS.values()]
        for _ in range(arguments.rounds)
    ]
    medians = [
        statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True)
    ]
    figures.add(
        ("a file with one launch", "seconds", "times <<<>>>", "object, KB"),
        (
            (name, (seconds, seconds / medians[0], size / 1000))
            for name, seconds, (_, size) in zip(CONTENDERS, medians, rounds[0], strict=True)
        ),
    )


if __name__ == "__main__":
    main()
