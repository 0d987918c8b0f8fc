"""Which class is positive, and what becomes of any third value and of blanks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.drafting.config import Draft
from reportgen.drafting.questions import Flags, Option, Question
from reportgen.drafting.readings import Reading
from reportgen.drafting.vocabulary import OPPOSITES, UNREMARKABLE, words_in
from reportgen.errors import InputError, listing
from reportgen.sources.labels import distinct_labels
from reportgen.values import NO, OBVIOUS_PAIRS, Key, label_key
from reportgen.wording import count, series

_NEGATIONS = ("no", "non", "not", "un")


@dataclass
class Roles:
    """Of the labels, as the files spell them. "" is a blank."""

    positive: list[str]
    negative: list[str]
    ignore: list[str]

    def role(self, label: str) -> str:
        if label in self.ignore or (not label and label not in self.negative):
            return "left out"
        return "positive" if label in self.positive else "negative" if self.positive else ""


def add_classes(draft: Draft, reading: Reading, counts: Counter[str], flags: Flags) -> None:
    """`counts` are of the labels in every file, with "" for a blank."""
    place = reading.sample.file.name
    roles = Roles(*(_found(flag, flags, counts, place) for flag in ("--positive", "--negative", "--ignore")))
    values = distinct_labels([text for text in counts if text and text not in roles.ignore], roles.negative)
    blanks = 0 if "" in roles.negative else counts[""]
    if 2 * blanks > counts.total() and not flags.one("--missing"):
        raise _mostly_blank(place, list(values.values()), roles.positive, counts)
    _settle(roles, values, reading, counts)

    keys = {key: own[0] if len(own) == 1 else own for key, own in vars(roles).items() if own}
    if any(values.keys() == set(pair) and [values[pair[0]]] == roles.positive for pair in OBVIOUS_PAIRS):
        keys.pop("positive")
    if roles.positive and label_key(roles.positive[0]) in NO:  # then it is the class that high scores are for
        draft.entry.pop("direction", None)
    draft.entry |= keys | ({"missing": "drop"} if blanks else {})
    shown = [
        f"{text or '(blank)'} ({', '.join(filter(None, [count(rows), roles.role(text)]))})"
        for text, rows in counts.most_common()
    ]
    draft.told.append(f"True class: {reading.truth.text}, with {series(shown, most=12)}")


def _settle(roles: Roles, values: dict[Key, str], reading: Reading, counts: Counter[str]) -> None:
    """Fills in what the evidence shows, and asks about the rest."""
    place, known = reading.sample.file.name, {label_key(name, values) for name in reading.scoring.classes}
    unknown = [text for key, text in values.items() if key not in known]  # to the model
    is_per_class = len(known) > 2 and not reading.scoring.are_answers
    pair = [text for text in values.values() if text not in unknown and not is_per_class]
    if unknown and len(values) > 2 and (is_per_class or len(pair) == 2) and not roles.negative:
        raise _third_value(place, unknown, pair, roles.positive, values)
    if not roles.positive and not (is_per_class and len(values) > 2):
        roles.positive = _positive(place, values, reading, counts)
    others = [text for text in values.values() if text not in roles.positive]
    if roles.positive and len(others) > 1 and not roles.negative:
        if set(others) & set(unknown):
            raise _which_negative(place, roles.positive, others, counts)
        roles.negative = ["rest"]
    if strays := _stray_answers(reading, counts):
        roles.negative = [*others, *strays]


def _mostly_blank(place: str, labels: list[str], positive: list[str], counts: Counter[str]) -> Question:
    options = [Option("Their class is unknown, so leave them out", [("--missing", "drop")])]
    for chosen in [positive] if positive else [[label] for label in labels]:
        flags = [("--positive", label) for label in chosen if not positive]
        flags += [("--negative", label) for label in ("", *labels) if label not in chosen]
        options.append(Option(f"They are negatives, as is all but {listing(chosen)}", flags))
    return Question(place, f"{count(counts[''])} of the {count(counts.total())} labels are blank", options)


def _stray_answers(reading: Reading, counts: Counter[str]) -> list[str]:
    """Answers such as "unsure" that are no row's class. They flag nothing."""
    answers, labels = reading.scoring.classes if reading.scoring.are_answers else (), set(map(label_key, counts))
    strays = [answer for answer in answers if label_key(answer) not in labels]
    return strays if len(strays) < len(answers) else []


