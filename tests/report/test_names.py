import re
from pathlib import Path

import numpy as np
import pdfplumber
import pytest
from helpers import config, kinds, sweep, write

import reportgen
from reportgen.results.names import Names
from reportgen.wording import shortened


def named(*settings):
    names = Names(settings)
    return [names.params(params) for params in settings]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.123456789, 0.98765432], ["0.123", "0.988"]),
        ([0.1234111, 0.1234999], ["0.1234", "0.1235"]),
        ([0.1 + 0.2, 0.03125, 1e-5, 0.10004], ["0.3", "0.03125", "1e-05", "0.100"]),
        ([123456789, 1234.5678, 1.23456e-7], ["123456789", "1235", "1.23e-07"]),
        ([0.3, 0.1 + 0.2], ["0.3", "0.30000000000000004"]),
        (["org/checkpoints/bert-base-uncased", "org/checkpoints/roberta"], ["bert-base-uncased", "roberta"]),
        (["torch.optim.lr_scheduler.StepLR", "torch.optim.lr_scheduler.LinearLR"], ["StepLR", "LinearLR"]),
        (
            [f"You are a careful reviewer. Be {how}. Answer yes or no." for how in ("strict", "kind")],
            ["…strict…", "…kind…"],
        ),
    ],
)
def test_values(values, shown):
    assert named(*({"p": value} for value in values)) == [f"p={text}" for text in shown]


def test_parameters_lose_what_they_share():
    short = {
        "model.optimizer.lr": "lr",
        "svc__C": "C",
        "net.encoder.block.attention.dropout": "encoder.dropout",
        "net.decoder.block.attention.dropout": "decoder.dropout",
        "net.backbone.name": "backbone",
        "layers.0": "layers.0",
        "top_0.5": "top_0.5",
        "svc": "svc",
    }
    names = Names([dict.fromkeys(short, 1)])
    assert {name: names.parameter(name) for name in short} == short


def test_no_two_settings_share_a_name():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        pools = {
            "a.x.lr": 0.5 + rng.random(4) * 10.0 ** -rng.integers(0, 15),
            "b.x.lr": [1, 10**20, 10**20 + 1, None],
            "text": ["shared words " * 5 + f"{word} and {other}" + " the end" * 9 for word in "ab" for other in "cd"]
            + ["x" * 99 + "1" + "x" * 99, "x" * 99 + "2" + "x" * 99][: seed % 3],
        }
        rows = {tuple(pool[rng.integers(len(pool))] for pool in pools.values()) for _ in range(30)}
        assert len(set(named(*(dict(zip(pools, row, strict=True)) for row in rows)))) == len(rows)


def test_no_cut_falls_in_a_number_or_a_word():
    text = "l2_regularization=1.7586345831369878, max_leaf_nodes=31, rate=2.5e-05"
    whole = set(re.findall(r"[a-z]{2,}|[\d.]+(?:e-\d+)?", text))
    for most in range(12, len(text)):
        assert len(short := shortened(text, most)) <= most
        assert set(re.findall(r"[a-z]{2,}|[\d.]+(?:e-\d+)?", short)) <= whole


def random_search(seed, skill=lambda x: 2.5 - 8 * (x - 0.5) ** 2, trials=40):
    """`real` is drawn on a log scale. The scores share most of their noise, as those of related models do."""
    rng = np.random.default_rng(seed)
    y, (shared,) = sweep([0], rows=500, seed=seed)
    order = rng.permutation(["real", "l2_regularization", "subsample", "momentum", "dropout"]).tolist()
    for drawn in rng.random((trials, 5)):
        params = dict(zip(order, drawn.tolist(), strict=True))
        scores = skill(params["real"]) * y + shared + 0.5 * rng.normal(size=500)
        reportgen.record(f"runs{seed}", params | {"real": 10 ** (4 * params["real"] - 4)}, y, scores)
    return f"runs{seed}"


def test_the_parameter_that_matters_is_first_and_no_wider_range_is_advised():
    for seed in range(10):
        results = reportgen.evaluate(random_search(seed), figures=False).to_dict()
        first, *others = results["parameters"]
        assert (first["name"], first["importance"] > 0.8) == ("real", True)
        assert first["importance"] + sum(own["importance"] for own in others) == pytest.approx(1)
        assert "edge_of_grid" not in kinds(results)


def test_a_trend_that_runs_to_the_edge_calls_for_a_wider_range():
    findings = reportgen.evaluate(random_search(0, lambda x: 2.5 * x), figures=False).to_dict()["findings"]
    assert re.search(r"with real near its highest \([\d.]+\)\.", " ".join(finding["text"] for finding in findings))


def test_too_few_trials_are_said_to_be_so():
    results = reportgen.evaluate(random_search(0, trials=7))
    assert [own["importance"] for own in results.to_dict()["parameters"]] == [None] * 5
    assert "too few trials" in results._repr_html_()


def test_the_report_of_a_random_search(cli):
    ran = cli("run", random_search(0), "--out", "out")
    assert ran.out.startswith("Use setting #1, and")
    with pdfplumber.open("out/report.pdf") as pdf:
        first, *rest = (page.extract_text().replace("\u200b", "") for page in pdf.pages)
    params, text = ran.results["recommendation"]["params"], "\n".join([first, *rest])
    assert all(name in first and f"{value:#.3g}" in first for name, value in params.items())
    assert not re.search(r"\d{9}|Curves by|…", text)
    for words in ("coloured by real", "real (log scale)", "matters most is real"):
        assert words in Path("out/report.html").read_text()
    assert f"#1 real={params['real']:#.3g}," in Path("out/report.html").read_text().partition("<section")[0]
    assert all(
        repr(value) in Path("out", file).read_text()
        for value in params.values()
        for file in ("rule.json", "settings.csv")
    )


def test_what_changed_tells_winners_apart_that_round_alike(run):
    y, (weak, strong) = sweep([0.5, 2])
    for rate in (0.123401, 0.123402):
        write(f"{rate}/lr{rate}.csv", {"y": y, "s": strong})
        write(f"{rate}/lr0.5.csv", {"y": y, "s": weak})
        assert run(config(f"{rate}/lr{{lr}}.csv"), formats="html").code == 0
    assert "the best setting went from lr=0.123401 to lr=0.123402" in Path("out/report.html").read_text()


def test_the_coloured_curves_name_poor_values_beside_a_near_perfect_winner():
    figure = reportgen.evaluate(random_search(0, lambda x: 6 * x)).figures()["coloured"]
    assert sum(text.get_text().startswith("real=") for text in figure.axes[0].texts) == 5
