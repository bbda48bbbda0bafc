"""The package for Python 3.6 and 3.7, such as JetPack 4's. Newer ones use pyproject.toml."""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from setuptools import setup

NATIVE_FOLDERS = ("include", "kernels")


def files_in(folder: str) -> List[str]:
    """Older setuptools have no recursive patterns."""
    return [str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()]


def with_the_command(scratch: Path) -> Dict[str, Any]:
    """Builds it, and returns the arguments that install it, or a note in its place."""
    if not {"install", "bdist_wheel"} & set(sys.argv):
        return {}
    # With these two at hand, the script asks for no root.
    if shutil.which(os.environ.get("CXX", "c++")) and shutil.which("make"):
        environment = dict(os.environ, LAUNCHFIT_BUILD_DIR=str(scratch / "cmake"))
        if subprocess.call(["scripts/install", str(scratch)], env=environment) == 0:
            built = [scratch / "bin" / "launchfit", *scratch.glob("lib*/launchfit/*.so")]
            return {
                "data_files": [
                    (str(each.parent.relative_to(scratch)), [str(each)]) for each in built
                ],
                "options": {"bdist_wheel": {"plat_name": "linux_" + os.uname().machine}},
            }
    return {} if shutil.which("launchfit") else {"scripts": ["python/building/launchfit"]}


# By default setuptools would build in CMake's folder, and pack whatever an earlier run left there.
with tempfile.TemporaryDirectory() as scratch:
    command = with_the_command(Path(scratch))
    setup(
        name="launchfit",
        version=runpy.run_path("python/launchfit/_sources.py")["version"](),
        description="Sizes CUDA launches from what the kernel uses and what the GPU has",
        long_description=Path("README.md").read_text(encoding="utf-8"),
        long_description_content_type="text/markdown",
        license="MIT",
        python_requires=">=3.6",
        extras_require={"torch": ["ninja", "setuptools", "torch>=1.10"]},
        packages=[
            "launchfit",
            "launchfit.torch",
            *(f"launchfit.native.{folder}" for folder in NATIVE_FOLDERS),
        ],
        package_dir={
            "": "python",
            **{f"launchfit.native.{folder}": folder for folder in NATIVE_FOLDERS},
        },
        package_data={
            "launchfit": ["py.typed"],
            "launchfit.torch": ["*.cpp", "*.hpp"],
            **{f"launchfit.native.{folder}": files_in(folder) for folder in NATIVE_FOLDERS},
        },
        options={"build": {"build_base": scratch + "/python"}, **command.pop("options", {})},
        zip_safe=False,
        **command,
    )
