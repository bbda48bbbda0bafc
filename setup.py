"""The Python package. It is a setup.py because JetPack 4's pip 9 reads nothing else."""

import runpy
import tempfile
from pathlib import Path
from typing import List

from setuptools import setup

NATIVE_FOLDERS = ("include", "kernels")


def files_in(folder: str) -> List[str]:
    """Older setuptools have no recursive patterns."""
    return [str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()]


# By default setuptools would build in CMake's folder, and pack whatever an earlier run left there.
with tempfile.TemporaryDirectory() as scratch:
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
        options={"build": {"build_base": scratch}},
        zip_safe=False,
    )
