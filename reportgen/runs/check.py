"""`reportgen check`: what a config would read, without computing anything."""

from collections.abc import Iterator
from pathlib import Path

from reportgen.config.load import load_config
from reportgen.errors import InputError, listing
from reportgen.evaluation.workers import Workers
from reportgen.results.provenance import Skipped
from reportgen.sources.discovery.paths import normal_path
from reportgen.sources.files import File
from reportgen.sources.plan import Model, plan_models, skip_or_raise
from reportgen.sources.tables.table import Need
from reportgen.sources.task import Task
from reportgen.values import Params, setting_name
from reportgen.wording import plural


def check_config(path: Path) -> list[str]:
    config, origin = load_config(path)
    with origin.locating():
        lines = [line for model in plan_models(config, origin.folder) for line in _model(model)]
    if points := config.points:
        file = File.at(origin.folder, normal_path(points.path))
        table, _ = file.read(tuple(Need(name, "text") for name in points.features))
        features = listing(table.column(name, "features").name for name in points.features)
        lines.append(f"{plural(len(table), 'point')}: {features} in {table.file}")
    return lines


def _model(model: Model) -> Iterator[str]:
    results = Workers().map("Checking", _task, model.tasks)
    found = sorted((each for settings, _ in results for each in settings), key=lambda each: model.position(each[0]))
    skipped = [each for _, own in results for each in own]
    skipped = [*model.skipped, *skipped, *model.lacking([params for params, _ in found], skipped)]
    files = sum(len(task.pieces) for task in model.tasks)
    yield f"{plural(len(found), 'setting')} in {plural(files, 'file')}"
    entry = model.layout.entry
    for key in ("labels_from", "label", "id", "weight", "fold"):
        if getattr(entry, key):
            yield f"  {key}: {getattr(entry, key)}"
    yield from (f"  {setting_name(params) or 'the only setting'}: {line}" for params, line in found)
    yield from (f"  skipped {setting_name(each.params)}: {each.reason}" for each in skipped)


def _task(task: Task) -> tuple[list[tuple[Params, str]], list[Skipped]]:
    """The head of a file tells its columns. Stacked settings, or any doubt, call for all of it."""
    heads = [
        piece._replace(source=piece.source.head()) if isinstance(piece.source, File) else piece for piece in task.pieces
    ]
    for attempt in (task,) if task.layout.stacked else (Task(task.layout, heads), task):
        try:
            recipes = attempt.open().recipes
            break
        except InputError as error:
            if attempt is task:
                return [], [skip_or_raise(task.layout.entry, task.params, error)]
    lines, skipped = [], []
    for recipe in recipes:
        variant, files = recipe.parts[0].variant, list(dict.fromkeys(part.rows.table.file for part in recipe.parts))
        if variant.error:
            skipped.append(skip_or_raise(task.layout.entry, recipe.params, variant.error))
        else:
            where = files[0] + f" and {len(files) - 1} more" * (len(files) > 1)
            lines.append((recipe.params, f"{listing(column.name for column in variant.columns)} in {where}"))
    return lines, skipped
