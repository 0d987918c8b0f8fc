"""What the words in a name suggest. They are only evidence, to be weighed with the values."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from reportgen.values import is_repeat

Sense = Literal[
    "truth", "label", "outcome", "answer", "score", "chance", "other_number", "feature", "summary",
    "fold", "id", "time", "setting",
]  # fmt: skip

_ANY_WORD: dict[Sense, str] = {
    "truth": r"true|truth|actuals?|gold|gt|groundtruth|obs|observed|reference|solution|ytrue|ytest",
    "outcome": r"labels?|targets?|class(es)?|outcome|result|response|status|diagnosis|category|y|is|has",
    "answer": r"y?pred\w*|y?hat|guess|estimated?|outputs?|decision|submission",
    "score": r"scores?|logits?|conf|confidences?|risk|margin|outputs?|decision|distance|similarity|anomaly",
    "chance": r"y?prob\w*|p|y?pred\w*|y?hat|posterior|likelihood|softmax|sigmoid|oof",
    "other_number": r"loss|errors?|residual|weights?|time|timestamp|seconds|ms|latency|rank|std|stdev|sd|var|threshold"
    r"|cutoff|entropy|age|count|n|epoch|step|prior|pvalue|uncertainty|correct",
    "summary": r"accuracy|acc|auc|auroc|auprc|f1|precision|recall|fpr|tpr|mcc|kappa|importance|coef\w*|support",
    "fold": r"k?fold|resample|cv|seed|repeat|rep|replicate|repetition|cycle",
    "id": r"ids?|uuid|guid|key|index|idx|row|inst|unnamed|name|file|filename|path|image|img|barcode|smiles|subject"
    r"|patient|case|sample|day|date|timestamp",
    "time": r"day|date|time|timestamp",
}
_WHOLE_NAME: dict[Sense, str] = {
    "truth": r"y( (test|val|valid|dev|real))?|real( (label|class|value))?|(expected|correct) (label|class|answer)",
    "label": r"((test|val|valid|dev|class) )?(labels?|targets?|class|outcome)( (id|idx|index|name))?",
    "setting": r"(models?|config|setting|method|classifier|estimator|algorithm|algo|learner|run|variant|mode|trial)"
    r"( (name|id|type|number))?",
    "feature": r"(v|x|f|feat|feature|pc|var|dim|emb|col|attr) ?\d+",
    "summary": r"(mean|std|rank|split \d+) (test|train|fit|score) .*",
}

CHOOSING_PARTS = ("val", "valid", "validation", "dev", "oof", "cv")
CONFIRMING_PARTS = ("test", "testing", "holdout", "eval")
PARTS = (*CHOOSING_PARTS, *CONFIRMING_PARTS, "train", "training")  # best to choose on first

# Pairs of classes in which the first is what a classifier is built to catch.
OPPOSITES = (("positive", "negative"), ("pos", "neg"), ("y", "n"), ("t", "f"), ("malignant", "benign"), ("spam", "ham"))
UNREMARKABLE = ("normal", "benign", "control", "healthy", "legit", "legitimate", "clean", "negative", "background")

SCALES = (
    ("none", "very low", "low", "mild", "medium", "moderate", "high", "severe", "very high", "critical"),
    ("very unlikely", "unlikely", "possible", "likely", "very likely"),
    ("no", "probably not", "unsure", "maybe", "probably", "yes"),
)


def are_folds(name: str, values: Iterable[object]) -> bool:
    """Whether a parameter or column is named like repeats, and numbers them. `resample: smote` is a setting."""
    texts, words = [str(value).lower() for value in values], words_in(name)
    is_named = is_repeat(name) or words[-1:] in (["cycle"], ["repetition"]) or words[:1] == ["fold"]
    are_named = bool(texts) and all(text.startswith(("fold", "resample", "boot", "repeat")) for text in texts)
    return (is_named or are_named) and all(re.search(r"\d", text) or len(text) == 1 for text in texts)


def words_in(name: str) -> list[str]:
    """AnomalyScore, anomaly_score and anomaly.score are the same two words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[^\W\d_]{2})(?=\d)", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


@lru_cache(maxsize=4096)
def senses(name: str) -> frozenset[Sense]:
    words = words_in(name)
    whole = _matching(_WHOLE_NAME, " ".join(words))
    return whole.union(*map(_word_senses, words))


@lru_cache(maxsize=4096)  # the files of a sweep are named with the same few words
def _word_senses(word: str) -> frozenset[Sense]:
    return _matching(_ANY_WORD, word)


def _matching(patterns: dict[Sense, str], text: str) -> frozenset[Sense]:
    return frozenset(sense for sense, pattern in patterns.items() if re.fullmatch(pattern, text))
