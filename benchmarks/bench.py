"""Times reportgen beside its peers, and rewrites the figures in docs/performance.md.

    python benchmarks/bench.py [PART...]

The parts are the functions that `main` lists. With none named, all are run.
"""

import json
import os
import platform
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sweeps import tables, write_sweep
from timing import COMMAND, ONLY_NUMBERS, in_turn, process, reportgen, seconds_of
from wide import CASES, DECISIONS, GROWTH, deciding, write_case

import reportgen as api

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs" / "performance.md"
GOALS = {(12, 2000): (None, 2), (48, 250_000): (3.5, 3.5), (1000, 5000): (3, 3), (1, 10_000_000): (1.5, 5)}
RATIOS = "| Work | Peer | Peer’s time | Our time | Ratio | Goal |\n|---|---|--:|--:|--:|--:|"


def ratio(work, peer, theirs, ours, goal):
    missed = " (missed)" * bool(theirs / ours < goal)
    return f"| {work} | {peer} | {theirs:.3g} s | {ours:.3g} s | {theirs / ours:.2f} | {goal}{missed} |"


def sweeps(scratch):
    yield RATIOS.replace("\n", " Reading alone |\n") + "--:|"
    for (settings, rows), (numbers_goal, report_goal) in GOALS.items():
        for suffix in ("csv", "parquet"):
            folder = write_sweep(scratch / "sweep", settings, rows, suffix)
            peer, size = (
                partial(process, sys.executable, HERE / "peer.py", folder),
                f"{settings:,} × {rows:,}, {suffix}",
            )
            (floor,) = in_turn(partial(process, sys.executable, HERE / "floor.py", folder), repeats=3)
            if numbers_goal:
                times = in_turn(partial(peer, "polars"), partial(reportgen, folder, *ONLY_NUMBERS))
                yield ratio(f"{size}, numbers", "polars script", *times, numbers_goal) + f" {floor:.2g} s |"
            times = in_turn(partial(peer, "sklearn", "--report"), partial(reportgen, folder), repeats=3)
            yield ratio(f"{size}, whole report", "scikit-learn script", *times, report_goal) + f" {floor:.2g} s |"
            shutil.rmtree(folder)


def kernel(scratch):
    import rapidstats
    import scors
    from sklearn.metrics import roc_auc_score

    yield RATIOS
    for rows in (1_000_000, 10_000_000):
        for share in (0.05, 0.5):
            ((_, _, table),) = tables(1, rows, share)
            y, s = table["y_true"].to_numpy() == 1, table["y_score"].to_numpy()
            calls = (scors.roc_auc, rapidstats.metrics.roc_auc, roc_auc_score, lambda y, s: api.roc(y, s).auc)
            *rust, usual, ours = in_turn(*(partial(call, y, s) for call in calls))
            work = f"`roc().auc`, {rows:,} rows, {share:.0%} positive"
            yield ratio(work, ("scors", "rapidstats")[np.argmin(rust)], min(rust), ours, 2)
            yield ratio(work, "`roc_auc_score`", usual, ours, 10)


def features(scratch):
    import rapidstats
    from sklearn.metrics import roc_auc_score
    from sklearn.neighbors import KNeighborsClassifier

    yield RATIOS
    ((_, _, table),) = tables(1, 10_000)
    y, s = table["y_true"].to_numpy(), table["y_score"].to_numpy()
    ours = partial(api.evaluate_scores, y, s, resamples=2000, figures=False)
    yield ratio(
        "2,000 resamples of 10,000 rows",
        "rapidstats",
        *in_turn(lambda: rapidstats.Bootstrap(2000).roc_auc(y, s), ours),
        10,
    )

    rng, ks, metrics = np.random.default_rng(0), [1, 3, 5, 9, 15, 21, 31, 51, 75, 101], ["euclidean", "manhattan"]
    y = rng.integers(2, size=50_000)
    x, names = rng.normal(size=(len(y), 8)) + 0.4 * y[:, None], list("abcdefgh")
    pl.DataFrame(x, names).with_columns(y=y).write_parquet(scratch / "p.parquet")
    entry = {"path": "p.parquet", "label": "y", "knn": {"features": names, "k": "{k}", "metric": "{metric}"}}
    (scratch / "report.yaml").write_text(json.dumps({"grid": {"k": ks, "metric": metrics}, "predictions": entry}))

    def loop():
        models = (KNeighborsClassifier(k, metric=metric, n_jobs=-1) for k in ks for metric in metrics)
        return [roc_auc_score(y, model.fit(x, y).predict_proba(None)[:, 1]) for model in models]

    yield ratio(
        "k-NN, 50,000 × 8, 20 settings, whole report",
        "scikit-learn loop",
        *in_turn(loop, partial(reportgen, scratch), repeats=1),
        5,
    )

    folder = write_sweep(scratch / "sweep", 48, 250_000, "csv")
    cached = partial(reportgen, folder, "--format", "json", cached=True)
    rounds = []
    for path in sorted((folder / "runs").iterdir())[::7]:
        shutil.rmtree(folder / "reports", ignore_errors=True)
        first = cached().seconds
        pl.read_csv(path).with_columns(pl.col("y_score").round(12)).write_csv(path)
        rounds.append((first, cached().seconds))
    yield ratio("Rerun with 1 of 48 files changed", "the first run", *np.median(rounds, axis=0), 3)


