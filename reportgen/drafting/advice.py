"""The `recommend` key of a draft: the usual choice, and as comments what else these files would allow."""

from reportgen.drafting.config import Draft, plain
from reportgen.drafting.readings import Reading
from reportgen.drafting.vocabulary import words_in

_AMOUNTS = {"amount", "amt", "loss", "exposure", "revenue"}
_ATTRIBUTES = {"price": {"price", "cost", "usd"}, "latency": {"latency", "ms", "seconds", "duration"}}
_DAYS = {"day", "date", "week"}


def advice(reading: Reading, draft: Draft) -> list[str]:
    """Its lines, with any for the end of `predictions` before them."""

    def named(words: set[str], is_number: bool = True) -> str | None:
        for column in reading.sample.profiles:
            is_free = column not in reading.scoring.columns and column.name != draft.entry.get("id")
            is_named = column.name.isidentifier() and words & set(words_in(column.name))
            if is_free and is_named and (column.numbers is not None or not is_number):
                return column.name
        return None

    classes = reading.scoring.classes
    if reading.labels is not None:
        lines = [
            "by: f1  # The mean over the labels, each with a threshold of its own.",
            f"# subject_to: {plain([f'{classes[0]}.recall >= 0.9'])}",
        ]
    elif len(classes) > 2 and not reading.scoring.are_answers and "positive" not in draft.entry:
        lines = [
            "predict: top  # One class for each case; `each` gives every class a threshold.",
            "by: accuracy  # Or balanced_accuracy, f1, mcc, ...",
            "# review: true  # With `by: review_rate` and the next line, unsure cases go to a person.",
            '# subject_to: ["accuracy >= 0.95"]',
        ]
    else:
        lines = ["by: corner_distance  # Or f1, youden, recall, cost, ...", '# subject_to: ["precision >= 0.5"]']
        if amount := named(_AMOUNTS):
            lines.append(f"# costs: {{fn: {amount}, fp: 5}}  # With `by: cost`. Add `review: true` to ask a person.")
        if day := named(_DAYS, is_number=False):
            lines.append(f'# per: {day}  # For a budget, such as "flags <= 20".')
    attributes = {name: column for name, words in _ATTRIBUTES.items() if (column := named(words))}
    if not attributes:
        return ["", "recommend:", *(f"  {line}" for line in lines)]
    listed = ", ".join(f"{name}: {column}" for name, column in attributes.items())
    lines.append(f"# prefer: {{lowest: {next(iter(attributes))}, within: 0.01}}  # With `attributes`, above.")
    return [f"  # attributes: {{{listed}}}", "", "recommend:", *(f"  {line}" for line in lines)]
