"""Only reads the two columns of every file in FOLDER/runs, as fast as polars can.

python benchmarks/floor.py FOLDER
"""

import sys
from pathlib import Path

import polars as pl

if __name__ == "__main__":
    paths = sorted((Path(sys.argv[1]) / "runs").iterdir())
    getattr(pl, f"scan_{paths[0].suffix[1:]}")(paths).select("y_true", "y_score").collect()