def recording(scratch):
    def search(how):
        shutil.rmtree(scratch / "runs", ignore_errors=True)
        return process(sys.executable, HERE / "searching.py", how, scratch / "runs")

    calls = [partial(search, how) for how in ("plain", "predicted_again", "recorded")]
    plain, again, recorded, report = in_turn(*calls, partial(reportgen, scratch / "runs"), repeats=3)
    yield RATIOS
    yield ratio("Search and record", "the search alone", plain, recorded, 0.95)
    yield ratio("Search, record and whole report", "search, then `cross_val_predict`", again, recorded + report, 1.8)


def scale(scratch):
    yield "| Settings × rows | Numbers | Peak memory | Whole report | Peak memory |\n|---|--:|--:|--:|--:|"
    sizes = [(1, 10**7, "csv"), (1, 10**7), (1, 10**8), (48, 250_000), (480, 250_000), (1000, 5000), (10_000, 5000)]
    for settings, rows, *suffix in sizes:
        folder = scratch / "sweep"
        # In a process of its own, or the children timed here would be charged with this one's memory.
        process(sys.executable, HERE / "sweeps.py", folder, settings, rows, *(suffix or ["parquet"]))
        costs = (reportgen(folder, *flags) for flags in (ONLY_NUMBERS, ()))
        cells = " | ".join(f"{cost.seconds:.2f} s | {cost.peak_bytes / 1e6:,.0f} MB" for cost in costs)
        yield f"| {settings:,} × {rows:,}{', CSV' * bool(suffix)} | {cells} |"
        shutil.rmtree(folder)


def cluster(scratch):
    from distributed import LocalCluster

    yield "| Rows in each file | Files timed | Cost of a file | 100,000 files on one core | On 100 cores |"
    yield "|--:|---|--:|--:|--:|"
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as workers:
        flags = ("--format", "json", "--set", "output.history=false", "--scheduler", workers.scheduler_address)
        for rows, few, many in ((5000, 500, 2500), (250_000, 48, 240)):
            seconds = []
            for settings in (few, few, many):  # the first also makes the worker load its libraries
                seconds.append(reportgen(write_sweep(scratch / "sweep", settings, rows, "parquet"), *flags).seconds)
                shutil.rmtree(scratch / "sweep")
            each = (seconds[2] - seconds[1]) / (many - few)
            times = f"{each * 1000:.1f} ms | {each * 100_000:,.0f} s | {each * 100_000 / 100:,.0f} s"
            yield f"| {rows:,} | {few} and {many:,} | {times} |"


def wide(scratch):
    yield "| Case | Command, small | Command, large | Python, small | Python, large |\n|---|--:|--:|--:|--:|"
    plain, folder = None, scratch / "case"
    for name, case in CASES.items():
        costs = []
        for settings, rows in ((6, 1500), (6 if name == "xlsx" else 20, 110_000)):
            scores = write_case(case, folder, settings, rows)
            per_score = (2_200_000 if rows > 2000 else settings * rows) / scores
            if rows < 2000 and per_score < 0.3:
                costs.append([np.nan, np.nan])
            else:
                calls = (partial(reportgen, folder), partial(api.evaluate, folder / "report.yaml"))
                costs.append([per_score * min(seconds_of(call) for _ in range(2)) for call in calls])
            shutil.rmtree(folder)
        cost = np.array(costs).T.ravel()
        plain = cost if plain is None else plain
        cells = [f"{each:.2f} s" for each in cost] if cost is plain else [f"{each:.1f}×" for each in cost / plain]
        yield f"| {name} | {' | '.join(cells)} |".replace("nan×", "–")


