"""Synthetic sweeps to time: a file for each setting, whose skill peaks in the middle of a grid."""

import math
import sys
from pathlib import Path

import numpy as np
import polars as pl


def tables(settings, rows, share=0.2):
    """Yields each setting's depth, rate and table."""
    rng = np.random.default_rng(0)
    y, common = (rng.random(rows) < share).astype(np.int64), rng.normal(size=rows)
    side = math.ceil(settings**0.5)
    for depth, rate in (divmod(at, side) for at in range(settings)):
        skill = 1.6 - 1.8 * ((depth / side - 0.6) ** 2 + (rate / side - 0.4) ** 2)
        score = 1 / (1 + np.exp(1.5 - skill * y - 0.8 * common - 0.6 * rng.normal(size=rows)))
        yield depth + 1, (rate + 1) / 100, pl.DataFrame({"id": np.arange(rows), "y_true": y, "y_score": score})


def write_sweep(folder: Path, settings, rows, suffix):
    (folder / "runs").mkdir(parents=True)
    for depth, rate, table in tables(settings, rows):
        getattr(table, f"write_{suffix}")(folder / "runs" / f"depth{depth}_lr{rate:g}.{suffix}")
    path = f"runs/depth{{depth}}_lr{{lr}}.{suffix}"
    (folder / "report.yaml").write_text(f'predictions: {{path: "{path}", label: y_true, score: y_score}}\n')
    return folder


if __name__ == "__main__":
    write_sweep(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
