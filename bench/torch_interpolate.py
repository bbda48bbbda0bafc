"""Times launchfit.torch.interpolate beside eager PyTorch and torch.compile, on the 28 standard
cases, on a tiny tensor, and in a training step. It needs a GPU, and torchvision for the last."""

import argparse
import functools
import itertools
import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier, Lock
from typing import Any, NamedTuple
from unittest import mock

import torch
import torch.nn.functional as F

import launchfit.torch
from torch_timing import cold_seconds

Resample = Callable[[torch.Tensor], torch.Tensor]
Timings = dict[str, tuple[float, float]]  # Forward and backward seconds, by contender.


class Case(NamedTuple):
    shape: tuple[int, ...]
    size: tuple[int, ...]
    half: bool
    channels_last: bool

    def __str__(self) -> str:
        shape, size = ("x".join(map(str, sides)) for sides in (self.shape, self.size))
        return f"{shape} to {size} {'half' if self.half else 'float'} " + (
            "nhwc" if self.channels_last else "nchw"
        )

    def image(self) -> torch.Tensor:
        layout = torch.channels_last if self.channels_last else torch.contiguous_format
        dtype = torch.float16 if self.half else torch.float32
        return torch.empty(self.shape, dtype=dtype, device="cuda", memory_format=layout).normal_()


def standard_cases() -> list[Case]:
    header = Path(__file__).with_name("upsample_shapes.hpp").read_text(encoding="utf-8")
    listing = header.split("standard_shapes()")[1].split(";")[0]
    numbers = tuple(int(number) for number in re.findall(r"\d+", listing))
    shapes = [numbers[start : start + 6] for start in range(0, len(numbers), 6)]
    options = itertools.product(shapes, (False, True), (False, True))
    return [Case(shape[:4], shape[4:], half, interleaved) for shape, half, interleaved in options]


def contenders(size: tuple[int, ...], compiled: bool) -> dict[str, Resample]:
    def eager(image: torch.Tensor) -> torch.Tensor:
        return F.interpolate(image, size, mode="bilinear")

    def ours(image: torch.Tensor) -> torch.Tensor:
        return launchfit.torch.interpolate(image, size, mode="bilinear")

    functions: dict[str, Resample] = {"launchfit": ours, "eager": eager}
    if compiled:
        functions["compiled"] = torch.compile(eager, fullgraph=True, dynamic=False)
    return functions


def time_both_ways(resample: Resample, image: torch.Tensor, runs: int) -> tuple[float, float]:
    def backward_seconds() -> float:
        leaf = image.detach().requires_grad_()
        result = resample(leaf)
        upstream = torch.randn_like(result)
        return cold_seconds(lambda: torch.autograd.grad(result, leaf, upstream))

    forward = statistics.median(cold_seconds(lambda: resample(image)) for _ in range(runs))
    return forward, statistics.median(backward_seconds() for _ in range(runs))


def time_cases(cases: list[Case], all_compiled: Barrier, gpu: Lock) -> dict[Case, Timings]:
    """Workers compile side by side, and then take turns on an otherwise idle machine."""
    torch._dynamo.config.recompile_limit = 4 * len(cases)
    functions = {case: contenders(case.size, compiled=True) for case in cases}

    def time_case(case: Case, runs: int) -> Timings:
        image = case.image()
        timings = {name: time_both_ways(f, image, runs) for name, f in functions[case].items()}
        del image
        torch.cuda.empty_cache()
        return timings

    try:
        for case in cases:
            check(functions[case], case.image())
            time_case(case, runs=1)
    except BaseException:
        all_compiled.abort()
        raise
    all_compiled.wait()
    with gpu:
        return {case: time_case(case, runs=5) for case in cases}


def check(functions: dict[str, Resample], image: torch.Tensor) -> None:
    ours, theirs = (functions[name](image[:1]) for name in ("launchfit", "eager"))
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-3)


