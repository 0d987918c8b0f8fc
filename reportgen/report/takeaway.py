"""The texts that the page puts together when a reader takes a choice away: as config, or as a rule.json."""

import json
from collections.abc import Iterator

from reportgen.deploy.policy import Cutoff
from reportgen.results.evaluation import Evaluation
from reportgen.results.setting import Setting
from reportgen.stats.metrics import AREAS, OF_THE_MATRIX, WITH_REVIEW
from reportgen.values import by_label, label_key
from reportgen.wording import exact

_OF_THE_CHOICE = {"among", "threshold", "thresholds", "flipped", "predict", "review"}
_CUTOFF_KEYS = {"kind", "threshold", "direction", "review", "classes"}


def kept_config(evaluation: Evaluation, adding_review: bool) -> list[str]:
    """The lines of `recommend` that a choice leaves as they are, less any that a new review zone would not allow."""
    recommend, objective = evaluation.config.recommend, evaluation.objective
    refused = (
        {own.name for own in objective.metric_params.metrics} - {*WITH_REVIEW, *OF_THE_MATRIX, *AREAS}
        if adding_review
        else ()
    )
    given = {key: value for key, value in recommend if key in recommend.model_fields_set - _OF_THE_CHOICE}
    given |= {
        key: {name: own for name, own in given[key] if name in given[key].model_fields_set}
        for key in ("costs", "prefer")
        if key in given
    }
    given["by"] = "accuracy" if objective.by in refused else objective.by
    if conditions := [str(own) for own in given.pop("subject_to", ()) if own.name not in refused]:
        given["subject_to"] = conditions
    if evaluation.winner.multiclass:
        given["predict"] = "top" if objective.top else "each"
    return [f"  {key}: {as_yaml(value)}" for key, value in given.items()]


def as_key(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def as_yaml(value: object) -> str:
    """Unlike a key, a value would be searched for variables."""
    return json.dumps(value, ensure_ascii=False).replace("${", "$${")


def cutoff_code(cutoff: Cutoff) -> str:
    """Its threshold or else its kind, and then the same of its review."""
    own = cutoff.kind if cutoff.threshold is None else exact(cutoff.threshold)
    return f"{own} {cutoff_code(cutoff.review)}" if cutoff.review else own


def rule_entries(evaluation: Evaluation, setting: Setting) -> Iterator[str]:
    """Its rule.json, less the cutoffs. They stay text, since a script would not keep 1.0 apart from 1."""
    content = evaluation.rules[setting.id].content
    return (json.dumps({key: value})[1:-1] for key, value in content.items() if key not in _CUTOFF_KEYS)


def class_cutoffs(evaluation: Evaluation, setting: Setting) -> list[tuple[str, str, str]]:
    """For each class: its name in a config, its name in a rule, and its cutoff."""
    spelt = by_label(evaluation.rules[setting.id].classes)
    return [
        (as_key(name), json.dumps(spelt[label_key(name, spelt)]), cutoff_code(cutoff))
        for name, cutoff in setting.policy.cutoffs.items()
    ]
