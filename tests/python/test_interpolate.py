"""`interpolate` against `F.interpolate`, and inside the rest of PyTorch."""

import random
import re

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.autograd import forward_ad
from torch.utils._python_dispatch import TorchDispatchMode

from launchfit.torch import interpolate, load

DTYPES = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
LAYOUTS = [torch.contiguous_format, torch.channels_last]


class RecordOps(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.namespaces = set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.namespaces.add(func.namespace)
        return func(*args, **(kwargs or {}))


def double_it(image):
    return interpolate(image, scale_factor=2, mode="bilinear")


def with_gradient(function, image, upstream=None):
    image = image.detach().requires_grad_()
    result = function(image)
    (gradient,) = torch.autograd.grad(result, image, result if upstream is None else upstream)
    return result.detach(), gradient


def random_tensor(rng, shape, **options):
    """Dense in either layout, or a view that is not."""
    n, c, h, w = shape
    return rng.choice(
        [
            lambda: torch.randn(shape, **options),
            lambda: torch.randn(n, h, w, c, **options).permute(0, 3, 1, 2),
            lambda: torch.randn(n, c, w, h, **options).transpose(2, 3),
            lambda: torch.randn(n, c + 1, 2 * h, w + 3, **options)[:, 1:, ::2, 3:],
            lambda: torch.randn(n, h, w + 1, c + 2, **options).permute(0, 3, 1, 2)[:, 2:, :, 1:],
            lambda: torch.randn(n, 1, h, 1, **options).expand(shape),
        ]
    )()


def random_options(rng, height, width):
    options = {"mode": "bilinear", "align_corners": rng.choice([None, False, True])}
    if rng.random() < 0.5:
        sizes = [rng.randint(1, 150), (rng.randint(1, 90), rng.randint(1, 300)), [height, width]]
        return {**options, "size": rng.choice(sizes)}
    scales = [rng.uniform(1.01 / side, 4) for side in (height, width)]
    return {
        **options,
        "scale_factor": rng.choice([2, max(scales), scales]),
        "recompute_scale_factor": rng.choice([None, False, True]),
    }


def assert_within_rounding(actual, expected, terms):
    """One rounding to the result's type, and those of the coordinates and of each term's sum."""
    step = torch.finfo(expected.dtype).eps * max(1.0, expected.abs().max().item())
    torch.testing.assert_close(
        actual.to(expected.dtype),
        expected,
        rtol=torch.finfo(actual.dtype).eps,
        atol=(256 + terms) * step,
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_random_calls_match_pytorch(gpu, dtype):
    rng = random.Random(DTYPES.index(dtype))
    # PyTorch adds up its 16-bit gradients in 16 bits, so its float32 ones are the reference.
    wide = torch.promote_types(dtype, torch.float32)
    for _ in range(150):
        shape = (rng.randint(1, 3), rng.choice([1, 3, 8, 19, 32]), *rng.choices(range(1, 50), k=2))
        image = random_tensor(rng, shape, dtype=dtype, device=gpu)
        options = random_options(rng, *shape[2:])
        print(shape, image.stride(), options)
        like = F.interpolate(image, **options)
        upstream = random_tensor(rng, like.shape, dtype=dtype, device=gpu)

        with RecordOps() as recorded:
            ours = with_gradient(lambda x, o=options: interpolate(x, **o), image, upstream)
        theirs = with_gradient(
            lambda x, o=options: F.interpolate(x, **o), image.to(wide), upstream.to(wide)
        )
        assert "launchfit" in recorded.namespaces
        assert (ours[0].dtype, ours[0].stride()) == (like.dtype, like.stride())
        assert_within_rounding(ours[0], theirs[0], terms=4)
        assert_within_rounding(ours[1], theirs[1], terms=4 * like.numel() / image.numel())


def test_an_empty_batch_and_numpy_sizes_work(gpu):
    with RecordOps() as recorded:
        image = torch.empty(0, 3, 4, 5, device=gpu)
        result = interpolate(image, (np.int64(6), np.int32(7)), mode="bilinear")
    assert result.shape == (0, 3, 6, 7)
    assert "launchfit" in recorded.namespaces


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((2, 3, 5, 7), {}),
        ((2, 3, 5, 7), {"mode": "bicubic"}),
        ((2, 3, 5, 7), {"mode": "bilinear", "antialias": True}),
        ((2, 3, 7), {"mode": "linear"}),
    ],
)
def test_what_we_do_not_implement_goes_to_pytorch(gpu, shape, options):
    image = torch.randn(shape, device=gpu)
    with RecordOps() as recorded:
        result = interpolate(image, 4, **options)
    assert recorded.namespaces == {"aten"}
    assert torch.equal(result, F.interpolate(image, 4, **options))


def test_function_transforms_and_forward_mode_go_to_pytorch(gpu):
    images = torch.randn(2, 1, 3, 5, 7, device=gpu)
    torch.testing.assert_close(torch.vmap(double_it)(images)[1], double_it(images[1]))
    gradient = torch.func.grad(lambda x: double_it(x).sum())(images[0])
    torch.testing.assert_close(gradient, torch.full_like(gradient, 4))
    with forward_ad.dual_level():
        tangent = forward_ad.unpack_dual(double_it(forward_ad.make_dual(*images))).tangent
    torch.testing.assert_close(tangent, double_it(images[1]))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size": 2, "scale_factor": 2},
        {"size": (2, 3, 4)},
        {"size": (2.5, 3)},
        {"size": 2, "recompute_scale_factor": True},
    ],
)
def test_malformed_calls_get_pytorchs_errors(gpu, options):
    image = torch.randn(1, 3, 5, 7, device=gpu)
    with pytest.raises((ValueError, TypeError)) as theirs:
        F.interpolate(image, mode="bilinear", **options)
    with pytest.raises(theirs.type, match=re.escape(str(theirs.value))):
        interpolate(image, mode="bilinear", **options)


