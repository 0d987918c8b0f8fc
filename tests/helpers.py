"""Small data and slow, obvious oracles that share nothing with the code under test."""

import html
import json
import math
import operator
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import yaml

COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_IMPERATIVE = re.compile(r"((?<!in )(?<!no )(?<!<)\b[Uu]se [^`]|Recommend).{0,60}")
LESS_IS_BETTER = {"fpr", "fnr", "corner_distance", "cost", "flag_rate", "lr_negative"}


@dataclass
class Ran:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def results(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        assert self.code in (0, 3), self.err
        return json.loads((self.folder / "results.json").read_text(), parse_constant=refuse)

    @property
    def decided(self):
        """The action, its reasons and the exit code."""
        decision = self.results["decision"]
        return decision["action"], decision["reasons"], self.code

    def fails_with(self, *phrases):
        assert self.code == 2, self.out
        assert all(phrase in self.err for phrase in phrases), self.err
        assert "Traceback" not in self.err


def write(path, content):
    """Text, bytes, or a dict of columns in the format that the name says."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".yaml" and isinstance(content, dict | list):
        content = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    if isinstance(content, dict):
        frame = pl.DataFrame(content, strict=False)
        frame.write_parquet(path) if path.suffix == ".parquet" else frame.write_csv(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def config(path="p.csv", predictions=None, **keys):
    entry = {"path": path, "label": "y", "score": "s"} | (predictions or {})
    return {"predictions": {key: value for key, value in entry.items() if value is not None}, **keys}


def sweep(skills, rows=400, share=0.3, seed=0):
    """Labels, and for each skill scores that lie that many standard deviations higher for positives."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < share).astype(int)
    return y, [skill * y + rng.normal(size=rows) for skill in skills]


def classified(classes, skill, rows=400, seed=0):
    """Labels from 0, of unequal frequency, and a probability for each class."""
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(classes), (rng.random(rows - classes) ** 1.5 * classes).astype(int)]
    raised = np.exp(rng.normal(size=(rows, classes)) + skill * np.eye(classes)[y])
    return y, raised / raised.sum(axis=1, keepdims=True)


def night(date, skills=(1.2, 1.8), rows=1500, shift=0.0):
    """A day's predictions for each depth, in a dated folder."""
    y, scores = sweep(skills, rows, seed=int(date.replace("-", "")))
    for depth, s in enumerate(scores, 1):
        write(f"days/{date}/d{depth}.csv", {"id": np.arange(rows), "y": y, "s": s + shift})
    return y, [s + shift for s in scores]


