"""`launchfit run` on PyTorch, torchvision, CuPy and Triton. It needs a GPU, and the command on the
PATH. This file is also the program that is run."""

import json
import re
import shutil
import subprocess
import sys

import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(
    not torch.cuda.is_available() or not shutil.which("launchfit"), reason="no GPU or no command"
)


def run_model(name, output):
    import torchvision

    torch.manual_seed(0)
    options = {"box_score_thresh": 0.0} if "rcnn" in name else {}
    with torch.no_grad(), torch.profiler.profile() as profile:
        model = torchvision.models.get_model(name, weights=None, weights_backbone=None, **options)
        result = model.cuda().eval()(torch.rand(2, 3, 240, 320).cuda())
        torch.cuda.synchronize()
    profile.export_chrome_trace(output + ".json")
    results = result if isinstance(result, list) else [result]
    torch.save([tensor for each in results for tensor in each.values()], output)


def run_operators(output):
    from torchvision import ops

    torch.manual_seed(0)
    image = torch.rand(2, 18, 40, 50).cuda()
    corners = torch.rand(300, 2).cuda() * 20
    boxes = torch.cat([corners, corners + 1 + torch.rand(300, 2).cuda() * 15], 1)
    offsets, weights = torch.rand(2, 18, 38, 48).cuda(), torch.rand(4, 18, 3, 3).cuda()
    pools = (ops.roi_align, ops.roi_pool, ops.ps_roi_align, ops.ps_roi_pool)
    results = [pool(image, [boxes, boxes], 3) for pool in pools]
    results += [
        ops.nms(boxes, torch.rand(300).cuda(), 0.5),
        ops.deform_conv2d(image, offsets, weights),
    ]
    torch.save(results, output)


def run_cupy():
    import cupy

    source = """extern "C" __global__ void fill(int* out) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = i; }"""
    out = cupy.zeros(4096, dtype="int32")
    cupy.RawKernel(source, "fill")((4,), (1024,), (out,))
    assert (out.get() == range(4096)).all()


def run_triton():
    values = torch.arange(4096.0).cuda()
    assert torch.equal(torch.compile(lambda x: 2 * x + 1)(values).cpu(), 2 * values.cpu() + 1)


def run_rank():
    assert torch.ones(4096, device="cuda").cpu().sum() == 4096


def under_launchfit(options, *arguments, starter=()):
    """Returns its report, and the counts of launches and of those that were split."""
    command = ["launchfit", "run", *options, "--", sys.executable, *starter, __file__, *arguments]
    report = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    assert report.returncode == 0, report.stderr
    print(report.stderr.splitlines()[-1])
    counts = re.search(r"(\d+) launch(?:es)?, (\d+) split, (?:\d+ \w+, )?0 failed", report.stderr)
    return report.stderr, *map(int, counts.groups())


@pytest.mark.parametrize(
    "name", ["deeplabv3_mobilenet_v3_large", "fcn_resnet50", "maskrcnn_resnet50_fpn"]
)
def test_splitting_all_that_may_be_split_changes_no_bit(name, tmp_path):
    pytest.importorskip("torchvision")
    alone, split = str(tmp_path / "alone"), str(tmp_path / "split")
    subprocess.run([sys.executable, __file__, "model", name, alone], check=True)
    report, launches, splits = under_launchfit(["--rescue", "always"], "model", name, split)

    assert splits > 0
    assert "upsample_bilinear2d" in report
    expected = torch.load(alone)
    assert all(tensor.numel() > 0 for tensor in expected)
    for ours, theirs in zip(torch.load(split), expected, strict=True):
        assert ours.cpu().numpy().tobytes() == theirs.cpu().numpy().tobytes()
    events = json.loads((tmp_path / "split.json").read_text())["traceEvents"]
    assert launches == sum(event.get("cat") == "kernel" for event in events)


@pytest.mark.parametrize("remedy", ["split", "renumber", "bound"])
def test_torchvisions_operators_give_the_same_bits_under_each_remedy(remedy, tmp_path):
    pytest.importorskip("torchvision")
    alone, forced = str(tmp_path / "alone"), str(tmp_path / "forced")
    subprocess.run([sys.executable, __file__, "operators", alone], check=True)
    # The wheel's only PTX is for a newer GPU, so twins need torchvision to be built from source.
    report, *_ = under_launchfit(["--rescue", "always", "--remedy", remedy], "operators", forced)
    if remedy != "split" and "a twin from" not in report:
        pytest.skip("this torchvision has no PTX for this GPU")
    assert "roi_align_forward" in report
    for ours, theirs in zip(torch.load(forced), torch.load(alone), strict=True):
        assert torch.equal(ours, theirs)


def test_a_model_runs_within_a_boards_limits(tmp_path):
    pytest.importorskip("torchvision")
    options = ["--device", "jetson-tx2", "--record", str(tmp_path / "trace.json")]
    _, launches, _ = under_launchfit(options, "model", "fcn_resnet50", str(tmp_path / "out"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event["args"]["launches"] for event in events) == launches
    upsampling = next(event for event in events if "upsample_bilinear2d" in event["name"])
    assert upsampling["args"]["library"].endswith("libtorch_cuda.so")


def test_a_cupy_kernel_is_split():
    pytest.importorskip("cupy")
    assert "fill was launched" in under_launchfit(["--rescue", "always"], "cupy")[0]


def test_a_triton_kernel_is_seen_and_left_whole(tmp_path):
    pytest.importorskip("triton")
    options = ["--rescue", "always", "--record", str(tmp_path / "trace.json")]
    assert "triton_" not in under_launchfit(options, "triton")[0]
    assert '"triton_' in (tmp_path / "trace.json").read_text()


def test_every_rank_of_torchrun_is_seen():
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node", "3", "--master-port", "29877"]
    assert under_launchfit([], "rank", starter=torchrun)[1] == 3


if __name__ == "__main__":
    globals()["run_" + sys.argv[1]](*sys.argv[2:])
