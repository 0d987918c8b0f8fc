"""What page one's figure shows, and its caption."""

from dataclasses import replace
from functools import partial

from reportgen.report.figures.roc import FAINT_LINES, Scene, roc_figure
from reportgen.report.figures.style import MAIN
from reportgen.report.parts import Picture
from reportgen.report.policies import has_zone, in_counts, threshold_text
from reportgen.report.tracks import (
    answer_tracks,
    leading_settings,
    ranked_tracks,
    setting_track,
    shaded_objective,
    subject_tracks,
)
from reportgen.report.words import (
    NAMED_CURVES,
    Nouns,
    class_name,
    class_nouns,
    class_word,
    curve_label,
    mention,
    point_label,
)
from reportgen.results.evaluation import Evaluation
from reportgen.stats.intervals import confidence_band
from reportgen.stats.metrics import metric_label
from reportgen.wording import plural, series, shortened

_TITLE = "What each choice catches, and its price in false alarms"
ALL_NAMED_UP_TO = 7


def main_picture(evaluation: Evaluation, height: float) -> Picture:
    scene, caption, alt = _of_classes(evaluation) if evaluation.subject.multiclass else _of_settings(evaluation)
    if scene.objective.conditions:
        darker = ", and in the darker green they do so with the margin." if scene.objective.margin else "."
        caption.append(f"Only points in a green area meet the conditions{darker}")
    if scene.window != (1, 1):
        caption.append("The corner is enlarged; the small chart shows the whole.")
    return Picture("roc", _TITLE, "\n".join(caption), alt, partial(roc_figure, scene), (MAIN, height))


def _how_many_named(curves: int) -> int:
    return curves if curves <= ALL_NAMED_UP_TO else NAMED_CURVES


def _of_settings(evaluation: Evaluation) -> tuple[Scene, list[str], str]:
    rule, nouns, leaders = evaluation.decision.subject, class_nouns(evaluation), leading_settings(evaluation)
    point, label, has_curve = rule.observed.overall.point, point_label(evaluation, rule), evaluation.subject.has_curve
    if has_curve:
        count = _how_many_named(len(leaders))
        named, family, faint = ranked_tracks(evaluation, leaders[:count]), [], leaders[count:]
        band = confidence_band(named[0].counts, rule.observed.overall.sizes, evaluation.bootstrap.z)
        caption = [
            "Each line is one setting. The numbers along it are thresholds: loosen the threshold, and the model "
            "catches more but raises more false alarms."
        ]
    else:
        joined = answer_tracks(evaluation.names, [setting for setting in leaders if not setting.has_curve])
        curves, band = [setting for setting in leaders if setting.has_curve], None
        named = [
            *joined[:ALL_NAMED_UP_TO],
            *(setting_track(evaluation, own, curve_label(evaluation, own.id)) for own in curves[:2]),
        ]
        family, faint = [track.counts for track in joined[ALL_NAMED_UP_TO:]], curves[2:]
        caption = ["Each dot is one setting. A line joins settings that differ in the number written along it."]
    family += [trace.counts for setting in faint for trace in evaluation.traces[setting.id].values()]

    caption.append("The top left corner is perfect: everything caught, with no false alarm.")
    if has_zone(point):
        caption.append("Between the two large dots, along the orange stretch, cases go to a person.")
    if has_curve:
        caption.append("The blue band shows how far the blue curve could move on new data.")
    elif not all(track.prefix for track in named):
        caption.append("A line with plain numbers is a model with scores, and those are its thresholds.")
    if family:
        shown = "" if len(family) <= FAINT_LINES else f"{FAINT_LINES} of "
        caption.append(f"Grey lines are {shown}the other {len(family):,}, and the grey shading is the range of all.")
    threshold = threshold_text(point, evaluation.subject.levels)
    name = evaluation.names.setting(rule.setting)
    alt = f"ROC curves of {plural(len(leaders), 'setting')}. {label}: {name}, {threshold}."
    scene = Scene(
        named,
        family,
        point,
        label,
        shaded_objective(evaluation, next(iter(rule.observed.by_target))),
        nouns,
        evaluation.numbers,
        band,
        dots=[] if has_curve else [track.counts.at(track.chosen) for track in named],
        levels=evaluation.subject.levels,
    )
    return scene, caption, f"{alt} {in_counts(rule.observed.overall, nouns, evaluation.subject.is_weighted)}"


def _of_classes(evaluation: Evaluation) -> tuple[Scene, list[str], str]:
    rule, names, traced = evaluation.decision.subject, evaluation.subject.weakest, subject_tracks(evaluation)
    tracks, count = [replace(traced[name], name=class_name(name)) for name in names], _how_many_named(len(names))
    word, words = class_word(evaluation), class_word(evaluation, many=True)
    scene = Scene(
        named=tracks[:count],
        family=[track.counts for track in tracks[count:]],
        point=rule.observed.by_target[names[0]].point,
        label=shortened(class_name(names[0]), 24),
        objective=shaded_objective(evaluation, names[0]),
        nouns=Nouns(f"{word}’s own", "other"),
        numbers=evaluation.numbers,
        dots=[rule.observed.by_target[name].point.counts for name in names[:count]],
    )
    dot = f"the large dot is {'the one in use' if evaluation.decision.action == 'keep' else 'the chosen one'}"
    if rule.policy.is_top:
        dot = "the large dot is where the rule puts that class. It goes by the top score, so it may lie off the line"
    caption = [
        f"Each line is one {word} against the rest, under {mention(evaluation, rule.setting)}. The numbers along it "
        f"are thresholds, and {dot}.",
        "The top left corner is perfect.",
    ]
    by = metric_label(evaluation.subject.weakest_by)
    if count < len(rule.observed.by_target):
        first = ", with any that cannot meet the conditions first" if evaluation.subject.shortfalls else ""
        caption.append(f"Of {len(rule.observed.by_target):,} {words}, the {count} weakest by {by} are named{first}.")
    return scene, caption, f"ROC curves of the weakest {words} by {by}: {series(names[:count])}."
