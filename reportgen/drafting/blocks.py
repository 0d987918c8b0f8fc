"""Every file's rows, as the draft reads them: a fingerprint for each combination of parameters."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from reportgen.arrays import Floats, Ints, grouped
from reportgen.config.predictions import PredictionsConfig
from reportgen.drafting.config import Draft
from reportgen.drafting.evidence import midranks
from reportgen.errors import InputError
from reportgen.sources.bundles import read_together
from reportgen.sources.label_sets import LabelSets
from reportgen.sources.labels import class_categories
from reportgen.sources.stacks import Stacking
from reportgen.sources.tables.column import BLANKS, Categories, Column
from reportgen.sources.tables.table import Table, positions
from reportgen.sources.tables.vectors import is_vector
from reportgen.sources.task import FileRead, Task
from reportgen.values import NO, Params, folded, label_key, target_key

_AT_ONCE = 64  # files
_ENOUGH, _COMPARED = 100, 2_000  # rows, to tell whether two sets of scores are related
_MOST_CLUSTERS = 20


@dataclass(frozen=True)
class Block:
    file: str
    params: Params
    labels: Counter[str]  # with "" for a blank
    coverage: int  # equal for blocks that `run` takes to be on the same rows
    rows: int  # equal where they are, as far as can be told
    is_telling: bool  # that could not be a coincidence, as it could with sorted labels
    residuals: Floats | None  # if not: each score's rank within its class, standardised


class Scan(NamedTuple):
    blocks: list[Block]
    unscored: int  # rows with no score, in the file that has most


class _Cases(NamedTuple):
    """What a file's labels and ids say of its rows."""

    columns: list[Column]  # that they were read from
    labels: Categories  # with "" for a blank
    hashes: Ints  # of each row's label
    ids: Ints | None

    @classmethod
    def of(cls, read: FileRead, entry: PredictionsConfig, last: Self | None) -> Self:
        """Most files of a sweep have the same as the `last`, and comparing costs far less than reading."""
        label = read.table.column(read.label, "label")
        columns = [label, read.table.column(entry.id, "id")] if entry.id else [label]
        if last and all(map(_are_same, columns, last.columns)):
            return last
        sets = LabelSets.of(label, entry)
        codes, texts = sets.combinations() if sets and not sets.is_one_hot else class_categories(label, {})
        texts = ["" if folded(text) in BLANKS else text for text in texts]
        hashes = np.array([hash(repr(NO if label_key(text) in NO else target_key(text))) for text in texts])
        ids = columns[1].ids().view(np.int64) if entry.id else None
        return cls(columns, Categories(codes, texts), hashes[codes], ids)


def _are_same(one: Column, other: Column) -> bool:
    return (one.cells.dtype, one.separator) == (other.cells.dtype, other.separator) and one.has_same_cells(other)


def scan_files(draft: Draft) -> Scan:
    """A file that cannot be read is left out, and the draft says to skip it."""
    with draft.planned() as model, ThreadPoolExecutor(os.cpu_count()) as threads:
        tasks = model.tasks
        size = min(_AT_ONCE, len(tasks) // 8 + 1)
        batches = threads.map(_scan_tasks, (tasks[start : start + size] for start in range(0, len(tasks), size)))
        by_file = {name: found for batch in batches for name, found in batch.items()}
        errors = {name: found for name, found in by_file.items() if isinstance(found, InputError)}
        scans = [found for found in by_file.values() if isinstance(found, Scan)]
        if len(errors) > len(scans) or not scans:
            raise next(iter(errors.values()), InputError(str(draft.entry), "no file fits", "Check the files' names."))
    blocks, unscored = [block for scan in scans for block in scan.blocks], max(scan.unscored for scan in scans)
    draft.left_out |= {name: f"{error.cause}, so it is skipped" for name, error in errors.items()}
    draft.entry |= {"on_error": "skip"} if errors else {}
    is_worded = any(isinstance(value, str) for value in blocks[0].params.values())
    return Scan(_apart_by_scores(blocks) if is_worded else blocks, unscored)


def _scan_tasks(tasks: Sequence[Task]) -> dict[str, Scan | InputError]:
    by_file: dict[str, Scan | InputError] = {}
    cases = None
    for task, _ in read_together(tasks):
        for piece in task.pieces:
            try:
                read = task.read(piece)
                scores = _scores(task, read.table)
                cases = _Cases.of(read, task.layout.entry, cases)
                blocks = list(_blocks(task, read, cases, scores[0] if len(scores) == 1 else None))
                by_file[piece.source.name] = Scan(blocks, max((int(np.isnan(own).sum()) for own in scores), default=0))
            except InputError as error:
                by_file[piece.source.name] = error
    return by_file


def _scores(task: Task, table: Table) -> list[Floats]:
    """Each column's numbers or, for answers and vectors, just NaN where they are blank."""
    found = []
    for need in task.layout.scorer.needs:
        for column in (table.columns[at] for at in positions(table.header, need.name) if at in table.columns):
            is_numeric = need.kind == "number" and not is_vector(column)
            if isinstance(need.name, str) or column.cells.dtype.is_float():  # a pattern may fit other columns too
                found.append(column.numbers() if is_numeric else np.where(column.cells.is_null(), np.nan, 0))
    return found


def _blocks(task: Task, read: FileRead, cases: _Cases, scores: Floats | None) -> Iterator[Block]:
    layout, table, ids = task.layout, read.table, cases.ids
    codes, texts = cases.labels
    for stack, rows in Stacking.of([table], layout.stacked, layout.grid).stacks(table):
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(codes[rows], minlength=len(texts)).tolist(), strict=True):
            counts[text] += count
        labels = cases.hashes[rows]
        coverage = int((labels if ids is None else ids[rows] * (labels | 1)).sum())
        is_telling = ids is not None or _is_irregular(labels)
        yield Block(
            file=read.piece.source.name,
            params=read.piece.params | stack,
            labels=+counts,
            coverage=coverage,
            rows=hash(labels.tobytes()) if ids is None else coverage,
            is_telling=is_telling,
            residuals=None
            if is_telling or scores is None
            else _residuals(scores[rows][:_COMPARED], labels[:_COMPARED]),
        )


def _is_irregular(labels: Ints) -> bool:
    """Neither sorted nor in a repeating pattern."""
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    return len(changes) >= 8 and len(set(np.diff(changes[:100]).tolist())) > 2


def _residuals(scores: Floats, labels: Ints) -> Floats | None:
    ranks = np.nan_to_num(midranks(scores))
    for rows in grouped(labels):
        ranks[rows] -= ranks[rows].mean()
    return ranks / ranks.std() if len(ranks) >= _ENOUGH and ranks.std() else None


def _apart_by_scores(blocks: Sequence[Block]) -> list[Block]:
    """Models find the same cases hard. Where sorted labels cannot tell, unrelated scores are of other rows."""
    clusters: dict[int, list[list[Floats]]] = defaultdict(list)
    parted = []
    for block in blocks:
        place = 0
        if (own := block.residuals) is not None:
            known, bound = clusters[block.rows], 3 * np.sqrt(len(own))
            related = (at for at, members in enumerate(known) if max(abs(own @ other) for other in members) > bound)
            place = next(related, len(known)) if len(known) < _MOST_CLUSTERS else 0
            if place == len(known):
                known.append([])
            known[place] = [*known[place][-19:], own]
        parted.append(replace(block, rows=block.rows + place))
    return parted
