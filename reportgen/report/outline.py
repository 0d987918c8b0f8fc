"""The sections in their order."""

from collections.abc import Callable, Iterable

from reportgen.config.output import SectionName
from reportgen.report.front import Front
from reportgen.report.parts import Bullets, Part, Section
from reportgen.report.sections.classes import classes, confusions
from reportgen.report.sections.history import history
from reportgen.report.sections.matrix import matrix
from reportgen.report.sections.parameters import parameters, similarity
from reportgen.report.sections.points import points
from reportgen.report.sections.ranking import ranking
from reportgen.report.sections.reference import glossary, method
from reportgen.report.sections.subsets import folds, slices
from reportgen.report.sections.thresholds import thresholds
from reportgen.report.sections.trust import trust
from reportgen.report.sections.views import views
from reportgen.results.model import Evaluation, Study

Builder = Callable[[Study], Iterable[Part]]


def _if_evaluated(parts: Callable[[Evaluation], Iterable[Part]]) -> Builder:
    return lambda study: parts(study.evaluation) if study.evaluation else ()


_SECTIONS: dict[SectionName, tuple[str, Builder]] = {
    "history": ("What changed", history),
    "trust": ("How far to trust it", _if_evaluated(trust)),
    "matrix": ("What the rule gets right and wrong", _if_evaluated(matrix)),
    "confusions": ("Which classes are mistaken for which", _if_evaluated(confusions)),
    "classes": ("Class by class", _if_evaluated(classes)),
    "ranking": ("The settings, ranked", _if_evaluated(ranking)),
    "thresholds": ("Moving the threshold", _if_evaluated(thresholds)),
    "slices": ("Subgroups", _if_evaluated(slices)),
    "folds": ("Fold by fold", _if_evaluated(folds)),
    "parameters": ("What each parameter does", _if_evaluated(parameters)),
    "similarity": ("Which settings behave alike", _if_evaluated(similarity)),
    "views": ("Other views", _if_evaluated(views)),
    "points": ("Distances between the points", points),
    "glossary": ("Glossary", _if_evaluated(glossary)),
    "method": ("Method and inputs", method),
}


def build_sections(study: Study, front: Front) -> dict[str, Section]:
    """Every section by name, with no parts if it is left out."""
    more = Section("more_findings", "Also worth knowing", [Bullets(front.overflow)] if front.overflow else [])
    return {more.name: more} | {
        name: Section(name, title, [] if name in study.config.output.omit else list(parts(study)))
        for name, (title, parts) in _SECTIONS.items()
    }
