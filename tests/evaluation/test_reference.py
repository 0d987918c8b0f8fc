"""Agreement with pROC, ROCR, cutpointr and yardstick on the data sets in tests/reference."""

import json
from pathlib import Path

import pytest
from helpers import cells

import reportgen

FOLDER = Path(__file__).parents[1] / "reference"
OBJECTIVES = {
    "closest_topleft": {},
    "youden": {"by": "youden"},
    "max_f1": {"by": "f1"},
    "max_sens_at_spec_90": {"by": "sensitivity", "subject_to": ["specificity >= 0.9"], "margin": False},
}
BINARY = ["clinic", "questionnaire", "stacked"]


def reference(name):
    """A data set's path and the values that R gives for it."""
    return str(FOLDER / f"{name}.csv"), json.loads((FOLDER / f"{name}.json").read_text())


def evaluated(name, markers=None, predictions=None, **keys):
    path, expected = reference(name)
    stacked = name == "stacked"
    entry = {"path": path, "label": expected["label"], "positive": expected["positive"], "direction": "higher"}
    entry |= {"score": "score" if stacked else "{model}"} | (predictions or {})
    grid = {"model": markers or list(expected["markers"])}
    return reportgen.evaluate({"predictions": entry, "grid": grid, **keys}).to_dict(), expected


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_areas_and_best_points(name, objective):
    results, expected = evaluated(name, recommend=OBJECTIVES[objective])
    for setting, marker in zip(results["settings"], expected["markers"].values(), strict=True):
        assert (setting["n_pos"], setting["n_neg"]) == (marker["n_pos"], marker["n_neg"])
        assert setting["auc"]["value"] == pytest.approx(marker["auc"], abs=1e-12)
        assert setting["average_precision"]["value"] == pytest.approx(marker["average_precision"], abs=1e-12)
        assert cells(setting["best"]) in map(cells, marker[objective])


def test_the_folds_of_stacked_models():
    results, expected = evaluated("stacked", predictions={"fold": "fold", "id": "id"})
    for setting, marker in zip(results["settings"], expected["markers"].values(), strict=True):
        assert setting["auc"]["value"] == pytest.approx(marker["auc"], abs=1e-12)
        folds = {name: fold["auc"]["value"] for name, fold in setting["folds"].items()}
        assert folds == pytest.approx(
            {name: group["auc"] for name, group in marker["by_group"]["groups"].items()}, abs=1e-12
        )


def test_the_four_classes_of_hpc_cv():
    path, expected = reference("hpc_cv")
    config = {"predictions": {"path": path, "label": "obs", "score": "{class}", "fold": "Resample"}}
    (setting,) = reportgen.evaluate(config).to_dict()["settings"]
    for ours, theirs in {
        "auc": "macro_auc",
        "auc_weighted": "weighted_macro_auc",
        "auc_hand_till": "hand_till_auc",
    }.items():
        assert setting[ours]["value"] == pytest.approx(expected[theirs], abs=1e-12)
    for name, areas in expected["one_vs_rest"].items():
        for area in ("auc", "average_precision"):
            assert setting["classes"][name][area]["value"] == pytest.approx(areas[area], abs=1e-12)
    order = [setting["confusion"]["labels"].index(name) for name in expected["classes"]]
    counts = setting["confusion"]["counts"]
    assert [[counts[row][column] for column in order] for row in order] == expected["confusion"]["counts"]
    folds = {name: fold["auc"]["value"] for name, fold in setting["folds"].items()}
    assert folds == pytest.approx(expected["per_fold_macro_auc"], abs=1e-12)


@pytest.mark.parametrize("name", BINARY)
def test_delong_intervals_partial_aucs_and_subgroups(name):
    for marker, values in reference(name)[1]["markers"].items():
        groups = values["by_group"]
        results, _ = evaluated(name, [marker], {"slices": [groups["column"]]})
        (setting,) = results["settings"]
        assert [setting["auc"]["low"], setting["auc"]["high"]] == pytest.approx(values["delong_ci95"], abs=1e-9)
        partial = {"raw": values["pauc_spec_90_100_raw"], "standardised": values["pauc_spec_90_100_mcclish"]}
        assert setting["partial_auc"] == pytest.approx(partial, abs=1e-9)
        for group_name, group in groups["groups"].items():
            ours = results["recommendation"]["slices"][groups["column"]][group_name]["auc"]
            assert list(ours.values()) == pytest.approx([group["auc"], *group["delong_ci95"]], abs=1e-9)


@pytest.mark.parametrize("name", BINARY)
def test_paired_delong(name):
    for pair in reference(name)[1]["paired"]:
        results, _ = evaluated(name, [pair["a"], pair["b"]], {"id": "id", "fold": "fold"} if name == "stacked" else {})
        (versus,) = filter(None, (setting["versus_recommended"] for setting in results["settings"]))
        assert versus["p"] == pytest.approx(pair["p"], rel=1e-9)


def test_calibration_agrees_with_logistic_regression_in_r():
    path, expected = reference("clinic")
    entry = {"path": path, "label": expected["label"], "positive": expected["positive"], "score": "risk"}
    found = reportgen.evaluate({"predictions": entry}, figures=False).to_dict()["recommendation"]["calibration"]
    for name in ("slope", "intercept", "observed_to_expected"):
        value, (low, high) = (expected["calibration"][name][key] for key in ("value", "wald_ci95"))
        assert found[name] == pytest.approx({"value": value, "low": low, "high": high}, abs=1e-4)
