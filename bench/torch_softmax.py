"""Times torch.softmax on the shapes of a result file, beside that file's times. Run it straight
after scripts/bench, on the same GPU."""

import argparse
import json
import re
import statistics
import sys
from pathlib import Path

import torch

from torch_timing import cold_seconds


def pytorch_seconds(rows: int, columns: int, dtype: torch.dtype) -> float:
    matrix = torch.empty(rows, columns, dtype=dtype, device="cuda").uniform_(-1, 1)
    matrix.softmax(1)
    return statistics.median(cold_seconds(lambda: matrix.softmax(1)) for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="a file from scripts/bench")
    result = json.loads(parser.parse_args().result.read_bytes())
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a GPU.")
    context = result["context"]["launchfit"]
    if context["emulated"] or context["gpu"] != torch.cuda.get_device_name():
        sys.exit(f"That result is emulated, or not from this {torch.cuda.get_device_name()}.")

    print(f"{'microseconds':<26}{'launchfit':>10}{'PyTorch':>10}{'gain':>8}")
    for case in result["benchmarks"]:
        found = re.match(r"reduce/softmax\w*/(\d+)x(\d+)/(float|half)", case["name"])
        if found and "share_of_floor" in case and "label" not in case:
            rows, columns, kind = found.groups()
            ours = case["real_time"]
            theirs = 1e6 * pytorch_seconds(int(rows), int(columns), getattr(torch, kind))
            print(
                f"{f'{rows} x {columns} {kind}':<26}{ours:10.1f}{theirs:10.1f}{theirs / ours:8.2f}"
            )


if __name__ == "__main__":
    main()
