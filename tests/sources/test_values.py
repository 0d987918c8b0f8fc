"""Values keep their spelling, and dates are put in order however they are written."""

import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import aucs, classified, config, sweep, write
from sklearn.metrics import roc_auc_score

import reportgen

Y, (POOR, GOOD) = sweep([0.5, 2], rows=200)
BOTH = [roc_auc_score(Y, POOR), roc_auc_score(Y, GOOD)]


def stacked(versions):
    write("p.csv", {"ver": np.repeat(versions, len(Y)), "y": np.tile(Y, 2), "s": np.r_[POOR, GOOD]})
    return config(grid={"ver": "auto"})


def in_files(versions):
    for version, scores in zip(versions, (POOR, GOOD), strict=True):
        write(f"v{version}.csv", {"y": Y, "s": scores})
    return config("v{ver}.csv")


def in_columns(versions):
    write("p.csv", {"y": Y, f"v{versions[0]}": POOR, f"v{versions[1]}": GOOD})
    return config(predictions={"score": "v{ver}"})


def beside_files(versions):
    for run, (version, scores) in enumerate(zip(versions, (POOR, GOOD), strict=True)):
        write(f"{run}/p.csv", {"y": Y, "s": scores})
        write(f"{run}/params.yaml", f"ver: {version}")
    return config("*/p.csv", {"params_from": "params.yaml"})


LAYOUTS = pytest.mark.parametrize("save", [stacked, in_files, in_columns, beside_files])


@LAYOUTS
@pytest.mark.parametrize("versions", [("1.1", "1.10"), ("01", "1"), ("0.001", "1e-3"), ("1.9", "1.10")])
def test_two_spellings_are_two_values_and_each_can_be_named(run, save, versions):
    keys = save(versions)
    ran = run(keys)
    by_version = {own["params"]["ver"]: own["auc"]["value"] for own in ran.results["settings"]}
    assert by_version == pytest.approx(dict(zip(versions, BOTH, strict=True)))
    assert ran.out.startswith(f"Use ver = {versions[1]},")
    assert reportgen.load_rule("out/rule.json").params == {"ver": versions[1]}
    for version, auc in by_version.items():
        assert aucs(run(keys | {"grid": {"ver": [version]}}).results) == [auc]
        assert run(keys | {"recommend": {"among": {"ver": version}}}).results["recommendation"]["params"] == {
            "ver": version
        }
        in_use = run(keys | {"baseline": {"params": {"ver": version}, "threshold": 0}}).results["baseline"]
        assert in_use["params"] == {"ver": version}
    assert aucs(run(keys | {"grid": {"ver": versions[::-1]}}).results) == pytest.approx(BOTH[::-1])


@LAYOUTS
def test_a_lone_spelling_is_a_number_and_is_shown_as_written(run, save):
    keys = save(("0.50", "1e-3")) | {"grid": {"ver": [0.5, 0.001]}}
    for _ in ("computed", "from the cache"):
        ran = run(keys, formats="json,html")
        assert ran.out.startswith("Use ver = 1e-3,")
        assert [(own["name"], own["params"]["ver"]) for own in ran.results["settings"]] == [
            ("ver=0.50", 0.5),
            ("ver=1e-3", 0.001),
        ]
    assert type(reportgen.evaluate("report.yaml").to_dict()["recommendation"]["params"]["ver"]) is float


def test_padded_decimals_are_no_versions(run):
    for value, scores in {"0.10": POOR, "0.25": GOOD, "0.5": POOR}.items():
        write(f"v{value}.csv", {"y": Y, "s": scores})
    assert [own["params"]["v"] for own in run(config("v{v}.csv")).results["settings"]] == [0.1, 0.25, 0.5]


def test_the_positive_label_spelt_with_zeros_is_not_among_the_rest(run):
    write("p.csv", {"y": ["1", "0", "1.00", "0"], "s": [4, 1, 3, 2]})
    run(config(predictions={"positive": 1, "negative": "rest"})).fails_with("'1.00' is the positive label")


def test_a_final_point_zero_makes_no_difference(run):
    assert aucs(run(stacked(["1", "1.0"])).results) == pytest.approx([roc_auc_score(np.tile(Y, 2), np.r_[POOR, GOOD])])


def test_a_listed_spelling_that_is_absent_is_not_stood_in_for(run):
    write("v1.10.csv", {"y": Y, "s": GOOD})
    run(config("v{ver}.csv", grid={"ver": ["1.1", "1.10"]})).fails_with("v1.1.csv", "no such file")


