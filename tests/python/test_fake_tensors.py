"""What the compiler sees of resampling. None of this needs a GPU."""

import inspect

import pytest
import torch
import torch.nn.functional as F
from programs import run
from torch._subclasses import FakeTensorMode

from launchfit.torch import interpolate, load


@pytest.fixture
def op():
    load("interpolate")
    return torch.ops.launchfit.upsample_bilinear2d


def test_interpolate_has_the_signature_of_pytorchs():
    def parameters(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert parameters(interpolate) == parameters(F.interpolate)


def test_cpu_tensors_go_to_pytorch_even_when_we_have_taken_its_place(monkeypatch):
    image = torch.rand(2, 3, 5, 7)
    layer = torch.nn.Upsample(scale_factor=2, mode="bilinear")
    expected = layer(image)
    monkeypatch.setattr(F, "interpolate", interpolate)
    assert torch.equal(layer(image), expected)


def test_the_first_use_may_be_inside_a_compiled_function(op):
    code = """
import torch, launchfit.torch

@torch.compile(fullgraph=True, backend="aot_eager")
def model(image):
    launchfit.torch.load("interpolate")
    return torch.ops.launchfit.upsample_bilinear2d(image, [5, 6], True)

print(model(torch.empty(1, 2, 3, 4, device="meta")).shape)
"""
    assert "torch.Size([1, 2, 5, 6])" in run(code)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_the_fake_result_and_its_gradient_keep_the_layout(op, layout):
    with FakeTensorMode():
        image = torch.empty(2, 3, 5, 7, device="meta", memory_format=layout).requires_grad_()
        result = op(image, [10, 9], False)
        (gradient,) = torch.autograd.grad(result, image, torch.empty_like(result))
    assert result.stride() == torch.empty(2, 3, 10, 9, memory_format=layout).stride()
    assert (gradient.shape, gradient.stride()) == (image.shape, image.stride())


@pytest.mark.parametrize(
    ("shape", "size", "cause"),
    [((3, 5, 7), [2, 2], "takes a 4-D tensor"), ((1, 3, 5, 7), [2, 0], "must be positive")],
)
def test_bad_sizes_are_named(op, shape, size, cause):
    with pytest.raises(RuntimeError, match=cause):
        op(torch.empty(shape, device="meta"), size, False)