def growth(scratch):
    yield "| Usual size | Whole report | Peak memory | Ten times that: time | Memory |\n|---|--:|--:|--:|--:|"
    for name in GROWTH:
        costs = []
        for size in (0, 1):
            process(sys.executable, HERE / "wide.py", name, size, folder := scratch / "case")
            costs.append(reportgen(folder))
            shutil.rmtree(folder)
        (seconds, peak), times = costs[0], np.divide(costs[1], costs[0])
        yield f"| {name} | {seconds:.1f} s | {peak / 1e6:,.0f} MB | {times[0]:.1f}× | {times[1]:.1f}× |"


def decisions(scratch):
    yield "| 48 files of 250,000 rows | Scores to a row | Numbers | Whole report |\n|---|--:|--:|--:|"
    plain, folder = None, scratch / "case"
    for name, case in ({"plain": deciding()} | DECISIONS).items():
        scores = write_case(case, folder, 48, 250_000) // (48 * 250_000)
        cost = np.array(in_turn(partial(reportgen, folder, *ONLY_NUMBERS), partial(reportgen, folder), repeats=3))
        plain = cost if plain is None else plain
        cells = (
            [f"{each:.2f} s" for each in cost] if cost is plain else [f"{each:.1f}×" for each in cost / plain / scores]
        )
        shutil.rmtree(folder)
        yield f"| {name} | {scores} | {' | '.join(cells)} |"


def drafting(scratch):
    yield "| Files × rows | CSV | Parquet | JSON Lines |\n|---|--:|--:|--:|"
    for settings, rows in ((6, 1500), (1000, 1000), (10_000, 1000), (1, 10**6), (1, 10**7)):
        seconds = []
        for suffix in ("csv", "parquet", "ndjson"):
            folder = write_sweep(scratch / "sweep", settings, rows, suffix)
            seconds.append(process(COMMAND, "init", folder / "runs", "-o", folder / "drafted.yaml").seconds)
            shutil.rmtree(folder)
        yield f"| {settings:,} × {rows:,} | {' | '.join(f'{each:.2f} s' for each in seconds)} |"


def predicting(scratch):
    yield "| Rule | One row, array | One row, polars | 10,000,000 rows, array | 10,000,000 rows, polars |"
    yield "|---|--:|--:|--:|--:|"
    rules = ("conditions", "a review zone, by cost", "the top of 3 classes", "the top of 3 classes, with review")
    for name in (*rules, "3 labels"):
        write_case(DECISIONS[name], folder := scratch / "case", 1, 10_000)
        rule = api.evaluate(folder / "report.yaml", figures=False).rule
        scores = pl.read_csv(folder / "n0.csv").select(pl.col("^(y_score|p_.*)$"))
        cells = []
        for rows, calls, unit, per_second in ((1, 2000, "µs", 1e6), (10**7, 3, "ms", 1e3)):
            frame = scores.sample(rows, with_replacement=True, seed=0)
            for given in (frame.to_numpy(order="c") if frame.width > 1 else frame.to_series().to_numpy(), frame):
                cells.append(f"{in_turn(partial(rule.predict, given), repeats=calls)[0] * per_second:,.0f} {unit}")
        shutil.rmtree(folder)
        yield f"| {name.replace('conditions', 'a threshold')} | {' | '.join(cells)} |"


def main(names):
    # Those that measure memory come first: a child process is charged with what this one holds.
    every = (scale, growth, sweeps, kernel, features, recording, cluster, wide, decisions, drafting, predicting)
    parts = {part.__name__: part for part in every}
    text = DOCS.read_text()
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) if sys.platform == "linux" else None
    versions = f"Python {platform.python_version()}, NumPy {np.__version__} and polars {pl.__version__}"
    found = {
        "machine": f"Measured on {os.cpu_count()} cores ({cpu[1] if cpu else platform.machine()}), with {versions}."
    }
    for name in names or parts:
        with tempfile.TemporaryDirectory() as scratch:
            found[name] = "\n".join(print(line, flush=True) or line for line in parts[name](Path(scratch)))
    for name, table in found.items():
        text = re.sub(
            rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", lambda _, table=table: table + "\n", text, count=1
        )
    DOCS.write_text(text)


if __name__ == "__main__":
    main(sys.argv[1:])
