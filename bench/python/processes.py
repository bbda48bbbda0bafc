"""The memory of launchfit's processes, while a program runs under it."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


def own_megabytes(process: Path) -> float:
    """Of the helper or a tool that it runs, without the files that it maps. 0 for any other."""
    with suppress(OSError, KeyError):
        lines = (process / "status").read_text(errors="replace").splitlines()
        status = {name: value.split() for name, _, value in (x.partition(":") for x in lines)}
        if status["Name"] in (["launchfit"], ["nvdisasm"]):
            return sum(int(status[each][0]) for each in ("RssAnon", "RssShmem")) * 1024 / 1e6
    return 0


def run_watched(command: Sequence[str], environment: Mapping[str, str]) -> tuple[str, str, float]:
    """Returns its output, its errors, and launchfit's peak megabytes, sampled every 5 ms."""
    earlier = set(Path("/proc").glob("[0-9]*"))
    peak = 0.0
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None:
            peak = max(peak, sum(map(own_megabytes, set(Path("/proc").glob("[0-9]*")) - earlier)))
            time.sleep(0.005)
        output, errors = process.communicate()
    return output, errors, peak
