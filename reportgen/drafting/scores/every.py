"""Every way that a table's other columns could score one column of classes."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.drafting.profile import Profile, determines
from reportgen.drafting.scores.base import AN_INPUT, NAMED, Scoring
from reportgen.drafting.scores.per_class import in_class_columns, in_vectors
from reportgen.drafting.scores.single import as_answers, as_levels, as_score, column_points
from reportgen.drafting.scores.sweeps import sweeps_of

_MOST_UNLIKELY = 200  # columns to try that are named like inputs


def scorings_of(label: Profile, profiles: Sequence[Profile], wanted: Sequence[str]) -> list[Scoring]:
    """`wanted` are columns that the user named, which are then scores whatever they look like."""
    free = [column for column in profiles if column.column is not label.column and not _restates(column, label)]
    answers = list(filter(None, (as_answers(column, label) for column in free)))
    answering = [scoring.columns[0] for scoring in answers]
    numeric = [
        column
        for column in free
        if column.numbers is not None and (column.name in wanted or _may_be_scores(column, label, answering))
    ]
    per_class = [*in_class_columns(numeric, label), *filter(None, (in_vectors(column, label) for column in free))]
    of_a_class = {column for scoring in per_class for column in scoring.columns if column.name not in wanted}
    alone = [column for column in numeric if column not in of_a_class]
    untried = set([own for own in alone if own.name not in wanted and column_points(own) < 0][_MOST_UNLIKELY:])
    alone = [column for column in alone if column not in untried]
    singles = list(filter(None, (as_score(column, label, answers) for column in alone)))
    scores = [*per_class, *singles, *filter(None, (as_levels(column, label) for column in free))]
    has_rivals = len(alone) + len(per_class) > 1
    scores = [replace(own, doubt=own.doubt or AN_INPUT) if _may_be_input(own, has_rivals) else own for own in scores]
    # Answers say less than the scores that they come from.
    handicap = 2 * NAMED if any(own.own_points >= NAMED for own in scores) else 2
    answers = [
        replace(own, own_points=own.own_points - handicap) for own in (*answers, *sweeps_of(answers, wanted, profiles))
    ]
    return [*scores, *sweeps_of(singles, wanted, profiles), *answers]


def _may_be_input(scoring: Scoring, has_rivals: bool) -> bool:
    """With no name to speak for it, a column is taken unasked only if it is the only one, and bears on the label."""
    is_unlikely = has_rivals or scoring.own_points < 0 or (scoring.separation.points < 0 and scoring.own_points < 2)
    return scoring.own_points < NAMED - 1 and is_unlikely


def _may_be_scores(column: Profile, label: Profile, answering: Sequence[Profile]) -> bool:
    is_a_code = column in answering or column.distinct <= (len(label.values) if "answer" in column.senses else 2)
    return column.is_fractional or not (column.is_counter or is_a_code)


def _restates(column: Profile, label: Profile) -> bool:
    """Whether it is the label again, under any names. Only a column named as answers may be right every time."""
    if len(column.values) != len(label.values) or "answer" in column.senses:
        return False
    return determines(column.classes, label.classes) and determines(label.classes, column.classes)
