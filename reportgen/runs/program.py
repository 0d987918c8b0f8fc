"""What decides the numbers, besides the input."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_128_digest


@cache
def program() -> bytes:
    """A digest of the code itself, since a checkout changes without a new version number, and of its libraries."""
    root = Path(__file__).parents[1]
    paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    code = b"\0".join((root / path).read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return xxh3_128_digest(code + f"{np.__version__} {pl.__version__}".encode())
