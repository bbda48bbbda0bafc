"""Measures what `launchfit run` costs: a launch that fits, each remedy, memory over two million
launches, and the first and later rescues in PyTorch. It needs a GPU."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from figures import Figures, Row, parser_for
from processes import run_watched

# One call, which loads its code and launches one kernel.
UPSAMPLE = """
import time, torch
image = torch.rand(1, 3, 64, 64).cuda()
start = time.perf_counter()
torch.nn.functional.interpolate(image, scale_factor=2, mode="bilinear")
torch.cuda.synchronize()
print(time.perf_counter() - start)
"""


def time_launches(programs: Path, figures: Figures) -> None:
    command = [str(programs / "launchfit"), "run", "--", str(programs / "launch_loop"), "4000"]
    with tempfile.TemporaryDirectory() as cache:
        fresh = {"XDG_CACHE_HOME": cache, "CUDA_CACHE_PATH": cache}
        output, report, peak = run_watched(command, os.environ | fresh)
    if "renumbered, 0 failed" not in report:
        sys.exit(f"A launch was not rescued:\n{report}")
    lines = (line.split("\t") for line in output.splitlines())
    measured = {label: (float(first), float(second)) for label, first, second in lines}

    def compared(labels: dict[str, str]) -> list[Row]:
        return [
            (label, (*measured[key], measured[key][1] / measured[key][0]))
            for key, label in labels.items()
        ]

    on_host = {
        "fits": "a launch that fits",
        "opt-in": "opted in",
        "split": "split",
        "twin": "as a twin",
    }
    figures.add(("on the host", "by hand, ns", "under launchfit run", "ratio"), compared(on_host))
    figures.add(
        ("a renumbered kernel on the GPU", "edited by hand, ns", "its twin", "ratio"),
        compared({key: f"80,021 {key} floats" for key in measured if key.startswith("rows")}),
    )
    nanoseconds, growth_kb = measured["first"]
    figures.add(
        ("with empty caches", "ms", "the program's growth, MB", "launchfit's peak MB"),
        [("a first twin", (nanoseconds / 1e6, growth_kb * 1024 / 1e6, peak))],
    )
    early, late = measured["memory"]
    figures.add(
        ("after", "resident kB"), [("200,000 launches", [early]), ("two million more", [late])]
    )


def time_upsampling(prefix: list[str], cache: str) -> tuple[float, float]:
    """The call's seconds, and the peak megabytes of launchfit's own processes, sampled."""
    command = [*prefix, sys.executable, "-c", UPSAMPLE]
    output, report, peak = run_watched(command, os.environ | {"XDG_CACHE_HOME": cache})
    if prefix and "1 split" not in report:
        sys.exit(f"Nothing was rescued:\n{report}")
    return float(output), peak


def time_rescues(programs: Path, figures: Figures) -> None:
    rescuing = [str(programs / "launchfit"), "run", "--rescue", "always", "--"]
    with tempfile.TemporaryDirectory() as cache:
        alone = statistics.median(time_upsampling([], cache)[0] for _ in range(3))
        first, peak = time_upsampling(rescuing, cache)
        later, later_peak = sorted(time_upsampling(rescuing, cache) for _ in range(3))[1]
    figures.add(
        ("PyTorch's first interpolate", "ms", "launchfit's peak MB"),
        [
            ("alone", (1e3 * alone, 0)),
            ("rescued for the first time", (1e3 * first, peak)),
            ("rescued in a later run", (1e3 * later, later_peak)),
        ],
    )


def first_gpu(programs: Path) -> str:
    command = [str(programs / "launchfit"), "devices", "--json"]
    devices = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for device in devices["devices"]:
        if device["source"] == "live":
            return f"{device['name']}, CUDA driver {devices['software']['cuda_driver']}"
    sys.exit("This benchmark needs a GPU.")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    arguments = parser.parse_args()
    figures = Figures("The cost of launchfit run", first_gpu(arguments.programs), arguments)
    time_launches(arguments.programs, figures)
    if importlib.util.find_spec("torch"):
        time_rescues(arguments.programs, figures)


if __name__ == "__main__":
    main()
