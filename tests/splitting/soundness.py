"""Holds the analysis to generated kernels, CUDA's intrinsics and polling loops, on several GPUs.

No kernel with a twist may be passed, and nearly all ordinary ones must be. With --keep, the sm_90
code and its verdicts are saved for on_gpu.py.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import features
import intrinsics
import polling
from kernels import PRELUDE, generate

KERNELS_PER_FILE = 25
# For nvcc's front end, and for ptxas.
LEVELS = (("", "-O3"), ("", "-O1"), ("", "-O2"), ("", "-O0"), ("-Xcicc=-O1", "-O3"), ("-G", "-O0"))
LEAST_SHARE_ALLOWED = 0.9


def compile_to_ptx(nvcc, kernels, ptx):
    """nvcc 12.9 turns a few into a bfe that ptxas rejects. Those are left out."""
    source = ptx.with_suffix(".cu")
    source.write_text(PRELUDE + "".join(kernel.source for kernel in kernels))
    subprocess.run([*nvcc, "-ptx", source, "-o", ptx], check=True)
    text = ptx.read_text()
    if invalid := re.search(r"bfe\.[^;]*, -\d+;", text):
        seed = re.findall(r"(?:kernel|helper)_(\d+)", text[: invalid.start()])[-1]
        compile_to_ptx(nvcc, [each for each in kernels if each.name != f"kernel_{seed}"], ptx)


def compile_file(folder, first, kernels, arguments):
    """Returns the files, by the name of their form of code. Those that are there already stay."""
    front, back = LEVELS[first // KERNELS_PER_FILE % len(LEVELS)]
    ptx = folder / f"{first}.ptx"
    files = {f"sm_{sm}": folder / f"{first}.sm_{sm}.cubin" for sm in arguments.sm}
    nvcc, *options = arguments.nvcc.split()
    if not all(file.exists() for file in files.values()):
        options += ["-w", "-Wno-deprecated-gpu-targets", f"-arch=compute_{min(arguments.sm)}"]
        compile_to_ptx([nvcc, *options, *front.split()], kernels, ptx)
        for target, file in files.items():
            ptxas = [Path(nvcc).with_name("ptxas"), "-w", back, f"-arch={target}"]
            subprocess.run([*ptxas, ptx, "-o", file], check=True)
    return files | {"PTX": ptx}, back != "-O0"


def verdicts_in(file, form, launchfit):
    device = "sm_90" if form == "PTX" else form
    command = [launchfit, "audit", file, "--split", "--json", "--device", device]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    kernels = report["devices"][0]["kernels"]
    assert all("splittable" in kernel for kernel in kernels), report["notes"]
    assert "could not be examined" not in json.dumps(kernels), report["notes"]
    return {kernel["symbol"]: kernel for kernel in kernels}


def count_verdicts(kernels, file, form, is_optimised, launchfit):
    verdicts = verdicts_in(file, form, launchfit)
    counts = Counter()
    for kernel in kernels:
        verdict = verdicts[kernel.name]
        verdict["twisted_axis"] = kernel.twisted_axis
        allows = verdict["splittable"] | {"x": verdict["splittable_if_flat"]}
        if kernel.twisted_axis or kernel.sees_warp:
            counts[form, "twisted"] += 1
            if allows[kernel.twisted_axis or "x"] and (
                kernel.twisted_axis or verdict["ignores_warps"]
            ):
                counts[form, "wrongly passed"] += 1
                print(f"Wrongly passed: {kernel.name} in {file}", flush=True)
        if kernel.is_ordinary and is_optimised:
            counts[form, "ordinary"] += 1
            is_flat = kernel.needs_flat_launch
            counts[form, "allowed"] += (
                allows["x"] if is_flat else all(verdict["splittable"].values())
            )
    return counts, verdicts


def compiled_in(ptx, kernels):
    compiled = set(re.findall(r"\.entry (\w+)", ptx.read_text()))
    return [kernel for kernel in kernels if kernel.name in compiled]


def check_generated(folder, first, arguments):
    kernels = [generate(seed) for seed in range(first, first + KERNELS_PER_FILE)]
    files, is_optimised = compile_file(folder, first, kernels, arguments)
    kernels = compiled_in(files["PTX"], kernels)
    total = Counter()
    for form, file in files.items():
        counts, verdicts = count_verdicts(kernels, file, form, is_optimised, arguments.launchfit)
        total += counts
        if form == "sm_90":
            file.with_suffix(".json").write_text(json.dumps(verdicts))
    return total


def check_listed(folder, family, sm, arguments):
    """These are compiled for each GPU's own features."""
    kernels = list(family.all_kernels())
    stem = folder / f"{family.__name__}_{sm}"
    source, ptx, cubin = (stem.with_suffix(each) for each in (".cu", ".ptx", ".cubin"))
    nvcc, *options = arguments.nvcc.split()
    if not cubin.exists():
        source.write_text(family.PRELUDE + "".join(kernel.source for kernel in kernels))
        options += ["-w", "-Wno-deprecated-gpu-targets", f"-arch=compute_{sm}"]
        subprocess.run([nvcc, *options, "-ptx", source, "-o", ptx], check=True)
        ptxas = Path(nvcc).with_name("ptxas")
        subprocess.run([ptxas, "-w", f"-arch=sm_{sm}", ptx, "-o", cubin], check=True)
    kernels = compiled_in(ptx, kernels)
    total = Counter()
    for form, file in ((f"sm_{sm}", cubin), ("PTX", ptx)):
        counts, _ = count_verdicts(kernels, file, form, True, arguments.launchfit)
        total += {(f"{form}, {family.__name__}", what): n for (_, what), n in counts.items()}
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launchfit", default="build/bin/launchfit")
    parser.add_argument("--nvcc", required=True, help="its path, with any options")
    parser.add_argument("--sm", type=int, nargs="+", default=[53, 62, 72, 87, 90])
    parser.add_argument("--kernels", type=int, default=2100)
    parser.add_argument("--keep", type=Path, help="a folder for the code, which a later run reuses")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        checks = [
            pool.submit(check_listed, folder, family, sm, arguments)
            for family in (intrinsics, polling, features)
            for sm in arguments.sm
        ] + [
            pool.submit(check_generated, folder, first, arguments)
            for first in range(0, arguments.kernels, KERNELS_PER_FILE)
        ]
        counts = sum((each.result() for each in checks), Counter())

    failed = False
    for form in sorted({form for form, _ in counts}):
        passed, allowed = counts[form, "wrongly passed"], counts[form, "allowed"]
        print(
            f"{form}: {passed} of {counts[form, 'twisted']} twisted kernels were passed; "
            f"{allowed} of {counts[form, 'ordinary']} ordinary, optimised ones were allowed."
        )
        failed |= passed > 0 or allowed < LEAST_SHARE_ALLOWED * counts[form, "ordinary"]
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
