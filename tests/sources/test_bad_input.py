import pytest
from helpers import aucs, config, write

THREE = "y,s\ncat,.9\ndog,.7\nant,.5\ncat,.6\n"


@pytest.mark.parametrize(
    ("text", "keys", "phrases"),
    [
        ("y,prob\n1,.9\n0,.1\n", {}, ["p.csv", "no column 's'", "'y', 'prob'"]),
        ("y,s\n1,.9\n0,high\n", {}, ["p.csv:3", "'high'", "not a number"]),
        ('y,s,note\n1,.9,"two\nlines"\n0,high,x\n', {}, ["p.csv:4", "'high'"]),
        ("y,s\n1,.9\n0,\n", {}, ["p.csv:3", "no value in column 's'"]),
        ("y,s\n1,.9\n,.5\n0,.1\n", {}, ["p.csv:3", "no label"]),
        ("y,s\n1,.9\n1,.1\n", {}, ["two classes", "'1'"]),
        ("y,s\n1,.9\n0,\n", {"missing": "drop"}, ["two classes"]),
        ("y,s\ncat,.9\ndog,.1\n", {}, ["positive class is unclear", "'cat', 'dog'", "`positive`"]),
        ("y,s\n1,.9\n2,.1\n", {}, ["positive class is unclear"]),
        ("y,s\ncat,.9\ndog,.1\n", {"positive": "cow"}, ["'cow'", "'cat', 'dog'"]),
        (THREE, {"positive": "cat"}, ["more than two classes", "negative: rest"]),
        (THREE, {"positive": "cat", "negative": "dog"}, ["'ant' is neither"]),
        (THREE, {"positive": ["cat", "dgo"], "negative": "rest"}, ["'dgo'"]),
        ("y,s,s\n1,.9,.1\n0,.1,.9\n", {}, ["2 columns are named 's'"]),
        ("y,s\n1,.9\n2,.1\n", {"score": None, "predicted": "s", "positive": 1}, ["p.csv:3", "labels are '1', '2'"]),
        ("y,s\n", {}, ["no rows"]),
        ("", {}, ["empty"]),
    ],
)
def test_the_message_names_place_cause_and_remedy(run, text, keys, phrases):
    write("p.csv", text)
    ran = run(config(predictions=keys))
    ran.fails_with(*phrases)
    assert not ran.folder.exists()


def test_a_missing_or_damaged_file(run):
    run(config("p.parquet")).fails_with("p.parquet", "no such file")
    write("p.parquet", write("whole.parquet", {"y": [0, 1], "s": [0, 1]}).read_bytes()[:-20])
    run(config("p.parquet")).fails_with("p.parquet", "cannot be read as Parquet")


def test_whole_numbers_too_long_for_a_double_are_refused(run):
    write("p.parquet", {"y": [0, 1], "s": [2**60, 2**60 + 1]})
    run(config("p.parquet")).fails_with("row 1", "too many digits")


@pytest.mark.parametrize(
    ("text", "keys", "auc"),
    [
        (THREE, {"positive": "CAT", "negative": "rest"}, 3 / 4),
        (THREE, {"positive": ["cat", "dog"], "negative": "ant"}, 1),
        ("y,s\nNone,.1\nSevere,.9\n", {"positive": "severe"}, 1),
        ("y,s\nNA,.1\nEU,.9\n", {"positive": "EU", "negative": "NA"}, 1),
        ("y,s,S\n0,.1,.9\n1,.9,.1\n", {}, 1),
    ],
)
def test_labels_and_names_that_are_fine(run, text, keys, auc):
    write("p.csv", text)
    assert aucs(run(config(predictions=keys)).results) == [auc]
