"""Writes the textbook confusion matrix as rows: TP 35, FN 5, FP 15, TN 45."""

from pathlib import Path

CELLS = {"yes,yes": 35, "yes,no": 5, "no,yes": 15, "no,no": 45}

path = Path(__file__).parent.parent / "configs" / "data" / "textbook.csv"
path.write_text("actual,predicted\n" + "".join(f"{cell}\n" * count for cell, count in CELLS.items()))
