"""Runs Python code in a process of its own, as a user would."""

import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def start(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        universal_newlines=True,
    )


def finish(process, status=0):
    output, _ = process.communicate(timeout=1200)
    assert process.returncode == status, output
    return output


def run(code, status=0, **environment):
    return finish(start(code, **environment), status)
