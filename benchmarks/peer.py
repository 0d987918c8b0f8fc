"""The scripts that people write in place of reportgen.

    python benchmarks/peer.py FOLDER polars|sklearn [--report]

For each file in FOLDER/runs: the AUC, the average precision and the point nearest the corner. `polars` is an
expert's way and `sklearn` the usual one. --report adds two figures and a table, as HTML and PDF.
"""

import json
import sys
from pathlib import Path

import numpy as np


def polars_curves(path):
    import polars as pl

    label, score = pl.col("y_true").cast(pl.Int32), pl.col("y_score")
    ranked = getattr(pl, f"scan_{path.suffix[1:]}")(path).select(label, score).sort(score, descending=True)
    totals = ranked.select(score, hits=label.cum_sum(), alarms=(1 - label).cum_sum())
    cuts, hits, alarms = (each.to_numpy() for each in totals.filter(score.ne_missing(score.shift(-1))).collect())
    roc, precision = (alarms / alarms[-1], hits / hits[-1]), hits / (hits + alarms)
    area = np.trapezoid(roc[1], roc[0]) + roc[0][0] * roc[1][0] / 2
    return cuts, roc, (roc[1], precision), area, precision @ np.diff(roc[1], prepend=0)


def sklearn_curves(path):
    import pandas as pd
    from sklearn.metrics import auc, precision_recall_curve, roc_curve

    table = getattr(pd, f"read_{path.suffix[1:]}")(path)
    columns = table["y_true"].to_numpy(), table["y_score"].to_numpy()
    *roc, cuts = roc_curve(*columns)
    precision, recall, _ = precision_recall_curve(*columns)
    return cuts, roc, (recall, precision), auc(*roc), precision[:-1] @ -np.diff(recall)


def summary(path, curves):
    cuts, roc, pr, area, average_precision = curves(path)
    gaps = roc[0] ** 2 + (1 - roc[1]) ** 2
    at = gaps.argmin()
    figures = {"auc": area, "ap": average_precision, "threshold": cuts[at], "distance": gaps[at] ** 0.5}
    lines = [[axis[:: max(len(axis) // 500, 1)].copy() for axis in line] for line in (roc, pr)]
    return path.stem, {name: float(value) for name, value in figures.items()}, lines


def report(ranked, folder):
    from base64 import b64encode
    from io import BytesIO

    from jinja2 import Template
    from matplotlib.figure import Figure
    from weasyprint import HTML

    def picture(which):
        axes, image = Figure(figsize=(6, 6)).subplots(), BytesIO()
        drawn = [axes.plot(*lines[which])[0] for _, _, lines in ranked]
        axes.legend(drawn[:10], [name for name, _, _ in ranked[:10]], loc="lower right")
        axes.figure.savefig(image, dpi=150)
        return b64encode(image.getvalue()).decode()

    page = Template(
        "<h1>Sweep</h1>{% for each in pictures %}<img width=600 src='data:image/png;base64,{{ each }}'>{% endfor %}"
        "<table>{% for name, figures, _ in ranked %}<tr><td>{{ name }}"
        "{% for value in figures.values() %}<td>{{ value | round(4) }}{% endfor %}{% endfor %}</table>"
    ).render(pictures=[picture(0), picture(1)], ranked=ranked[:50])
    (folder / "peer.html").write_text(page)
    HTML(string=page).write_pdf(folder / "peer.pdf")


if __name__ == "__main__":
    folder, curves = Path(sys.argv[1]), {"polars": polars_curves, "sklearn": sklearn_curves}[sys.argv[2]]
    ranked = sorted(
        (summary(path, curves) for path in (folder / "runs").iterdir()), key=lambda each: each[1]["distance"]
    )
    if "--report" in sys.argv:
        report(ranked, folder)
    print(json.dumps({"name": ranked[0][0], **ranked[0][1]}))
