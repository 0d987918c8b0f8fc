import pytest
from helpers import aucs, config, kinds, write

CLEAN = "id,y,s\na,1,.9\nb,0,.7\nc,1,.5\nd,0,.2\n"


def sweep_with(odd, **keys):
    for name, text in {"a": CLEAN, "b": odd, "c": CLEAN}.items():
        write(f"{name}.csv", text)
    return config("{m}.csv", keys)


@pytest.mark.parametrize(
    ("odd", "why"),
    [
        (CLEAN + "e,0,.1\n", "5 rows"),
        (CLEAN.replace("b,0", "b,1"), "3 + 1"),
        (CLEAN.replace("d,0", "x,0"), "ids differ"),
        (CLEAN.replace("a,1", "a,0").replace("b,0", "b,1"), "different labels"),
    ],
)
def test_the_odd_file_is_named(run, odd, why):
    run(sweep_with(odd, id="id")).fails_with("Error: b.csv", why, "same_rows: false")


def test_the_check_can_be_lifted(run):
    assert "different_rows" in kinds(run(sweep_with(CLEAN + "e,0,.1\n", same_rows=False)).results)


@pytest.mark.parametrize(
    ("odd", "keys"),
    [
        (CLEAN.replace(".7", ""), {}),
        (CLEAN.replace("b,0", "b,"), {}),
        ("id,y,s\nd,0,.2\nc,1,.5\nb,0,NA\na,1,.9\n", {"id": "id"}),
    ],
)
def test_no_setting_wins_by_abstaining(run, odd, keys):
    results = run(sweep_with(odd, missing="drop", **keys)).results
    assert aucs(results) == [1, 1, 1]
    assert [setting["n_dropped"] for setting in results["settings"]] == [1, 1, 1]


def test_a_dropped_row_cannot_be_paired_in_another_order_without_ids(run):
    run(sweep_with("id,y,s\na,1,.9\nb,0,\nd,0,.2\nc,1,.5\n", missing="drop")).fails_with("b.csv", "`id`")


def test_ids_are_text_and_may_not_repeat(run):
    write("p.csv", "id,y,s\n007,1,.9\n07,0,.7\n7,1,.5\n")
    assert aucs(run(config(predictions={"id": "id"})).results) == [0.5]
    write("p.csv", CLEAN + "b,0,.1\n")
    run(config(predictions={"id": "id"})).fails_with("p.csv:6", "p.csv:3", "'b'")


@pytest.mark.parametrize(("odd", "why"), [({"positive": 0}, "classes differ"), ({"weight": "s"}, "weights differ")])
def test_models_must_share_their_positive_class_and_weights(run, odd, why):
    write("p.csv", CLEAN)
    entry = config()["predictions"]
    run({"predictions": [entry | {"name": "a"}, entry | {"name": "b"} | odd]}).fails_with(why)
