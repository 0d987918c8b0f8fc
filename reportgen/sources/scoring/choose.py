"""Which scorer an entry of `predictions` asks for."""

from collections.abc import Collection

from reportgen.config.predictions import PredictionsConfig
from reportgen.sources.patterns import CLASS, Pattern
from reportgen.sources.scoring.base import Scorer
from reportgen.sources.scoring.class_columns import ClassColumns
from reportgen.sources.scoring.columns import Answers, Confidences, Levels, Scores
from reportgen.sources.scoring.formula import Formula
from reportgen.sources.scoring.knn import Neighbours


def scorer_for(entry: PredictionsConfig, parameters: Collection[str]) -> Scorer:
    """`parameters` are the names whose values are known without reading a table."""
    if entry.knn is not None:
        return Neighbours(entry.knn)
    if entry.formula is not None:
        return Formula.parse(entry.formula, parameters)
    if entry.predicted is None:
        pattern = Pattern.parse(entry.score or "score")
        if entry.levels:
            return Levels(pattern, "score")
        return ClassColumns(pattern, "score") if CLASS in pattern.names else Scores(pattern, "score")
    if entry.confidence is None:
        return Answers(Pattern.parse(entry.predicted), "predicted")
    return Confidences(Pattern.parse(entry.predicted), "predicted", Pattern.parse(entry.confidence))