def deploy():
    """As users do: by copying the rule out of the report's folder."""
    return str(write("deployed/rule.json", Path("out/rule.json").read_bytes()))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port=None, **environment):
    """Runs a process, and all that it starts, for the length of the block. Waits until it listens on `port`."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        list(map(str, command)), env=os.environ | environment, start_new_session=True, **quiet
    ) as process:
        try:
            deadline = time.monotonic() + 120
            while port and not _listens(port):
                assert process.poll() is None, "the server stopped"
                assert time.monotonic() < deadline, "the server did not start"
                time.sleep(0.1)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def assert_one_decision(ran):
    """stdout, the exit code, the page, the summary, the history and rule.json all repeat results.json."""
    results = ran.results
    action, headline = results["decision"]["action"], results["decision"]["text"]
    page = html.unescape(re.sub(r"</?code>", "`", (ran.folder / "report.html").read_text()))
    page_one, summary = page.partition("<section")[0], (ran.folder / "summary.md").read_text().replace("\\", "")
    assert ran.out.splitlines()[0] == re.search(r'class="headline[^>]*>(.*?)</p>', page_one)[1] == headline
    assert f"**{headline}**" in summary
    assert json.loads(max(ran.folder.glob("history/*.json")).read_text())["action"] == action

    assert headline.startswith("Do not ship") == (action == "hold")
    assert headline.startswith("Keep the rule in use") == (action == "keep")
    for text in (page_one.partition("<main>")[2], summary, ran.err):
        assert action == "ship" or not (found := _IMPERATIVE.search(text)), found[0]
    assert action == "ship" or "Recommended" not in page
    has_failed = (
        any(not gate["passed"] for gate in results["gates"]) or results["recommendation"]["status"] == "infeasible"
    )
    assert ran.code == (3 if action == "hold" or has_failed else 0)

    assert (ran.folder / "rule.json").exists() == (action != "hold")
    if action != "hold":
        rule = json.loads((ran.folder / "rule.json").read_text())
        told = results["recommendation" if action == "ship" else "baseline"]
        assert rule["params"] == told["params"]
        points = told.get("classes") or {"": told["point"]}
        saved = rule.get("classes") or dict.fromkeys(points, rule)
        assert all(saved[name].get("review", {}).items() <= points[name].get("review", {}).items() for name in points)
        assert all(
            saved[name][key] == points[name][key] for name in points for key in ("kind", "threshold", "direction")
        )


def kinds(results):
    return [finding["kind"] for finding in results["findings"]]


def cells(point):
    return tuple(point[name] for name in ("tp", "fp", "fn", "tn"))


def aucs(results):
    return [setting["auc"]["value"] for setting in results["settings"]]


def tally(y, flagged, weights=None):
    y, flagged = np.asarray(y, bool), np.asarray(flagged, bool)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    return tuple(float(weights[mask].sum()) for mask in (y & flagged, ~y & flagged, y & ~flagged, ~y & ~flagged))


def duel_auc(y, s):
    pos, neg = ([score for label, score in zip(y, s, strict=True) if bool(label) == side] for side in (True, False))
    return float(Fraction(sum(2 * int(p > n) + int(p == n) for p in pos for n in neg), 2 * len(pos) * len(neg)))


def textbook_metrics(tp, fp, fn, tn, beta=1, cost_fp=1, cost_fn=1):
    def over(top, bottom):
        return top / bottom if bottom else None

    n, tpr, tnr = tp + fp + fn + tn, tp / (tp + fn), tn / (tn + fp)
    luck = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / n**2
    return {
        "recall": tpr,
        "specificity": tnr,
        "precision": over(tp, tp + fp),
        "npv": over(tn, tn + fn),
        "fpr": 1 - tnr,
        "fnr": 1 - tpr,
        "accuracy": (tp + tn) / n,
        "balanced_accuracy": (tpr + tnr) / 2,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "fbeta": (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp),
        "mcc": over(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "kappa": ((tp + tn) / n - luck) / (1 - luck),
        "youden": tpr + tnr - 1,
        "corner_distance": math.hypot(1 - tpr, 1 - tnr),
        "cost": (cost_fp * fp + cost_fn * fn) / n,
        "flag_rate": (tp + fp) / n,
        "lr_positive": over(tpr, 1 - tnr),
        "lr_negative": over(1 - tpr, tnr),
    }


def brute_force_best(y, s, by, conditions=(), weights=None, **stakes):
    """The counts at the best of all thresholds, or None if none meets the conditions."""
    s = np.asarray(s)
    points = [tally(y, flagged, weights) for flagged in [np.zeros(len(s)), *(s >= cut for cut in np.unique(s))]]
    scored = [(counts, textbook_metrics(*counts, **stakes)) for counts in points]
    scored = [
        (counts, metrics)
        for counts, metrics in scored
        if metrics[by] is not None
        and all(metrics[m] is not None and COMPARE[op](round(metrics[m], 11), bound) for m, op, bound in conditions)
    ]
    sign = 1 if by in LESS_IS_BETTER else -1
    for cost in (lambda c, m: sign * m[by], lambda c, m: m["corner_distance"], lambda c, m: c[0] + c[1]):
        least = min((cost(*each) for each in scored), default=0)
        scored = [each for each in scored if cost(*each) <= least + 1e-12]
    return scored[0][0] if scored else None
