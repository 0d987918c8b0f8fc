"""Several columns, each of one setting."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.drafting.names import one_field_pattern, shared_pattern
from reportgen.drafting.profile import Profile
from reportgen.drafting.scores.base import NAMED, Scoring, are_chances
from reportgen.drafting.vocabulary import words_in
from reportgen.sources.patterns import Pattern
from reportgen.values import NUMBER


def sweeps_of(singles: Sequence[Scoring], wanted: Sequence[str], profiles: Sequence[Profile]) -> list[Scoring]:
    """Of those that differ in a number, that share their first or last word, that are probabilities, or were named."""
    plain = {own.columns[0].name: own for own in singles if len(own.columns) == 1}
    pairs = [own for own in singles if len(own.columns) == 2]
    families = defaultdict(list)
    for name, own in plain.items():
        words = words_in(name)
        ends = [f"{words[0]}*", f"*{words[-1]}"] if len(words) > 1 else []
        for family in (NUMBER.sub("0", name.replace("-", "_")), *ends):
            families[family].append(own)
        if are_chances(own.columns[0].numbers) and own.own_points >= 0:
            families["*chances*"].append(own)
    found = dict.fromkeys(tuple(own) for own in families.values() if len({scoring.essence for scoring in own}) > 1)
    if len(named := tuple(plain[name] for name in wanted if name in plain)) > 1:
        found[named] = None
    return [*(_sweep(members, profiles, is_all=len(members) == len(plain)) for members in found), *_of_pairs(pairs)]


def _of_pairs(members: Sequence[Scoring]) -> Iterator[Scoring]:
    """Each setting has a column of answers and one of confidence, named alike."""
    answers, confidences = ([own.columns[at].name for own in members] for at in (0, 1))
    if len(set(answers)) == len(members) > 1:
        keys = {"predicted": one_field_pattern(answers, "model"), "confidence": one_field_pattern(confidences, "model")}
        readings = (Pattern.parse(keys["predicted"]).readings(name, {})[0] for name in answers)
        if list(map(Pattern.parse(keys["confidence"]).fill, readings)) == confidences:
            best = max(members, key=lambda own: own.points)
            columns = [own.columns[at] for at in (1, 0) for own in members]
            flag, essence = ("--score", keys["confidence"]), b"".join(own.essence for own in members)
            points = best.own_points + NAMED
            yield replace(
                best, flag=flag, keys=keys, columns=columns, own_points=points, essence=essence, is_sweep=True
            )


def _sweep(members: Sequence[Scoring], profiles: Sequence[Profile], is_all: bool) -> Scoring:
    """One that is plainly a sweep outscores each of its columns, and any other falls just short of them."""
    names, key = [own.columns[0].name for own in members], members[0].flag[0].removeprefix("--")
    text = shared_pattern(names, is_path=False) or "{column}"
    pattern = Pattern.parse(text)
    is_bare = not "".join(pattern.literals).strip("_- ").removeprefix("column")
    values = [] if is_bare else [value for name in names for value in pattern.readings(name, {})[0].values()]
    is_listed = is_bare or sum(bool(pattern.readings(column.name, {})) for column in profiles) > len(names)
    if is_listed and len(values) == len(names):
        grid = {pattern.names[0]: values}
    else:
        text, grid = ("{column}", {"column": names}) if is_listed else (text, {})
    best, least = max(members, key=lambda own: own.points), min(own.own_points for own in members)
    is_clear = least >= 0 and _is_plainly_a_sweep(members, values, is_all)
    return replace(
        best,
        flag=(best.flag[0], ",".join(names)),
        keys={key: text},
        grid=grid,
        columns=[own.columns[0] for own in members],
        own_points=best.own_points + NAMED if is_clear else least - 1,
        essence=b"".join(own.essence for own in members),
        is_sweep=True,
        doubt="" if is_clear else "they may be inputs, or repeats of one model",
    )


def _is_plainly_a_sweep(members: Sequence[Scoring], values: Sequence[str], is_all: bool) -> bool:
    """`values` are what differs among their names. `is_all` if the table has no other column of their kind."""
    columns = [own.columns[0] for own in members]
    if values and any(list(values) == [str(at + start) for at in range(len(values))] for start in (0, 1)):
        return False  # merely counted
    if values and all(map(NUMBER.fullmatch, values)):
        is_informative = is_all and any(own.separation.points > 0 for own in members)
        return is_informative or all(own.own_points >= NAMED for own in members)
    are_alike = members[0].are_answers or all(are_chances(own.numbers) and own.is_fractional for own in columns)
    return are_alike and all(own.senses & {"chance", "answer"} for own in columns)
