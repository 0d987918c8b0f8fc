"""One column: as scores, as ordered words, or as predicted classes."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.drafting.evidence import best_separation, midranks, top_class_separation
from reportgen.drafting.profile import Profile, partition
from reportgen.drafting.scores.base import AN_INPUT, NAMED, Scoring, are_chances
from reportgen.drafting.vocabulary import SCALES, words_in
from reportgen.sources.patterns import literal
from reportgen.values import OBVIOUS_PAIRS, folded, is_obvious_pair

_SOURCE = 3  # points for being what the model's answers come from


def column_points(column: Profile) -> int:
    is_named = bool(column.senses & {"score", "chance"})
    is_other = bool(column.senses & {"other_number", "summary", "feature", "fold", "truth"})
    is_id = "id" in column.senses and not is_named
    return NAMED * is_named - 3 * (is_other or is_id) + 2 * are_chances(column.numbers) - (not column.is_fractional)


def as_score(column: Profile, label: Profile, answers: Sequence[Scoring]) -> Scoring | None:
    numbers, points = column.numbers, column_points(column)
    assert numbers is not None
    if folded(column.name) == folded(label.name) and points < NAMED:  # as in a Kaggle submission
        points += NAMED
    named_answers = [own.columns[0] for own in answers if own.own_points > 0]
    named_answers.sort(key=lambda own: -len(set(words_in(own.name)) & set(words_in(column.name))))
    cuts, keys = [best_separation(column.ranks, own.classes) for own in named_answers], {"score": literal(column.name)}
    if cut := next((own for own in cuts if own.is_perfect), None):
        points += _SOURCE
        if cut.auc == 0 and is_obvious_pair(label.values):  # as the model itself reads it
            keys["direction"] = "lower"
    elif points >= NAMED and (answer := next((own for own in named_answers if _is_confidence(numbers, own)), None)):
        return _as_confidence(column, answer, label, points + _SOURCE)
    found, doubt = best_separation(column.ranks, label.classes), ""
    if found.points <= 0 and are_chances(numbers) and column.distinct > 2 and not (numbers < 0.5).any():
        doubt = "it is never under 0.5, so it may be the confidence in whichever class was predicted"
    return Scoring(("--score", column.name), keys, [column], points, found, column.ranks.tobytes(), doubt=doubt)


def _is_confidence(numbers: Floats, answer: Profile) -> bool:
    """A class's own score parts the answers. The winning class's is high under all of them."""
    classes = len(answer.values)
    return classes > 1 and are_chances(numbers) and not (numbers < (0.5 if classes == 2 else 0.5 / classes)).any()


def _as_confidence(column: Profile, answer: Profile, label: Profile, points: int) -> Scoring | None:
    """With more than two classes it gives none of them a curve."""
    if len(answer.values) > 2 or len(label.values) > 2:
        return None
    ranks = midranks(np.where(answer.classes == 1, column.ranks, -column.ranks))
    keys = {"predicted": literal(answer.name), "confidence": literal(column.name)}
    found, classes = best_separation(ranks, label.classes), tuple(answer.values.values())
    return Scoring(("--score", column.name), keys, [answer, column], points, found, ranks.tobytes(), classes)


def as_answers(column: Profile, label: Profile) -> Scoring | None:
    keys, own, senses = list(label.values), list(column.values), column.senses
    is_obvious = is_obvious_pair(label.values)
    if is_obvious:  # any yes and no will do
        keys = next(([no, yes] for yes, no in OBVIOUS_PAIRS if set(own) == {yes, no}), keys)
    if column.is_fractional or 2 * len(set(own) & set(keys)) <= len(own):
        return None
    if senses & {"fold", "setting"} and "answer" not in senses:
        return None
    places = {key: at for at, key in enumerate(keys)}
    given = np.array([*(places.get(key, len(keys)) for key in own), -1])[column.classes]
    if "truth" in senses:
        points = -NAMED
    elif senses & {"answer", "chance", "label"}:
        points = NAMED
    else:
        points = 3 * (column.numbers is None and not is_obvious)  # it uses the label's own words
    return Scoring(
        flag=("--predicted", column.name),
        keys={"predicted": literal(column.name)},
        columns=[column],
        own_points=points,
        separation=top_class_separation(given, label.classes),
        essence=partition(given),
        classes=tuple(column.values.values()),
        doubt="" if points > 0 else AN_INPUT,
    )


def as_levels(column: Profile, label: Profile) -> Scoring | None:
    texts, is_named = list(column.values.values()), bool(column.senses & {"score", "chance"})
    if column.numbers is not None or not 2 <= len(texts) <= 10 or column.values.keys() <= label.values.keys():
        return None
    words = [" ".join(words_in(text)) for text in texts]
    scale = next((scale for scale in SCALES if set(words) <= set(scale)), None)
    if scale is None and not is_named:
        return None
    shares = [np.mean(label.classes[column.classes == at]) for at in range(len(texts))]
    order = np.argsort([scale.index(word) for word in words] if scale else shares, kind="stable")
    ranks = midranks(np.append(order.argsort(), np.nan)[column.classes])
    return Scoring(
        flag=("--score", column.name),
        keys={"score": literal(column.name), "levels": [texts[at] for at in order]},
        columns=[column],
        own_points=NAMED * is_named - 1,
        separation=best_separation(ranks, label.classes),
        essence=ranks.tobytes(),
        doubt="" if scale else "the order of its words is a guess, which --levels can replace",
    )
