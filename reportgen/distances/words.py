"""The user's points in words."""

from reportgen.distances.geometry import LARGEST_MATRIX, LARGEST_SAVED_MATRIX, Geometry, QueryResult
from reportgen.wording import count, plural, series

SPELT_OUT = 20  # up to so many points, a sentence can list the clusters


def length(distance: float) -> str:
    return f"{distance:,.4f}".rstrip("0").rstrip(".") if distance >= 0.01 or not distance else f"{distance:.3g}"


def pairs_in_words(geometry: Geometry) -> str:
    near, far = geometry.nearest, geometry.farthest
    words = f"{near.first} and {near.second} are nearest, {length(near.distance)} apart."
    if far and len(geometry.ids) > 2:
        words += f" {far.first} and {far.second} are farthest, at {length(far.distance)}."
    return words


def how_measured(geometry: Geometry) -> str:
    config = geometry.config
    kinds = {"euclidean": "in a straight line (Euclidean)", "manhattan": "as the sum of the differences (Manhattan)"}
    scaling = ", each standardised" if config.scale else ""
    words = f"Distance is measured {kinds[config.metric]} over {series(config.features)}{scaling}."
    if geometry.matrix is None:
        words += f" Past {LARGEST_MATRIX:,} points there is no full matrix, nor a farthest pair."
    elif geometry.saved_matrix is None:
        words += f" Past {LARGEST_SAVED_MATRIX:,} points the full matrix is left out of results.json."
    return words


def clusters_in_words(geometry: Geometry) -> str:
    members = geometry.members
    if len(geometry.ids) <= SPELT_OUT:
        told = series(["{" + ", ".join(ids) + "}" for ids in members], most=SPELT_OUT)
    else:
        told = f"{plural(len(members), 'cluster')} of {series([count(len(ids)) for ids in members], most=12)} points"
    return f"K-Means, which goes by straight-line distance, finds {told}." if members else ""


def prediction(answer: QueryResult) -> str:
    return f"{answer.prediction:.6g}" if isinstance(answer.prediction, float) else answer.prediction or ""


def neighbours_in_words(geometry: Geometry, answer: QueryResult) -> str:
    return series([f"{geometry.ids[row]} ({length(distance)})" for row, distance in answer.neighbours], most=8)
