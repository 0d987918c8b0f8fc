"""What page one's figure shows, and its caption."""

from dataclasses import replace
from functools import partial

from reportgen.report.figures.roc import FAINT_LINES, Scene, roc_figure
from reportgen.report.figures.style import MAIN
from reportgen.report.parts import Picture
from reportgen.report.tracks import (
    answer_tracks,
    fitted_objective,
    leading_settings,
    ranked_tracks,
    setting_track,
    subject_tracks,
)
from reportgen.report.words import (
    NAMED_CURVES,
    Nouns,
    class_name,
    class_nouns,
    curve_label,
    in_counts,
    mention,
    point_label,
    threshold_text,
)
from reportgen.results.evaluation import Evaluation
from reportgen.stats.intervals import confidence_band
from reportgen.wording import plural, series, shortened

_TITLE = "What each choice catches, and its price in false alarms"
ALL_NAMED_UP_TO = 7


def main_picture(evaluation: Evaluation, height: float) -> Picture:
    scene, caption, alt = _of_classes(evaluation) if evaluation.subject.multiclass else _of_settings(evaluation)
    if evaluation.objective.conditions:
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
        fitted_objective(evaluation, rule.observed.overall),
        nouns,
        band,
        marks_all=not has_curve,
        levels=evaluation.subject.levels,
    )
    return scene, caption, f"{alt} {in_counts(point, nouns)}"


def _of_classes(evaluation: Evaluation) -> tuple[Scene, list[str], str]:
    rule, names, traced = evaluation.decision.subject, evaluation.subject.weakest, subject_tracks(evaluation)
    tracks, count = [replace(traced[name], name=class_name(name)) for name in names], _how_many_named(len(names))
    scene = Scene(
        named=tracks[:count],
        family=[track.counts for track in tracks[count:]],
        point=rule.observed.by_target[names[0]].point,
        label=shortened(class_name(names[0]), 24),
        objective=fitted_objective(evaluation, rule.observed.by_target[names[0]]),
        nouns=Nouns("class’s own", "other"),
        marks_all=True,
    )
    dot = "the one in use" if evaluation.decision.action == "keep" else "the chosen one"
    caption = [
        f"Each line is one class against the rest, under {mention(evaluation, rule.setting)}. The numbers along it are "
        f"thresholds, and the large dot is {dot}.",
        "The top left corner is perfect.",
    ]
    if count < len(rule.observed.by_target):
        caption.append(f"The {count} weakest of {len(rule.observed.by_target):,} classes are named.")
    return scene, caption, f"ROC curves of the weakest classes: {series(names[:count])}."
