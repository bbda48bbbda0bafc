"""With PyTorch and launchfit installed: pip install --no-build-isolation ."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

import launchfit

setup(
    name="launchfit_example",
    version="1.0",
    ext_modules=[
        CUDAExtension(
            "launchfit_example",
            ["module.cpp", "before.cu", "after.cu"],
            include_dirs=[launchfit.get_include()],  # The one line that migrating adds here.
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
