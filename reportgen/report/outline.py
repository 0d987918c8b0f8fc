"""The sections in their order, and what each applies to."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from reportgen.config.output import SectionName
from reportgen.report.document import Report
from reportgen.report.parts import Bullets, Paragraph, Part, Section
from reportgen.report.sections.classes import classes, confusions
from reportgen.report.sections.frontier import frontier
from reportgen.report.sections.history import history
from reportgen.report.sections.matrix import matrix
from reportgen.report.sections.parameters import parameters, similarity
from reportgen.report.sections.ranking import ranking
from reportgen.report.sections.reference import glossary, inputs, method
from reportgen.report.sections.review import review
from reportgen.report.sections.subsets import folds, slices
from reportgen.report.sections.thresholds import thresholds
from reportgen.report.sections.trust import trust
from reportgen.report.sections.views import views
from reportgen.results.evaluation import Evaluation
from reportgen.results.history import Record

_TITLES: dict[SectionName, str] = {
    "history": "What changed",
    "trust": "How far to trust it",
    "matrix": "What the rule gets right and wrong",
    "review": "What reviewing buys",
    "frontier": "What quality costs",
    "confusions": "Which classes are mistaken for which",
    "classes": "Class by class",
    "thresholds": "Moving the threshold",
    "ranking": "The settings, ranked",
    "slices": "Subgroups",
    "folds": "Fold by fold",
    "parameters": "What each parameter does",
    "points": "Distances between the points",
    "similarity": "Which settings behave alike",
    "views": "Other views",
    "glossary": "Glossary",
    "method": "Method and inputs",
}
_REFERENCE: tuple[SectionName, ...] = ("similarity", "views", "glossary", "method")
_ABOUT_THE_NEW_RULE: tuple[SectionName, ...] = ("trust", "frontier", "folds", "parameters")  # the rest follow page one


def evaluation_sections(evaluation: Evaluation, trend: Sequence[Record]) -> dict[SectionName, list[Part]]:
    subject, is_binary = evaluation.subject, not evaluation.subject.multiclass
    has_review = evaluation.objective.metric_params.review
    applying: dict[SectionName, tuple[Callable[[Evaluation], Iterable[Part]], object]] = {
        "history": (lambda evaluation: history(evaluation, trend), True),
        "trust": (trust, True),
        "matrix": (matrix, is_binary),
        "review": (review, has_review and subject.has_curve),
        "frontier": (frontier, subject.attributes or evaluation.objective.prefer),
        "confusions": (confusions, not is_binary and not subject.provenance.is_multilabel),
        "classes": (classes, not is_binary),
        "ranking": (ranking, True),
        "thresholds": (thresholds, is_binary and subject.has_curve and not has_review),
        "slices": (slices, evaluation.decision.subject.slices),
        "folds": (folds, evaluation.winner.folds),
        "parameters": (parameters, evaluation.effects.by_importance),
        "similarity": (similarity, len(evaluation.settings) > 1),
        "views": (views, is_binary),
        "glossary": (glossary, True),
        "method": (method, True),
    }
    omitted = evaluation.config.output.omit
    sections = {
        name: list(parts(evaluation)) for name, (parts, applies) in applying.items() if applies and name not in omitted
    }
    for name in _ABOUT_THE_NEW_RULE:
        if evaluation.decision.action == "keep" and sections.get(name):
            sections[name].insert(0, Paragraph("This section is about the best new rule, and not the rule in use."))
    return sections


def build_sections(report: Report, more_findings: Sequence[str]) -> dict[str, Section]:
    """Every section by name, with no parts if it is left out."""
    given = [chapter.sections(chapter is report.lead) for chapter in report.chapters]
    given.append({"method": inputs(report.run)})
    sections = [Section("more_findings", "Also worth knowing", [Bullets(more_findings)] if more_findings else [])]
    for name, title in (_TITLES | report.lead.titles()).items():
        parts = () if name in report.config.output.omit else chain.from_iterable(own.get(name, ()) for own in given)
        sections.append(Section(name, title, list(parts), name in _REFERENCE))
    return {section.name: section for section in sections}
