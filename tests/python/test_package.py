from pathlib import Path

import pytest
from programs import REPOSITORY, run

import launchfit


def test_get_include_holds_every_header():
    def headers(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.hpp")}

    installed = headers(Path(launchfit.get_include()))
    assert Path("launchfit/torch.hpp") in installed
    assert installed == headers(REPOSITORY / "include")


def test_get_include_does_not_import_torch():
    code = "import launchfit, sys; launchfit.get_include(); print('torch' in sys.modules)"
    assert run(code) == "False\n"


def test_the_package_has_the_headers_version():
    metadata = pytest.importorskip("importlib.metadata")
    assert launchfit.__version__ == metadata.version("launchfit")