def test_labels_keep_their_spelling(run):
    write("p.csv", {"y": np.where(Y, "250.10", "250.1"), "s": GOOD})
    assert aucs(run(config(predictions={"positive": "250.10"})).results) == pytest.approx(BOTH[1:])
    y, chances = classified(3, 1.5)
    codes = np.array(["250.1", "250.10", "250.2"])
    columns = {f"p_{code}": chances[:, at] for at, code in enumerate(codes)}
    write("p.csv", {"y": codes[y], **columns})
    run(config(predictions={"score": "p_{class}"}))
    assert (reportgen.load_rule("out/rule.json").predict(columns) == codes[chances.argmax(axis=1)]).all()
    results = run(config(predictions={"score": "p_{class}"}, recommend={"predict": "each"})).results
    assert aucs(results) == pytest.approx([roc_auc_score(y, chances, multi_class="ovr")])
    flags = reportgen.load_rule("out/rule.json").predict(columns)
    assert [own["tp"] + own["fp"] for own in results["recommendation"]["classes"].values()] == flags.sum(
        axis=0
    ).tolist()


def test_slices_and_folds_keep_their_spelling(run):
    write("p.csv", {"y": Y, "s": GOOD, "ward": ["01", "1"] * 100, "fold": ["1.1"] * 100 + ["1.10"] * 100})
    chosen = run(config(predictions={"slices": "ward", "fold": "fold"})).results["recommendation"]
    assert (set(chosen["slices"]["ward"]), set(chosen["folds"])) == ({"01", "1"}, {"1.1", "1.10"})


HYDRA_APP = """
import hydra, numpy as np
from hydra.core.hydra_config import HydraConfig

@hydra.main(config_path=".", config_name="app", version_base=None)
def main(cfg):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 100)
    rows = np.column_stack([y, y + rng.normal(size=100)])
    np.savetxt(HydraConfig.get().runtime.output_dir + "/p.csv", rows, delimiter=",", header="y,s")

main()
"""


def test_runs_of_the_real_hydra(run):
    write("app.py", HYDRA_APP)
    write("app.yaml", "defaults: [{net: small}, _self_]\ndrop: 0.5\nver: '1.1'\n")
    write("net/small.yaml", "width: 1")
    write("net/large.yaml", "width: 9")
    for job, overrides in enumerate([[], ["~drop"], ["drop=0.1"], ["ver='1.10'"], ["net=large"]]):
        subprocess.run([sys.executable, "app.py", f"hydra.run.dir=runs/{job}", *overrides], check=True)
    settings = run(config("runs/*/p.csv", {"params_from": ".hydra/overrides.yaml"})).results["settings"]
    usual = {"drop": 0.5, "ver": "1.1", "net": "small"}
    changes = [{}, {"drop": "(dropped)"}, {"drop": 0.1}, {"ver": "1.10"}, {"net": "large"}]
    assert {json.dumps(own["params"], sort_keys=True) for own in settings} == {
        json.dumps(usual | change, sort_keys=True) for change in changes
    }


@pytest.mark.parametrize(
    "dates",
    [
        ("31-Dec-2026", "2-Jan-2027"),
        ("31.12.2026", "02.01.2027"),
        ("12/31/2026", "1/2/2027"),
        ("Dec 31, 2026", "January 2, 2027"),
        ("2026-12-31", "2 Jan 2027"),
        ("1.9", "1.10"),
        ("v1.9.3", "v1.10.0"),
    ],
)
def test_the_latest_however_it_is_spelt(run, dates):
    ran = run(stacked(dates) | {"grid": {"ver": "latest"}})
    assert (aucs(ran.results), ran.results["period"]) == (pytest.approx(BOTH[1:]), dates[1])
    if "/" not in dates[0]:
        assert run(in_files(dates) | {"grid": {"ver": {"last": 2}}}).results["period"] == " to ".join(dates)


@pytest.mark.parametrize("dates", [("01/02/2027", "02/01/2027"), ("13.01.2027", "01.14.2027")])
def test_dates_whose_day_and_month_are_in_doubt_are_refused(run, dates):
    run(stacked(dates) | {"grid": {"ver": "latest"}}).fails_with("cannot tell the day from the month", "year first")


def two_models():
    write("old/2027-01-01.csv", {"y": Y, "s": GOOD})
    for date in ("2027-01-01", "2027-01-02"):
        write(f"new/{date}.csv", {"y": Y, "s": POOR})
    return [{"name": name, "path": name + "/{date}.csv", "label": "y", "score": "s"} for name in ("old", "new")]


def two_files():
    write("old.csv", {"date": ["2027-01-01"] * 200, "y": Y, "s": GOOD})
    write("new.csv", {"date": np.repeat(["2027-01-01", "2027-01-02"], 200), "y": np.tile(Y, 2), "s": np.tile(POOR, 2)})
    return [{"path": "{model}.csv", "label": "y", "score": "s"}]


@pytest.mark.parametrize("save", [two_models, two_files])
def test_an_older_day_never_competes_with_the_latest(run, save):
    entries = save()
    run({"grid": {"date": "latest"}, "predictions": entries}).fails_with("old", "no predictions for '2027-01-02'")
    results = run({"grid": {"date": "latest"}, "predictions": [own | {"on_error": "skip"} for own in entries]}).results
    assert (aucs(results), results["skipped"][0]["params"]) == (pytest.approx(BOTH[:1]), {"model": "old"})
