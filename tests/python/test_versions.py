"""What must hold on every PyTorch from 1.10 on, and on Python 3.6. None of it needs a GPU."""

import stat

import pytest
import torch
import torch.nn.functional as F
from programs import run

from launchfit.torch import BuildError, _features, _toolchain, interpolate, load, matmul

HAS_MATMUL = tuple(map(int, torch.__version__.split(".")[:2])) >= (2, 1)
SM_90 = "-gencode=arch=compute_90,code=sm_90"
SM_90A = "-gencode=arch=compute_90a,code=sm_90a"
SM_80 = "-gencode=arch=compute_80,code=sm_80"


@pytest.fixture
def meta_as_cuda(monkeypatch):
    """Takes tensors without data through our Python, our op and its gradient."""
    monkeypatch.setattr(torch.Tensor, "is_cuda", property(lambda tensor: tensor.is_meta))


def without_data(*shape, **options):
    return torch.empty(shape, device="meta", **options).requires_grad_()


def is_ours(result):
    return "differentiable" in result.grad_fn.name()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize(
    "options",
    [
        {"size": (9, 4), "align_corners": True},
        {"scale_factor": 1.6},
        {"scale_factor": (2, 0.7), "recompute_scale_factor": True},
    ],
)
def test_interpolate_and_its_gradients_have_pytorchs_shapes(meta_as_cuda, options, layout):
    image = without_data(2, 3, 5, 7, memory_format=layout)
    on_cpu = torch.zeros(2, 3, 5, 7).contiguous(memory_format=layout)
    expected = F.interpolate(on_cpu, mode="bilinear", **options)
    result = interpolate(image, mode="bilinear", **options)
    assert is_ours(result)
    assert (result.shape, result.stride()) == (expected.shape, expected.stride())

    upstream = without_data(*result.shape)
    (gradient,) = torch.autograd.grad(result, image, upstream, create_graph=True)
    assert is_ours(gradient)
    assert gradient.shape == image.shape
    assert torch.autograd.grad(gradient, upstream, image)[0].shape == result.shape


@pytest.mark.skipif(_features.VERSION < (2, 4), reason="an older PyTorch gets no binding")
def test_an_eager_call_skips_torch_ops_unless_a_mode_is_watching(meta_as_cuda, monkeypatch):
    seen = []

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    image = without_data(2, 3, 5, 7)
    with Watch():
        interpolate(image, (9, 4), mode="bilinear")
    assert torch.ops.launchfit.upsample_bilinear2d.default in seen

    monkeypatch.setattr(torch.ops.launchfit, "upsample_bilinear2d", None)
    assert is_ours(interpolate(image, (9, 4), mode="bilinear"))
    with pytest.raises(RuntimeError, match=r"must be positive\.$"):
        interpolate(image, (9, 0), mode="bilinear")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_goes_to_pytorch_is_called_as_this_version_expects():
    image = torch.rand(2, 3, 5, 7)
    for mode in ("nearest", "bilinear"):
        assert torch.equal(interpolate(image, 4, mode=mode), F.interpolate(image, 4, mode=mode))
    assert torch.equal(matmul(image, image.transpose(2, 3)), image @ image.transpose(2, 3))


def test_autocast_widens_our_resampling_where_it_widens_pytorchs():
    def is_widened(op):
        kernels = torch._C._dispatch_dump(op).splitlines()
        return any(line.startswith(("Autocast:", "AutocastCUDA:")) for line in kernels)

    load("interpolate")
    assert is_widened("aten::sum")
    assert is_widened("launchfit::upsample_bilinear2d") == is_widened("aten::upsample_bilinear2d")


@pytest.mark.skipif(not HAS_MATMUL, reason="matmul needs PyTorch 2.1")
def test_matmul_and_its_gradients_have_pytorchs_shapes(meta_as_cuda):
    left, right = without_data(4, 3), without_data(3, 5)
    product = matmul(left, right)
    assert is_ours(product)
    gradients = torch.autograd.grad(product, (left, right), without_data(4, 5))
    assert [tuple(each.shape) for each in (product, *gradients)] == [(4, 5), (4, 3), (3, 5)]
    assert matmul(without_data(2, 1, 4, 3), without_data(6, 3, 5)).shape == (2, 6, 4, 5)


@pytest.mark.skipif(HAS_MATMUL, reason="this PyTorch is new enough")
def test_an_op_that_needs_a_newer_pytorch_says_which(meta_as_cuda):
    load()
    with pytest.raises(BuildError, match=r"matmul needs PyTorch 2\.1 or later, and this is 1\."):
        matmul(without_data(4, 3), without_data(3, 5))


@pytest.mark.parametrize(
    ("version", "message"),
    [("1.9.0", "needs PyTorch 1.10 or later"), ("2.0.0+nv23.05", "needs PyTorch 2.1 or later")],
)
def test_an_older_pytorch_is_named_before_anything_is_built(tmp_path, version, message):
    code = f"import torch; torch.__version__ = {version!r}\n"
    code += "import launchfit.torch; launchfit.torch.load('matmul')"
    assert f"{message}, and this is {version}" in run(code, 1, TORCH_EXTENSIONS_DIR=tmp_path)
    assert not list(tmp_path.iterdir())


def test_nvidias_version_names_are_understood():
    assert _features.version_in("2.1.0a0+41361538.nv23.06") == (2, 1)


@pytest.mark.parametrize(
    ("op", "nvcc", "expected"),
    [("matmul", (12, 4), SM_90), ("matmul", (12, 5), SM_90A), ("interpolate", (13, 0), SM_90)],
)
def test_hopper_gets_sm_90a_code_from_cuda_12_5_on(monkeypatch, op, nvcc, expected):
    monkeypatch.delenv("TORCH_CUDA_ARCH_LIST", raising=False)
    monkeypatch.setattr(_toolchain, "architectures", lambda: "8.0;9.0")
    assert _toolchain.architecture_flags(op, nvcc) == [SM_80, expected]


@pytest.mark.parametrize(
    ("nvcc", "usable"), [((12, 6), (12, 1)), ((12, 0), (12, 0)), ((13, 0), (13, 0))]
)
def test_the_ops_keep_to_the_runtime_that_pytorch_brings(monkeypatch, nvcc, usable):
    monkeypatch.setattr(torch.version, "cuda", "12.1")
    assert _toolchain.usable_version(nvcc) == usable


def test_only_a_newer_nvcc_builds_again(tmp_path):
    def output_with(release, status):
        nvcc = tmp_path / "bin" / "nvcc"
        nvcc.parent.mkdir(exist_ok=True)
        nvcc.write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {release}, V0'\n")
        nvcc.chmod(stat.S_IRWXU)
        # With no compiler, the attempt ends as soon as it has been decided on.
        code = "import launchfit.torch; launchfit.torch.load('interpolate')"
        return run(code, status, CUDA_HOME=tmp_path, CXX="no-such-compiler")

    load("interpolate")
    major, minor = _toolchain.nvcc_version()
    assert "launchfit" not in output_with(f"{major - 1}.9", 0)
    assert "no-such-compiler is missing" in output_with(f"{major}.{minor + 1}", 1)
