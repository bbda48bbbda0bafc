"""Times torch.softmax on the shapes of a result file, beside that file's times. Run it straight
after scripts/bench, on the same GPU."""

import json
import re
import statistics
import sys
from pathlib import Path

import torch

from figures import Figures, Row, parser_for
from torch_timing import cold_seconds, gpu_and_pytorch


def pytorch_seconds(rows: int, columns: int, dtype: torch.dtype) -> float:
    matrix = torch.empty(rows, columns, dtype=dtype, device="cuda").uniform_(-1, 1)
    matrix.softmax(1)
    return statistics.median(cold_seconds(lambda: matrix.softmax(1)) for _ in range(9))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("result", type=Path, help="a file from scripts/bench")
    arguments = parser.parse_args()
    figures = Figures("Softmax beside PyTorch", gpu_and_pytorch(), arguments)
    result = json.loads(arguments.result.read_bytes())
    context = result["context"]["launchfit"]
    if context["emulated"] or context["gpu"] != torch.cuda.get_device_name():
        sys.exit(f"That result is emulated, or not from this {torch.cuda.get_device_name()}.")

    timings: list[Row] = []
    for case in result["benchmarks"]:
        found = re.match(r"reduce/softmax\w*/(\d+)x(\d+)/(float|half)", case["name"])
        if found and "share_of_floor" in case and "label" not in case:
            rows, columns, kind = found.groups()
            ours = case["real_time"]
            theirs = 1e6 * pytorch_seconds(int(rows), int(columns), getattr(torch, kind))
            timings.append((f"{rows} x {columns} {kind}", (ours, theirs, theirs / ours)))
    figures.add(("rows x columns", "launchfit, µs", "PyTorch", "times as fast"), timings)


if __name__ == "__main__":
    main()