def report_standard_cases(jobs: int) -> None:
    cases = standard_cases()
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(jobs, context) as pool:
        barrier, lock = manager.Barrier(jobs), manager.Lock()
        work = [pool.submit(time_cases, cases[job::jobs], barrier, lock) for job in range(jobs)]
        failures = [failure for job in work if (failure := job.exception())]
        if failures:
            raise min(failures, key=lambda failure: "Barrier" in type(failure).__name__)
        timings = {case: timing for job in work for case, timing in job.result().items()}

    for way, direction in enumerate(("forward", "backward")):
        print(f"\n{direction + ', microseconds':<46}{'launchfit':>10}{'eager':>10}{'compiled':>10}")
        for case in cases:
            print(
                f"{case!s:<46}" + "".join(f"{t[way] * 1e6:10.0f}" for t in timings[case].values())
            )
        for rival in ("eager", "compiled"):
            gains = [each[rival][way] / each["launchfit"][way] for each in timings.values()]
            mean, least = statistics.geometric_mean(gains), min(gains)
            print(f"{direction} over {rival}: geometric mean {mean:.2f}x, least {least:.2f}x")


def in_turns(runs: dict[str, Callable[[], object]], rounds: int, calls: int) -> dict[str, float]:
    """The median wall time per call, with the contenders taking turns. Round one is a warm-up."""
    samples: dict[str, list[float]] = {name: [] for name in runs}
    for _, (name, run) in itertools.product(range(rounds + 1), runs.items()):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        torch.cuda.synchronize()
        samples[name].append((time.perf_counter() - start) / calls)
    return {name: statistics.median(seconds[1:]) for name, seconds in samples.items()}


def report_tiny_tensor() -> None:
    for requires_grad in (False, True):
        image = torch.randn(1, 1, 4, 4, device="cuda", requires_grad=requires_grad)
        functions = contenders((8, 8), compiled=False)
        seconds = in_turns({n: functools.partial(f, image) for n, f in functions.items()}, 30, 200)
        costs = ", ".join(f"{name} {each * 1e6:.1f}" for name, each in seconds.items())
        print(f"microseconds per call on 1x1x4x4, {requires_grad=}: {costs}")


def report_training_step() -> None:
    from torchvision.models.segmentation import deeplabv3_resnet50

    model = deeplabv3_resnet50(weights_backbone=None, num_classes=21, aux_loss=True)
    model.to("cuda", memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)
    images = torch.randn(8, 3, 520, 520, device="cuda").to(memory_format=torch.channels_last)
    labels = torch.randint(21, (8, 520, 520), device="cuda")

    def step(interpolate: Callable[..., Any]) -> None:
        with (
            mock.patch.object(F, "interpolate", interpolate),
            torch.autocast("cuda", torch.bfloat16),
        ):
            losses = [F.cross_entropy(scores, labels) for scores in model(images).values()]
        torch.autograd.backward(losses)
        optimizer.step()
        optimizer.zero_grad()

    functions = {"launchfit": launchfit.torch.interpolate, "eager": F.interpolate}
    seconds = in_turns({name: functools.partial(step, f) for name, f in functions.items()}, 7, 2)
    costs = ", ".join(f"{name} {each * 1e3:.1f}" for name, each in seconds.items())
    print(f"milliseconds per step of DeepLabV3-ResNet50, 8x3x520x520, bfloat16 autocast: {costs}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("standard", "tiny", "training"))
    parser.add_argument(
        "--jobs",
        type=int,
        choices=range(1, 29),
        default=1,
        metavar="N",
        help="processes that compile at once; each takes about 4 GB of GPU memory",
    )
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a GPU.")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    if arguments.only in (None, "standard"):
        report_standard_cases(arguments.jobs)
    if arguments.only in (None, "tiny"):
        report_tiny_tensor()
    if arguments.only in (None, "training"):
        report_training_step()


if __name__ == "__main__":
    main()
