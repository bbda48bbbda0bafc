"""Gives the errors in a driver_types.h the numbers that they have in an older libcudart.

Usage: renumber_errors.py LIBCUDART HEADER. Errors that the library does not know are removed.
"""

import ctypes
import re
import sys
from pathlib import Path


def main() -> None:
    name_of = ctypes.CDLL(sys.argv[1]).cudaGetErrorName
    name_of.restype = ctypes.c_char_p
    names = {code: name_of(code).decode() for code in range(1000)}
    errors = ",\n".join(f"{name} = {code}" for code, name in names.items() if name.isalnum())

    header = Path(sys.argv[2])
    pattern = r"(enum __device_builtin__ cudaError\s*\{).*?\n\};"
    text, count = re.subn(pattern, rf"\1\n{errors}\n}};", header.read_text(), flags=re.DOTALL)
    if count != 1:
        sys.exit(f"{header} does not define cudaError once.")
    header.write_text(text)


if __name__ == "__main__":
    main()
