"""`reportgen check`: what a config would read, without computing anything."""

from collections.abc import Iterator
from pathlib import Path

from reportgen.config.load import Origin, load_config
from reportgen.errors import InputError, listing
from reportgen.evaluation.baseline import read_saved_rule
from reportgen.evaluation.workers import Workers
from reportgen.results.provenance import Skipped
from reportgen.results.setting import SettingId
from reportgen.runs.history import history_folder
from reportgen.runs.inputs import input_files, refuse_overwriting
from reportgen.runs.run import out_folder
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.sources.model import Model, skip_or_raise
from reportgen.sources.plan import plan_models
from reportgen.sources.tables.table import Need
from reportgen.sources.task import Task
from reportgen.values import setting_name
from reportgen.wording import plural


def check_config(path: Path) -> list[str]:
    config, origin = load_config(path)
    with origin.locating():
        models, out = plan_models(config, origin), out_folder(config.output, origin.folder, origin.stem)
        outputs, history = [out, config.output.publish], history_folder(config.output, origin.folder, out)
        refuse_overwriting(input_files(config, origin, models), config, origin.folder, outputs, history)
        lines = [line for model in models for line in _model(model, origin)]
        read_saved_rule(config.baseline, origin)
    if points := config.points:
        file = File.named_in(origin, normal_path(points.path))
        table, _ = file.read(tuple(Need(name, "text") for name in points.features))
        features = listing(table.column(name, "features").name for name in points.features)
        lines.append(f"{plural(len(table), 'point')}: {features} in {table.file}")
    return lines


def _model(model: Model, origin: Origin) -> Iterator[str]:
    results = Workers().map("Checking", _task, model.tasks)
    found = {setting: line for lines, _ in results for setting, line in lines.items()}
    skipped = [run for _, own in results for run in own]
    skipped = [*model.skipped, *skipped, *model.lacking([setting.params for setting in found], skipped)]
    files = sum(len(task.pieces) for task in model.tasks)
    yield f"{plural(len(found), 'setting')} in {plural(files, 'file')}"
    entry = model.layout.entry
    for key in ("labels_from", "label", "id", "weight", "fold"):
        if named := getattr(entry, key):
            yield f"  {key}: {origin.shown(named) if isinstance(named, str) else ', '.join(named)}"
    for setting in model.in_order(found):
        yield f"  {setting_name(setting.params) or 'the only setting'}: {found[setting]}"
    yield from (f"  skipped {setting_name(run.params)}: {run.reason}" for run in skipped)


def _task(task: Task) -> tuple[dict[SettingId, str], list[Skipped]]:
    """The head of a file tells its columns. Stacked settings, or any doubt, call for all of it."""
    heads = [
        piece._replace(source=piece.source.head()) if isinstance(piece.source, File) else piece for piece in task.pieces
    ]
    for attempt in (task,) if task.layout.stacked else (Task(task.layout, heads), task):
        try:
            candidates = attempt.open().candidates
            for candidate in candidates:
                candidate.parts[0].attributes(task.layout)
            break
        except InputError as error:
            if attempt is task:
                return {}, [skip_or_raise(task.layout.entry, task.params, error)]
    lines, skipped = {}, []
    for candidate in candidates:
        variant = candidate.parts[0].variant
        first, *others = dict.fromkeys(part.rows.table.file for part in candidate.parts)
        if isinstance(variant.score, InputError):
            skipped.append(skip_or_raise(task.layout.entry, candidate.id.params, variant.score))
        else:
            where = f"{first} and {len(others)} more" if others else first
            lines[candidate.id] = f"{listing(column.name for column in variant.columns)} in {where}"
    return lines, skipped
