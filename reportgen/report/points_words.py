"""The user's points in words."""

from reportgen.config.model import Config
from reportgen.report.parts import Tile, Verdict
from reportgen.results.points import LARGEST_MATRIX, Answer, Geometry
from reportgen.wording import count, plural, sentence_case, series

SPELT_OUT = 20  # up to so many points, a sentence can list the clusters


def length(distance: float) -> str:
    return f"{distance:,.4f}".rstrip("0").rstrip(".") if distance >= 0.01 or not distance else f"{distance:.3g}"


def pairs_in_words(geometry: Geometry) -> str:
    near, far = geometry.nearest, geometry.farthest
    words = f"{near.first} and {near.second} are nearest, {length(near.distance)} apart."
    return words + (
        f" {far.first} and {far.second} are farthest, at {length(far.distance)}."
        if far and len(geometry.ids) > 2
        else ""
    )


def how_measured(geometry: Geometry) -> str:
    config = geometry.config
    kind = (
        "in a straight line (Euclidean)"
        if config.metric == "euclidean"
        else "as the sum of the differences (Manhattan)"
    )
    words = f"Distance is measured {kind} over {series(config.features)}{', each standardised' * config.scale}."
    return words + f" Past {LARGEST_MATRIX:,} points there is no full matrix, nor a farthest pair." * (
        geometry.matrix is None
    )


def clusters_in_words(geometry: Geometry) -> str:
    members = geometry.members
    if len(geometry.ids) <= SPELT_OUT:
        told = series(["{" + ", ".join(ids) + "}" for ids in members], most=SPELT_OUT)
    else:
        told = f"{plural(len(members), 'cluster')} of {series([count(len(ids)) for ids in members], most=12)} points"
    return f"K-Means, which goes by straight-line distance, finds {told}." if members else ""


def prediction(answer: Answer) -> str:
    return f"{answer.prediction:.6g}" if isinstance(answer.prediction, float) else answer.prediction or ""


def neighbours_in_words(geometry: Geometry, answer: Answer) -> str:
    return series([f"{geometry.ids[row]} ({length(distance)})" for row, distance in answer.neighbours], most=8)


def verdict_on_points(config: Config, geometry: Geometry) -> Verdict:
    """Page one of a report that has no predictions."""
    queries = [
        f"The nearest to {name}: {neighbours_in_words(geometry, answer)}."
        + f" They predict {geometry.config.target} {prediction(answer)}." * (answer.prediction is not None)
        for name, answer in list(geometry.answers.items())[:3]
    ]
    pairs = {"nearest": geometry.nearest, "farthest": geometry.farthest}
    tiles = [
        Tile(sentence_case(f"{name} pair"), length(pair.distance), "apart") for name, pair in pairs.items() if pair
    ]
    return Verdict(
        title=config.title or "Distances",
        notes=config.notes,
        scope=f"{plural(len(geometry.ids), 'point')} · {plural(len(geometry.config.features), 'feature')}",
        tone="good",
        label="Distances",
        headline=pairs_in_words(geometry),
        reason=how_measured(geometry),
        tiles_title="At a glance",
        tiles=tiles + [Tile("Clusters", count(len(geometry.members)), "by K-Means")] * bool(geometry.members),
        lead=" ".join(filter(None, [clusters_in_words(geometry), *queries])),
        findings=[],
    )