def _found(flag: str, flags: Flags, counts: Counter[str], place: str) -> list[str]:
    """The labels that a flag names, as the files spell them."""
    known = distinct_labels(list(counts), list(counts))
    for given in flags.all(flag):
        if label_key(given, known) not in known and (flag, given) != ("--negative", "rest"):
            raise InputError(place, f"the labels are {listing(known.values())}, and none is {given!r}", f"Mend {flag}.")
    return [known.get(label_key(given, known), given) for given in flags.all(flag)]


def _positive(place: str, values: dict[Key, str], reading: Reading, counts: Counter[str]) -> list[str]:
    texts = list(values.values())
    if len(texts) < 2:
        raise InputError(place, f"two classes are needed, and {listing(texts) or 'none'} is left", "Ignore fewer.")
    if len(texts) == 2 and (evident := _evident_positive(values, [column.name for column in reading.scoring.columns])):
        return [evident]
    if {0, 1} < values.keys() and len(values) == 3 and not reading.scoring.classes:
        third = [text for key, text in values.items() if key not in (0, 1)]
        raise _third_value(place, third, [values[0], values[1]], [], values)
    options = [Option(f"{text!r} ({count(counts[text])} rows)", [("--positive", text)]) for text in texts]
    if len(texts) == 2 and reading.scoring.separation.points > 0 and not reading.scoring.classes:
        higher, lower = options[::-1] if reading.scoring.separation.auc > 0.5 else options
        options = [higher._replace(text=f"{higher.text}, which has the higher scores"), lower]
    cause = f"cannot tell which class is the one to catch: {reading.truth.text} holds {listing(values.values())}"
    raise Question(place, cause, options)


def _evident_positive(values: dict[Key, str], columns: Sequence[str]) -> str | None:
    """Of two: by convention, as the one that the other negates, or as the one that the score is named after."""
    for yes, no in (*OBVIOUS_PAIRS, *OPPOSITES):
        if values.keys() == {yes, no}:
            return values[yes]
    texts = list(values.values())
    for text, other in (texts, texts[::-1]):
        own, theirs = ("".join(words_in(name)) for name in (text, other))
        is_scored = len(columns) == 1 and own.isalpha() and set(words_in(text)) <= set(words_in(columns[0]))
        is_negated = any(theirs == negation + own for negation in _NEGATIONS)
        if is_negated or (theirs in UNREMARKABLE and own not in UNREMARKABLE):
            return text
        if is_scored and not set(words_in(other)) <= set(words_in(columns[0])):
            return text
    return None


def _third_value(
    place: str, third: list[str], pair: list[str], positive: list[str], values: dict[Key, str]
) -> Question:
    """`pair` are the two classes that the model is about, if it is about two."""
    chosen = [("--positive", pair[1])] if not positive and list(map(label_key, pair)) == [0, 1] else []
    options = [
        Option("They mark rows with no label, so leave those out", [*chosen, *(("--ignore", text) for text in third)])
    ]
    if pair:
        options.append(Option("They are negatives too", [*chosen, ("--negative", "rest")]))
    if chosen:
        options += [Option(f"{text!r} is the class to catch", [("--positive", text)]) for text in (*third, pair[0])]
    return Question(
        place, f"cannot tell what the label {listing(third)} means, among {listing(values.values())}", options
    )


def _which_negative(place: str, positive: list[str], others: list[str], counts: Counter[str]) -> Question:
    options = [Option("All of them are negatives", [("--negative", "rest")])]
    commonest = sorted(others, key=lambda own: -counts[own])[:4] if len(others) <= 6 else []
    for text in commonest:
        rest = [own for own in others if own != text]
        flags = [("--ignore", own) for own in rest]
        options.append(Option(f"Only {text!r} is, and {listing(rest)} is left out", flags))
    return Question(place, f"cannot tell which of {listing(others)} are the negatives to {listing(positive)}", options)
