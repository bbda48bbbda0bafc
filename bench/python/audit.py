"""Measures `launchfit audit` on large inputs: its time on a library beside cuobjdump's own, and its
memory on a generated trace and log. It needs no GPU."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from figures import Figures, Row, host_name, parser_for


def measure(command: list[str], worst_status: int = 1) -> tuple[float, float]:
    """Returns the command's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in range(worst_status + 1):
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def time_library(launchfit: str, library: Path, device: str) -> Row:
    commands = (
        [launchfit, "audit", str(library), "--device", device],
        ["cuobjdump", "--dump-resource-usage", str(library)],
    )
    rounds = [[measure(command)[0] for command in commands] for _ in range(3)]
    ours, theirs = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    return library.name, (library.stat().st_size / 1e6, ours, theirs)


def time_wheel(launchfit: str, wheel: Path, device: str) -> Row:
    """A wheel may have kernels that cannot be judged, which is exit status 2."""
    command = [launchfit, "audit", str(wheel), "--device", device]
    return "-".join(wheel.name.split("-")[:2]), (wheel.stat().st_size / 1e6, *measure(command, 2))


def write_trace(path: Path, size: int) -> None:
    """Launches of 5,000 kernels with names as long as ATen's, each with its host event."""
    events: list[dict[str, object]] = []
    for index in range(5000):
        arguments = {
            "device": 0,
            "registers per thread": 16 + index % 100,
            "shared memory": 0,
            "grid": [1 + index, 1, 1],
            "block": [128 << index % 3, 1, 1],
        }
        name = f"void kernel_{index}<{'at::native::functor<float>, ' * 10}int>(int)"
        link = {"External id": index}
        events.append({"cat": "cpu_op", "name": "aten::add", "ts": index + 0.5, "args": link})
        events.append({"ph": "X", "cat": "kernel", "name": name, "args": arguments | link})
    batch = json.dumps(events)[1:-1]
    with path.open("w") as trace:
        trace.write('{"traceEvents": [' + batch)
        for _ in range(size // len(batch)):
            trace.write("," + batch)
        trace.write("]}")


def time_trace(launchfit: str, device: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json"
        write_trace(trace, 10**9)
        cost = measure([launchfit, "audit", "--trace", str(trace), "--device", device])
        return f"a trace of {trace.stat().st_size / 1e9:.1f} GB", cost


def time_log(launchfit: str, device: str) -> Row:
    kernels = 150_000
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "build.log"
        with log.open("w") as lines:
            for index in range(kernels):
                lines.write(
                    f"ptxas info : Compiling entry function '_Z1kILi{index}EEvPf' for 'sm_80'\n"
                    f"ptxas info : Used {16 + index % 100} registers\n"
                )
        cost = measure([launchfit, "audit", str(log), "--device", device, "--json"])
        return f"a log of {kernels:,} kernels, with --json", cost


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("libraries", nargs="*", type=Path, help="such as libcublasLt.so, or wheels")
    parser.add_argument("--launchfit", default="build/bin/launchfit")
    parser.add_argument("--device", default="a100")
    arguments = parser.parse_args()
    launchfit, device = arguments.launchfit, arguments.device
    figures = Figures("The audit's speed", host_name(), arguments)
    figures.add(
        ("generated input", "seconds", "peak MB"),
        (time_trace(launchfit, device), time_log(launchfit, device)),
    )
    wheels = [each for each in arguments.libraries if each.suffix == ".whl"]
    if libraries := [each for each in arguments.libraries if each not in wheels]:
        figures.add(
            ("library", "MB", "audit, seconds", "cuobjdump alone"),
            (time_library(launchfit, library, device) for library in libraries),
        )
    if wheels:
        figures.add(
            ("wheel", "MB", "seconds", "peak MB"),
            (time_wheel(launchfit, wheel, device) for wheel in wheels),
        )


if __name__ == "__main__":
    main()
