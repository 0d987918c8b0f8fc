"""Files in which a row may have several labels, each with a score of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.config.predictions import PredictionsConfig
from reportgen.drafting.evidence import Separation, midranks, separation
from reportgen.drafting.profile import Profile
from reportgen.drafting.questions import Flags
from reportgen.drafting.readings import Reading, family
from reportgen.drafting.samples import Group
from reportgen.drafting.scores.base import NAMED, Scoring, are_chances
from reportgen.drafting.survey import Survey
from reportgen.drafting.truths import Truth, own_truths, truths_elsewhere
from reportgen.errors import InputError
from reportgen.sources.label_sets import LabelSets
from reportgen.sources.patterns import literal
from reportgen.values import YES, is_obvious_pair

_ANY_ENTRY = {"label": "label", "score": "score"}


class _Pairing(NamedTuple):
    truth: Truth  # of the first label, or of the lists
    label: str  # as the config will name them
    score: str
    columns: list[Profile]  # of scores, and then any of labels
    members: dict[str, Bools]
    scores: Sequence[Floats]

    @property
    def separations(self) -> list[Separation]:
        pairs = zip(self.members.values(), self.scores, strict=True)
        return [separation(midranks(scores), members.astype(int), 1) for members, scores in pairs if members.any()]

    @property
    def is_plausible(self) -> bool:
        """The scores know their labels, which are neither one class to a row nor the scores' own answers."""
        found = self.separations
        if len(found) < 2 or (np.sum([*self.members.values()], axis=0) == 1).all():
            return False
        is_cut = all(own.is_perfect for own in found) and not self.truth.file and self.truth.name_points < NAMED
        return sum(own.z for own in found) > 3 * len(found) ** 0.5 and not is_cut


def multilabel_reading(found: Survey, flags: Flags) -> Reading | None:
    """If there is just one such reading, and the flags ask for no other."""
    if flags.one("--predictions") is not None or flags.one("--predicted"):
        return None
    readings = {}
    for group in found.groups:
        for pairing in (*_by_columns(group, found.groups), *_by_lists(group, found.groups)):
            is_asked = flags.one("--label") in (None, pairing.label) and flags.one("--score") in (None, pairing.score)
            if is_asked and pairing.is_plausible:
                reading = _reading(pairing, group, found.groups)
                readings[reading.groups, pairing.label, pairing.score] = reading
    most = max((len(own.scoring.classes) for own in readings.values()), default=0)
    fullest = [own for own in readings.values() if len(own.scoring.classes) == most]
    return fullest[0] if len(fullest) == 1 else None


def _reading(pairing: _Pairing, group: Group, groups: Sequence[Group]) -> Reading:
    names, scores = tuple(pairing.members), pairing.columns[: len(pairing.scores)]
    keys: dict[str, object] = {"label": pairing.label, "score": pairing.score}
    if pairing.label == "{class}":  # any column of yes and no would fit
        keys["classes"] = list(names)
    scoring = Scoring(("--score", pairing.score), keys, scores, NAMED, pairing.separations[0], b"", names)
    alike, labels = family(group, groups, pairing.truth, scoring), pairing.columns[len(scores) :]
    return Reading(alike, group.first, pairing.truth, scoring, is_cut=False, is_shared=False, labels=labels)


def _by_columns(group: Group, groups: Sequence[Group]) -> Iterator[_Pairing]:
    """Columns of yes and no, and columns of scores, whose names differ in the same words."""
    sample = group.first
    scores = [
        own for own in sample.profiles if own.is_fractional and (are_chances(own.numbers) or own.senses & {"score"})
    ]
    if len(scores) < 2:
        return
    truths = own_truths(sample)
    if not any(truth.name_points >= NAMED for truth in truths):
        truths += truths_elsewhere(sample, group, groups, None)
    pairs: dict[tuple[str, str, str], dict[str, tuple[Truth, Profile]]] = defaultdict(dict)
    for truth in (own for own in truths if is_obvious_pair(own.profile.values)):
        for name in _ends(truth.name):
            for score in (own for own in scores if name in own.name):
                pairs[truth.file, _pattern(truth.name, name), _pattern(score.name, name)][name] = truth, score
    for (file, label, score_pattern), by_name in pairs.items():
        labels, own_scores = zip(*by_name.values(), strict=True)
        others = [own for own in truths if own not in labels and own.file == file and own.name_points >= NAMED]
        if all(own.name_points < labels[0].name_points for own in others) and len(by_name) > 1:
            members = {name: _is_yes(truth.profile) for name, (truth, _) in by_name.items()}
            columns = [*own_scores, *(truth.profile for truth in labels if not file)]
            yield _Pairing(labels[0], label, score_pattern, columns, members, [own.numbers for own in own_scores])


def _by_lists(group: Group, groups: Sequence[Group]) -> Iterator[_Pairing]:
    """A column of lists, here or alone in a file with as many rows."""
    sample = group.first
    truths, by_name = [Truth(own) for own in sample.profiles], {own.name: own for own in sample.profiles}
    for other in groups:
        if other is not group and len(other.first.columns) == 1 and len(other.first.table) == len(sample.table):
            truths.append(Truth(other.first.profiles[0], other.first.file.name, group=other))
    for truth in truths:
        if (sets := _label_sets(truth.profile)) is None or not sets.texts:
            continue
        members = dict(zip(sets.texts, sets.cells, strict=True))
        are_positions = sets.texts[0] == "0"
        for own in sample.profiles:
            if are_positions and own is not truth.profile and own.vectors and len(own.vectors[1]) == len(members):
                yield _Pairing(truth, truth.name, own.name, [own], members, list(own.vectors[1]))
            elif own.is_fractional and sets.texts[0] in own.name:
                pattern = _pattern(own.name, sets.texts[0])
                columns = [by_name.get(pattern.replace("{class}", text), truth.profile) for text in members]
                scores = [column.numbers for column in columns if column.numbers is not None]
                if len(scores) == len(members):
                    yield _Pairing(truth, truth.name, pattern, columns, members, scores)


def _label_sets(profile: Profile) -> LabelSets | None:
    with suppress(InputError):
        if profile.numbers is None and not (profile.vectors and (profile.vectors[1] % 1 > 0).any()):
            return LabelSets.of(profile.column, PredictionsConfig.model_validate(_ANY_ENTRY))
    return None


def _is_yes(profile: Profile) -> Bools:
    is_yes: Bools = profile.classes == [key in YES for key in profile.values].index(True)
    return is_yes


def _ends(name: str) -> set[str]:
    """The name, and its first or last words."""
    marks = [found.span() for found in re.finditer(r"[\W_]+", name)]
    return {name, *(name[:start] for start, _ in marks), *(name[end:] for _, end in marks)} - {""}


def _pattern(column: str, name: str) -> str:
    before, _, after = (
        column.partition(name) if column.startswith(name) and not column.endswith(name) else column.rpartition(name)
    )
    return f"{literal(before)}{{class}}{literal(after)}"
