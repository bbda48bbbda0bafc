"""Runs clang-tidy on every file of a build, CUDA files included.

clang does not take nvcc's flags, so each command is reduced to its includes, macros and standard.
Files that the build compiles as one are linted as one. Their texts are joined, since some checks
and the analyser look only at the main file.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TORCH_FOLDERS = ("python", "tests/python", "examples/torch_extension")
# The analyser's steps in one function. Its own limit is 225,000, and takes five times as long.
MAX_NODES = 20000


def tracked(*patterns: str) -> list[str]:
    names = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    return [str(ROOT / name) for name in names.split()]


def expand_option_files(words: list[str], directory: Path) -> list[str]:
    """Inlines the files in which CMake's Makefiles pass include paths to nvcc."""
    expanded: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--options-file":
            expanded += shlex.split((directory / next(rest)).read_text())
        else:
            expanded.append(word)
    return expanded


def clang_flags(entry: dict[str, str]) -> list[str]:
    words = expand_option_files(shlex.split(entry["command"]), Path(entry["directory"]))
    flags: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "-isystem":
            flags += [word, next(rest)]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D", "-std=", "-fno-exceptions")):
            flags.append(word)
    if entry["file"].endswith(".cu"):
        nvcc = next(word for word in words if word.endswith("nvcc"))
        toolkit = Path(nvcc).resolve().parent.parent
        flags += ["-x", "cuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-nocudalib"]
        flags += ["-Wno-unknown-cuda-version", "-isystem", f"{toolkit}/include/cccl"]
        flags += ["-isystem", str(ROOT / ".ci" / "clang_cuda")]
    return flags


def members_of(file: str) -> tuple[str, ...]:
    if "/Unity/" not in file:
        return (file,)
    names = re.findall('#include "(.*)"', Path(file).read_text())
    return tuple(str(Path(name).resolve()) for name in names)


def join(files: tuple[str, ...], mirror: Path) -> tuple[Path, list[str]]:
    """Writes them as one file, under the first one's .clang-tidy. Returns each line's origin."""
    lines: list[str] = []
    origins: list[str] = []
    for file in files:
        included = {line for line in lines if line.startswith("#include")}
        for number, line in enumerate(Path(file).read_text().splitlines(), start=1):
            lines.append("" if line in included else line)
            origins.append(f"{file}:{number}")
    joined = mirror / Path(files[0]).relative_to(ROOT)
    joined = joined.with_stem(f"{joined.stem}_and_{len(files) - 1}_more")
    joined.parent.mkdir(parents=True, exist_ok=True)
    joined.write_text("\n".join(lines) + "\n")
    return joined, origins


def lint(files: tuple[str, ...], flags: list[str], mirror: Path) -> bool:
    main_file, origins = join(files, mirror) if len(files) > 1 else (Path(files[0]), [])
    budget = ["-Xclang", "-analyzer-config", "-Xclang", f"max-nodes={MAX_NODES}"]
    command = ["clang-tidy", "--quiet", str(main_file), "--", *flags, *budget]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    output = result.stdout + result.stderr
    if origins:
        place = re.escape(str(main_file)) + r":(\d+)"
        output = re.sub(place, lambda found: origins[int(found[1]) - 1], output)
    if result.returncode != 0:
        print(output, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("only", nargs="*", help="lint only files whose path holds one of these")
    parser.add_argument(
        "--torch", type=Path, help="PyTorch's folder, to lint the code that uses it"
    )
    arguments = parser.parse_args()

    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    ours = set(tracked("*.cpp", "*.cu"))
    units: dict[tuple[str, ...], list[str]] = {}
    for entry in sorted(entries, key=lambda each: -len(members_of(each["file"]))):
        files = tuple(file for file in members_of(entry["file"]) if file in ours)
        if files and not set(files) <= {file for unit in units for file in unit}:
            units[files] = clang_flags(entry)
    # A few CUDA files are compiled outside the build's targets, and borrow the kernels' flags.
    kernel_flags = units[(str(ROOT / "kernels" / "upsample" / "upsample.cu"),)]
    for file in tracked("*.cu", *(f":!{folder}" for folder in TORCH_FOLDERS)):
        if not any(file in unit for unit in units):
            units[(file,)] = [*kernel_flags, "-std=c++14"]
    if arguments.torch:
        include = arguments.torch / "include"
        headers = (include, include / "torch/csrc/api/include", sysconfig.get_path("include"))
        torch_flags = [*kernel_flags, "-std=c++17", *(f"-isystem{folder}" for folder in headers)]
        sources = (f"{folder}/*.{kind}" for folder in TORCH_FOLDERS for kind in ("cpp", "cu"))
        units.update({(file,): torch_flags for file in tracked(*sources)})
    if arguments.only:
        units = {
            unit: flags
            for unit, flags in units.items()
            if any(part in file for part in arguments.only for file in unit)
        }

    mirror = arguments.build.resolve() / "joined"
    for settings in map(Path, tracked("*.clang-tidy")):
        copy = mirror / settings.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(settings, copy)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda unit: lint(unit, units[unit], mirror), units))
    files_linted = {file for unit in units for file in unit}
    print(f"clang-tidy: {len(files_linted)} files; {sum(clean)} of {len(clean)} units are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
