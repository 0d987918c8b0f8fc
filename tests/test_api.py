import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import aucs

import reportgen

Y, S = [1, 0, 1, 0], [0.9, 0.7, 0.5, 0.2]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pl.Series, pd.array])
@pytest.mark.parametrize("labels", [Y, [bool(each) for each in Y], ["yes", "no"] * 2])
def test_any_kind_of_array(kind, labels):
    assert reportgen.roc(kind(labels), kind(S), positive=1).auc == 0.75
    assert aucs(reportgen.evaluate_scores(kind(labels), {"a": kind(S)}).to_dict()) == [0.75]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_has_a_model_in_each_column(frame):
    assert aucs(reportgen.evaluate_scores(Y, frame({"svm": S, "forest": [9, 1, 8, 2]})).to_dict()) == [0.75, 1]


@pytest.mark.parametrize("scores", [[0.9, None, 0.5, 0.2], np.ma.masked_equal(S, 0.7), pd.array([0.9, None, 0.5, 0.2])])
def test_every_kind_of_missing_score(scores):
    with pytest.raises(reportgen.InputError, match="index 1"):
        reportgen.roc(Y, scores)
    assert reportgen.roc(Y, scores, missing="drop").auc == 1


def test_record_search_says_that_it_needs_scikit_learn(monkeypatch):
    monkeypatch.setattr(reportgen, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        from reportgen import record_search  # noqa: F401
