"""Times launchfit.torch.interpolate beside eager PyTorch and torch.compile, on the 28 standard
cases, on a tiny tensor, and in a training step. It needs a GPU, and torchvision for the last."""

import functools
import itertools
import multiprocessing
import re
import statistics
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
from figures import Figures, Row, parser_for
from torch_timing import cold_seconds, gpu_and_pytorch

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
    header = (Path(__file__).parents[1] / "suites/upsample_shapes.hpp").read_text(encoding="utf-8")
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


def report_standard_cases(jobs: int, figures: Figures) -> None:
    cases = standard_cases()
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(jobs, context) as pool:
        barrier, lock = manager.Barrier(jobs), manager.Lock()
        work = [pool.submit(time_cases, cases[job::jobs], barrier, lock) for job in range(jobs)]
        failures = [failure for job in work if (failure := job.exception())]
        if failures:
            raise min(failures, key=lambda failure: "Barrier" in type(failure).__name__)
        timings = {case: timing for job in work for case, timing in job.result().items()}

    summary: list[Row] = []
    for way, direction in enumerate(("forward", "backward")):
        figures.add(
            (direction, "launchfit, µs", "eager", "compiled"),
            ((str(case), [1e6 * each[way] for each in timings[case].values()]) for case in cases),
        )
        for rival in ("eager", "compiled"):
            gains = [each[rival][way] / each["launchfit"][way] for each in timings.values()]
            summary.append(
                (f"{direction}, over {rival}", (statistics.geometric_mean(gains), min(gains)))
            )
    figures.add(("times as fast", "geometric mean", "least"), summary)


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


def report_tiny_tensor(figures: Figures) -> None:
    rows: list[Row] = []
    for label, requires_grad in (("without a gradient", False), ("recording a gradient", True)):
        image = torch.randn(1, 1, 4, 4, device="cuda", requires_grad=requires_grad)
        functions = contenders((8, 8), compiled=False)
        seconds = in_turns({n: functools.partial(f, image) for n, f in functions.items()}, 30, 200)
        rows.append((label, [1e6 * each for each in seconds.values()]))
    figures.add(("a call on 1 x 1 x 4 x 4", "launchfit, µs", "eager"), rows)


def report_training_step(figures: Figures) -> None:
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
    figures.add(
        ("a training step", "launchfit, ms", "eager"),
        [("DeepLabV3-ResNet50", [1e3 * each for each in seconds.values()])],
    )


def main() -> None:
    parser = parser_for(__doc__)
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
    figures = Figures("interpolate in PyTorch", gpu_and_pytorch(), arguments)
    if arguments.only in (None, "standard"):
        report_standard_cases(arguments.jobs, figures)
    if arguments.only in (None, "tiny"):
        report_tiny_tensor(figures)
    if arguments.only in (None, "training"):
        report_training_step(figures)


if __name__ == "__main__":
    main()
