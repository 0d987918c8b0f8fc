"""The report after page one. A section that has nothing to say is left out."""

from reportgen.report.front import Front
from reportgen.report.parts import Bullets, Section
from reportgen.report.sections.classes import classes, confusions
from reportgen.report.sections.matrix import matrix
from reportgen.report.sections.ranking import ranking
from reportgen.report.sections.reference import glossary, method
from reportgen.report.sections.subsets import folds, slices
from reportgen.report.sections.thresholds import thresholds
from reportgen.report.sections.trust import trust
from reportgen.report.sections.views import views
from reportgen.results.model import Evaluation

_SECTIONS = (
    ("trust", "How far to trust it", trust),
    ("matrix", "What the rule gets right and wrong", matrix),
    ("confusions", "Which classes are mistaken for which", confusions),
    ("classes", "Class by class", classes),
    ("ranking", "The settings, ranked", ranking),
    ("thresholds", "Moving the threshold", thresholds),
    ("views", "Other views", views),
    ("slices", "Subgroups", slices),
    ("folds", "Fold by fold", folds),
    ("glossary", "Glossary", glossary),
    ("method", "Method and inputs", method),
)


def sections_of(evaluation: Evaluation, front: Front) -> list[Section]:
    sections = [Section("findings", "Also worth knowing", [Bullets(front.overflow)] if front.overflow else [])]
    sections += [Section(name, title, list(parts(evaluation))) for name, title, parts in _SECTIONS]
    return [section for section in sections if section.parts]