def test_the_op_takes_a_scale_of_zero_or_less_as_absent_and_refuses_nan(gpu):
    load("interpolate")
    op = torch.ops.launchfit.upsample_bilinear2d
    image = torch.randn(1, 3, 5, 7, device=gpu)
    assert torch.equal(op(image, [8, 9], False, 0.0, -1.0), op(image, [8, 9], False))
    with pytest.raises(RuntimeError, match="scale_w is nan"):
        op(image, [8, 9], False, None, float("nan"))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["upsample_bilinear2d", "upsample_bilinear2d_backward"])
def test_opcheck(gpu, name, layout):
    load("interpolate")
    image = torch.randn(2, 3, 5, 7, device=gpu).contiguous(memory_format=layout).requires_grad_()
    op = getattr(torch.ops.launchfit, name).default
    for arguments in ([[9, 4], True], [[8, 11], False, 1.6, 1.6]):
        assert set(torch.library.opcheck(op, (image, *arguments)).values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    "options", [{"size": (7, 3), "align_corners": True}, {"scale_factor": (1.6, 0.7)}]
)
def test_first_and_second_gradients(gpu, options):
    image = torch.randn(1, 2, 4, 5, dtype=torch.float64, device=gpu, requires_grad=True)

    def function(x):
        return interpolate(x, mode="bilinear", **options)

    assert torch.autograd.gradcheck(function, image)
    assert torch.autograd.gradgradcheck(function, image)


@pytest.mark.parametrize(("dynamic", "layout"), [(False, LAYOUTS[0]), (True, LAYOUTS[1])])
def test_it_compiles_as_one_graph(gpu, dynamic, layout):
    def model(x):
        return interpolate(double_it(x).relu(), x.shape[2:], mode="bilinear", align_corners=True)

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=dynamic)
    for shape in [(2, 3, 5, 7), (4, 3, 9, 6)] if dynamic else [(2, 3, 5, 7)]:
        image = torch.randn(shape, device=gpu).contiguous(memory_format=layout)
        torch.testing.assert_close(with_gradient(compiled, image), with_gradient(model, image))


def test_the_compiled_graph_holds_our_op(gpu):
    targets = []

    def backend(graph, _):
        targets.extend(node.target for node in graph.graph.nodes)
        return graph

    torch.compiler.reset()
    torch.compile(double_it, fullgraph=True, backend=backend)(torch.randn(1, 3, 5, 7, device=gpu))
    assert torch.ops.launchfit.upsample_bilinear2d.default in targets


@pytest.mark.parametrize("dtype", DTYPES)
def test_autocast_gives_pytorchs_type(gpu, dtype):
    image = torch.randn(1, 3, 5, 7, dtype=dtype, device=gpu)
    with torch.autocast(gpu.type):
        expected = F.interpolate(image, scale_factor=2, mode="bilinear")
        torch.testing.assert_close(double_it(image), expected)


def test_both_directions_replay_from_a_cuda_graph(gpu):
    image = torch.randn(2, 3, 5, 7, device=gpu)
    with_gradient(double_it, image)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = with_gradient(double_it, image)
    image.normal_()
    graph.replay()
    torch.testing.assert_close(captured, with_gradient(double_it, image), rtol=0, atol=0)


def test_it_runs_on_the_current_stream(gpu):
    image = torch.zeros(2, 3, 5, 7, device=gpu)
    double_it(image)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)  # A launch on another stream would overtake the fill.
        result = double_it(image.fill_(3))
    torch.cuda.synchronize()
    assert result.eq(3).all()


def test_gradients_repeat_with_deterministic_algorithms_on(gpu):
    image = torch.randn(2, 8, 9, 11, dtype=torch.float16, device=gpu)

    def run():
        return with_gradient(lambda x: interpolate(x, (211, 307), mode="bilinear"), image)[1]

    expected = run()
    torch.use_deterministic_algorithms(True)
    try:
        assert all(torch.equal(run(), expected) for _ in range(20))
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize("size", [(24, 32), (48, 64), (36, 48), (17, 29), (6, 8), (12, 40)])
@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("backward", [False, True])
def test_infinities_reach_what_they_weigh_on_and_no_further_than_in_pytorch(
    gpu, size, align_corners, backward
):
    def apply(resample, values):
        if not backward:
            return resample(values, size, mode="bilinear", align_corners=align_corners)
        image = torch.zeros(64, 2, 12, 16, device=gpu, requires_grad=True)
        result = resample(image, size, mode="bilinear", align_corners=align_corners)
        return torch.autograd.grad(result, image, values)[0]

    marked = torch.rand(64, 2, *(size if backward else (12, 16)), device=gpu) < 0.02
    values = torch.where(marked, torch.inf, 1.0)
    ours, theirs = (~apply(each, values).isfinite() for each in (interpolate, F.interpolate))
    weighed_on = apply(F.interpolate, marked.float()) > 1e-5
    assert weighed_on.any()
    assert not (weighed_on & ~ours).any()
    assert not (ours & ~theirs).any()
