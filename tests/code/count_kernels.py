"""Checks that the audit finds the kernels, architectures and registers that cuobjdump does, in what
an nvcc makes under each flag, or in given files."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = """
__device__ __noinline__ float helper_NAME(float x) { return x * x; }
template <int N> __global__ void template_NAME(float* out) { *out = helper_NAME(*out) + N; }
static __global__ void static_NAME(float* out) { *out = 1; }
extern "C" __global__ void plain_NAME(float* out) { *out = 2; }
void* addresses_NAME[] = {(void*)template_NAME<1>, (void*)template_NAME<2>,
                          (void*)static_NAME, (void*)plain_NAME};
"""
KERNELS_IN_SOURCE = 4
FLAGS = {
    "plain": "-c -arch=sm_80",
    "lineinfo": "-c -arch=sm_80 -lineinfo",
    "debug": "-c -arch=sm_80 -G",
    "relocatable": "-dc -arch=sm_80",
    "compressed": "-c -arch=sm_80 -Xfatbin=-compress-all",
    "virtual": "-c -gencode=arch=compute_75,code=sm_80",
    "ptx": "-c -gencode=arch=compute_80,code=compute_80",
    "lto": "-dc -gencode=arch=compute_80,code=lto_80",
}
# For an nvcc whose help has that word.
MORE_FLAGS = {
    "sm_35": {
        "kepler": "-c -Wno-deprecated-gpu-targets -arch=sm_80 -gencode=arch=compute_35,code=sm_35"
    },
    "--compress-mode": {
        mode: f"-c -arch=sm_80 -Xfatbin=-compress-all --compress-mode={mode}"
        for mode in ("size", "speed", "balance", "none")
    },
}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def build(nvcc, folder):
    """Each file that it made, with the kernels that have code in it, and whether it has LTO."""

    def run(*command):
        subprocess.run(command, cwd=folder, check=True)

    all_flags = dict(FLAGS)
    for word, more in MORE_FLAGS.items():
        all_flags |= more if word in output_of(nvcc[0], "--help") else {}
    files = {}
    for name, flags in all_flags.items():
        (folder / "kernels.cu").write_text(SOURCE.replace("NAME", name))
        run(*nvcc, *flags.split(), "-Xcompiler=-fPIC", "kernels.cu", "-o", f"{name}.o")
        files[f"{name}.o"] = (0, True) if name == "lto" else (KERNELS_IN_SOURCE, False)
    run("ar", "rc", "all.a", *files)
    files["all.a"] = ((len(all_flags) - 1) * KERNELS_IN_SOURCE, True)
    run("g++", "-shared", "plain.o", "lineinfo.o", "debug.o", "compressed.o", "-o", "four.so")
    files["four.so"] = (4 * KERNELS_IN_SOURCE, False)
    # A trimmed toolkit leaves out the library that links LTO code.
    if (Path(nvcc[0]).resolve().parents[1] / "nvvm/lib64").exists():
        run(*nvcc, "-dlink", "-dlto", "-arch=sm_80", "lto.o", "-o", "linked.o")
        files["linked.o"] = (KERNELS_IN_SOURCE, False)
    return files


def registers_by(cuobjdump, file):
    """Each kernel's symbol, architecture and registers."""
    found = set()
    for piece in output_of(cuobjdump, "--dump-resource-usage", file).split("arch = ")[1:]:
        usages = re.findall(r"Function (\S+):\s+REG:(\d+)", piece)
        found |= {(symbol, piece.split()[0], int(registers)) for symbol, registers in usages}
    return found


def check(launchfit, cuobjdump, file, has_lto=False):
    """Returns the kernels."""
    command = [launchfit, "audit", file, "--device", "a100", "--json"]
    audit = subprocess.run(command, capture_output=True, text=True, check=False)
    report = json.loads(audit.stdout) if audit.stdout else None
    kernels = report["devices"][0]["kernels"] if report else []
    is_incomplete = report is None or bool(report["not_judged"])
    where = f"{file} with {cuobjdump}: {audit.stderr}"

    assert "holds no CUDA kernel" not in audit.stderr, where
    assert is_incomplete == has_lto, where
    assert audit.returncode == 2 or not is_incomplete, where
    listing = output_of(cuobjdump, "--dump-elf-symbols", "--dump-ptx", file)
    listed = set(re.findall(r"(?:STO_ENTRY|\.entry)\s+([\w$]+)", listing))
    assert {each["symbol"] for each in kernels} == listed, where
    read = {(x["symbol"], x["architecture"], x["registers"]) for x in kernels if "registers" in x}
    assert read <= registers_by(cuobjdump, file), where
    return kernels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launchfit")
    parser.add_argument("cuobjdump")
    parser.add_argument("nvcc", nargs="?", help="its path, with any options")
    parser.add_argument("--files", nargs="*", default=[])
    arguments = parser.parse_args()
    for file in arguments.files:
        kernels = check(arguments.launchfit, arguments.cuobjdump, file)
        assert kernels, file
        print(f"{len(kernels)} kernels of {file} agree.")
    if not arguments.nvcc:
        return
    with tempfile.TemporaryDirectory() as folder:
        files = build(arguments.nvcc.split(), Path(folder))
        for name, (count, has_lto) in files.items():
            kernels = check(arguments.launchfit, arguments.cuobjdump, Path(folder, name), has_lto)
            assert len(kernels) == count, name
            if name == "virtual.o":
                assert {each["virtual_architecture"] for each in kernels} == {"compute_75"}
    print(f"{len(files)} files from {arguments.nvcc} agree.")


if __name__ == "__main__":
    main()
