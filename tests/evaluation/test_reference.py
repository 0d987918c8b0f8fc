"""Agreement with pROC, ROCR, cutpointr and yardstick on their own data sets."""

import pytest
from helpers import cells, reference

import reportgen

RULES = {
    "closest_topleft": {},
    "youden": {"by": "youden"},
    "max_f1": {"by": "f1"},
    "max_sens_at_spec_90": {"by": "sensitivity", "subject_to": ["specificity >= 0.9"]},
}
BINARY = ["asah", "suicide", "rocr_hiv"]


def evaluated(name, markers=None, predictions=None, **keys):
    path, expected = reference(name)
    stacked = name == "rocr_hiv"
    entry = {"path": path, "label": expected["label"], "positive": expected["positive"], "direction": "higher"}
    entry |= {"score": "score" if stacked else "{model}"} | (predictions or {})
    grid = {"model": markers or list(expected["markers"])}
    return reportgen.evaluate({"predictions": entry, "grid": grid, **keys}).to_dict(), expected


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("rule", RULES)
def test_areas_and_best_points(name, rule):
    results, expected = evaluated(name, recommend=RULES[rule])
    for setting, marker in zip(results["settings"], expected["markers"].values(), strict=True):
        assert (setting["n_pos"], setting["n_neg"]) == (marker["n_pos"], marker["n_neg"])
        assert setting["auc"]["value"] == pytest.approx(marker["auc"], abs=1e-12)
        assert setting["average_precision"]["value"] == pytest.approx(marker["average_precision"], abs=1e-12)
        assert cells(setting["best"]) in map(cells, marker[rule])


def test_the_folds_of_rocr_hiv():
    results, expected = evaluated("rocr_hiv", predictions={"fold": "fold", "id": "id"})
    for setting, marker in zip(results["settings"], expected["markers"].values(), strict=True):
        assert setting["auc"]["value"] == pytest.approx(marker["auc"], abs=1e-12)
        folds = {name: fold["auc"]["value"] for name, fold in setting["folds"].items()}
        assert folds == pytest.approx(
            {name: each["auc"] for name, each in marker["by_group"]["groups"].items()}, abs=1e-12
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
    for name, each in expected["one_vs_rest"].items():
        for area in ("auc", "average_precision"):
            assert setting["classes"][name][area]["value"] == pytest.approx(each[area], abs=1e-12)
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
        partial = {"raw": values["pauc_spec_90_100_raw"], "standardised": values["pauc_spec_90_100_mcclish_sklearn"]}
        assert setting["partial_auc"] == pytest.approx(partial, abs=1e-9)
        for value, each in groups["groups"].items():
            ours = results["recommendation"]["slices"][groups["column"]][value]["auc"]
            assert list(ours.values()) == pytest.approx([each["auc"], *each["delong_ci95"]], abs=1e-9)


@pytest.mark.parametrize("name", BINARY)
def test_paired_delong(name):
    for pair in reference(name)[1]["paired"]:
        results, _ = evaluated(name, [pair["a"], pair["b"]], {"id": "id", "fold": "fold"} if name == "rocr_hiv" else {})
        (versus,) = filter(None, (each["versus_recommended"] for each in results["settings"]))
        assert versus["p"] == pytest.approx(pair["p"], rel=1e-9)
