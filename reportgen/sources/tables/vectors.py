"""Columns whose cells each hold a score for every class."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.sources.tables.column import Column

_ITEM = r"""'[^']*'|"[^"]*"|[^\s,;\[\]]+"""
_SPARK_FIELDS = {"type": pl.Int64(), "size": pl.Int64(), "indices": pl.List(pl.Int64), "values": pl.List(pl.Float64)}


def is_vector(column: Column) -> bool:
    cells = column.cells
    if cells.dtype != pl.String:
        return cells.dtype.is_nested()
    return any(cell.lstrip().startswith("[") for cell in cells.head(20) if cell)


def is_spark_vector(fields: Iterable[str]) -> bool:
    return {"type", "values"} <= set(fields) <= _SPARK_FIELDS.keys()


def read_vectors(column: Column) -> tuple[tuple[str, ...], list[Floats]]:
    """The scores at each position, and their classes where the cells name them."""
    cells = column.cells
    if cells.dtype == pl.String:  # as Python or NumPy prints them
        cells = cells.str.replace_all(r"np\.float\d+", "").str.extract_all(r"[^\s,;\[\]()]+")
    if isinstance(cells.dtype, pl.Struct):
        if is_spark_vector(cells.struct.fields):
            return (), _spark(column)
        return tuple(cells.struct.fields), [replace(column, cells=field).numbers() for field in cells.struct.unnest()]
    if isinstance(cells.dtype, pl.List) and isinstance(cells.dtype.inner, pl.Struct):
        return _labelled(column)
    if isinstance(cells.dtype, pl.List):
        cells = cells.list.to_array(_width(column, cells.list.len()))
    width = cells.dtype.size if isinstance(cells.dtype, pl.Array) else 0
    if cells.dtype.is_nested() and cells.arr.first().dtype.is_float() and not cells.has_nulls():
        return (), list(np.ascontiguousarray(cells.to_numpy().T))
    return (), [replace(column, cells=cells.arr.get(at)).numbers() for at in range(width)]


def as_lists(cells: pl.Series) -> pl.Series:
    """Lists as Python, NumPy or JSON writes them. Text that only ever has one word in its brackets stays text."""
    if cells.dtype != pl.String or not any(cell.lstrip().startswith("[") for cell in cells.head(20) if cell):
        return cells
    text = cells.str.strip_chars().replace("", None)
    lists = text.str.extract_all(_ITEM).list.eval(pl.element().str.strip_chars("'\""))
    return lists if text.str.contains(r"(?s)^\[.*\]$").all() and (lists.list.len() != 1).any() else cells


def one_hot_positions(column: Column) -> Column:
    """Labels that are vectors with a single 1, as the position of that 1."""
    matrix = np.array(read_vectors(column)[1])
    is_one_hot = ((matrix == 1).sum(axis=0) == 1) & ((matrix == 0).sum(axis=0) == len(matrix) - 1)
    if not is_one_hot.all():
        cause = f"column {column.name!r} holds a list that does not mark exactly one class"
        raise column.error(is_one_hot.argmin(), cause, "Give each row one label.")
    return replace(column, cells=pl.Series(matrix.argmax(axis=0)))


def _width(column: Column, lengths: pl.Series) -> int:
    width = int(lengths.drop_nulls().mode().max() or 0)  # type: ignore[arg-type]
    if len(odd := (lengths != width).arg_true()):
        cause = f"column {column.name!r} has {lengths[odd[0]]} scores here and {width} in other rows"
        raise column.error(odd[0], cause, "Give every row a score for each class.")
    return width


def _spark(column: Column) -> list[Floats]:
    """Type 1 is dense. Type 0 is sparse: it lists its size, and the places of the values that are not zero."""
    given = column.cells.struct.unnest()  # in JSON, dense vectors have no size or indices
    vectors = given.select(
        (pl.col(name) if name in given.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _SPARK_FIELDS.items()
    )
    values, is_dense = pl.col("values"), pl.col("type") == 1
    width = _width(column, vectors.select(pl.when(is_dense).then(values.list.len()).otherwise("size")).to_series())
    places = pl.when(is_dense).then(pl.int_ranges(values.list.len())).otherwise("indices")
    entries = vectors.with_row_index().select("index", values, place=places).explode("values", "place").drop_nulls()
    matrix = np.zeros((width, len(vectors)))
    matrix[entries["place"], entries["index"]] = entries["values"]
    matrix[:, vectors["type"].is_null().to_numpy()] = np.nan
    return list(matrix)


def _labelled(column: Column) -> tuple[tuple[str, ...], list[Floats]]:
    """Lists of {label, score} in any order, as Hugging Face's pipelines give, or the entries of a map."""
    rows = column.cells.rename("entry").to_frame().with_row_index().explode("entry").drop_nulls()
    entries = rows["entry"].struct.unnest()
    entries = entries.rename({"key": "label", "value": "score"}) if entries.columns == ["key", "value"] else entries
    if not {"label", "score"} <= set(entries.columns):
        cause = f"the entries in column {column.name!r} have no `label` and `score`"
        raise InputError(column.places.file, cause, "Save a plain list of scores instead.")
    labels = entries["label"].cast(pl.String).fill_null("")
    classes = labels.unique().sort()
    matrix = np.full((len(classes), len(column.cells)), np.nan)
    matrix[classes.search_sorted(labels), rows["index"]] = entries["score"].cast(pl.Float64, strict=False)
    return tuple(classes), list(matrix)
