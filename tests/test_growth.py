"""Large and degenerate input costs what the job needs. These count calls, sizes and memory, and never time."""

import bz2
import gzip
import io
import lzma
import struct
import tracemalloc
import zipfile
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
import openpyxl
import polars as pl
import pytest
from helpers import config, sweep, write
from markdown_it import MarkdownIt
from xopen import xopen

from reportgen.config.grid import Range
from reportgen.config.load import load_config
from reportgen.errors import InputError
from reportgen.report.exports import _literal
from reportgen.results.performance import Performance
from reportgen.sources.tables import compression, delimited
from reportgen.sources.tables.formats import read_table, scan_table
from reportgen.sources.tables.table import Form, Need

NEEDS = (Need("y", "label"), Need("s", "number"))
ROWS = b"y,s\n1,0.9\n0,0.1\n"
MB = 10**6
TOO_FAR = "expands past the limit"
ZIP_METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def read(data, name):
    return read_table(data, name, NEEDS, Form(), name)


def small_scan(scan, data, **keys):
    assert len(data) < 100
    return scan(data, **keys)


@contextmanager
def memory_under(limit):
    """Of Python and NumPy."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("key", ["slices", "fold"])
def test_subsets_cost_in_proportion_to_their_number(run, monkeypatch, key):
    looks, overall = [], Performance.overall.fget
    monkeypatch.setattr(Performance, "overall", property(lambda self: looks.append(1) or overall(self)))

    def cost(values):
        y, (s,) = sweep([1], rows=60 * values, share=0.5)
        write("p.csv", {"y": y, "s": s, "g": np.arange(len(y)) % values})
        looks.clear()
        ran = run(config(predictions={key: "g"}), formats="html")
        return len(looks), (ran.folder / "report.html").read_text().count("<tr")

    (few, few_rows), (many, many_rows) = cost(30), cost(120)
    assert many <= 4 * few
    assert many_rows <= few_rows + 5


@pytest.mark.parametrize("filler", [b"\n", b"\r\n", b",\n", b" , \n"])
def test_empty_lines_never_become_rows(monkeypatch, filler):
    monkeypatch.setattr(pl, "scan_csv", partial(small_scan, pl.scan_csv))
    data = ROWS + filler * 4 * MB + b"1,0.8\n"
    with memory_under(5 * len(data)):
        table = read(data, "p.csv")
    column = table.column("s", "score")
    assert column.cells.to_list() == [0.9, 0.1, 0.8]
    assert column.places.of(2) == "p.csv:4000004"


@pytest.mark.parametrize(
    ("start", "filler", "end", "message"),
    [
        (b"", b"\n", b"", "p.csv: "),
        (b"", b"a", b"", "p.csv:1: this line is past the limit"),
        (b"", b",", b"\n", "p.csv:1: this line is past the limit"),
        (ROWS, b",", b"\n", "p.csv:4: this line is past the limit"),
        (ROWS, b"\n", b"1,2,3\n", "p.csv:4000004: the header has 2 fields"),
        (ROWS + b'1,"', b"\n", b"x", "p.csv:4: a quote opens here"),
    ],
)
def test_degenerate_text_is_refused_in_little_memory(monkeypatch, start, filler, end, message):
    monkeypatch.setattr(delimited, "LONGEST_LINE", MB // 2 + 1)
    data = start + filler * 4 * MB + end
    if filler == b"\n":  # polars would make a row of each, in memory that is not traced
        monkeypatch.setattr(pl, "scan_csv", partial(small_scan, pl.scan_csv))
    with memory_under(6 * len(data)), pytest.raises(InputError, match=message):
        read(data, "p.csv")


def test_empty_lines_within_quotes_stay_on_the_quick_path(monkeypatch):
    monkeypatch.setattr(delimited, "decode", None)
    assert len(read(b"y,s,text\n" + b'1,0.5,"a\n\n\n\n\nb"\n' * 100_000, "p.csv")) == 100_000


def test_one_cell_of_empty_lines_takes_little_memory():
    data = b'y,s,text\n1,0.5,"' + b"\n" * 4 * MB + b'"\n0,0.1,a'
    with memory_under(2 * len(data)):
        assert read(data, "p.csv").column("s", "score").places.of(1) == "p.csv:4000003"


def test_quotes_that_span_blocks_keep_their_rows_and_lines(monkeypatch):
    monkeypatch.setattr(delimited, "_CHUNK", 3)
    for last in (b'0,0.2,"c"\n', b'0,0.2,"c",\n'):  # the second is read line by line
        data = b'y,s,text\n\n1,0.5,"a' + b"\n" * 20 + b'b"\n' + b"\n" * 20 + last
        column = read(data, "p.csv").column("s", "score")
        assert [column.places.of(row) for row in range(len(column.cells))] == ["p.csv:3", "p.csv:44"]


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(compression, "MOST_BYTES", 2 * MB)
    monkeypatch.setattr(compression, "_ALWAYS_KEPT", MB // 10)
    monkeypatch.setattr(compression, "_CHUNK", MB // 10)


def packed(content, ending):
    if ending == "zst":
        with xopen("packed.zst", "wb", threads=0) as stream:
            stream.write(content)
        with open("packed.zst", "rb") as file:
            return file.read()
    return {"gz": gzip.compress, "bz2": bz2.compress, "xz": lambda data: lzma.compress(data, preset=0)}[ending](content)


def zipped(members, method=zipfile.ZIP_DEFLATED, lie=False):
    """A lie is that the last member holds 1,000 bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    data = bytearray(buffer.getvalue())
    if lie:
        struct.pack_into("<I", data, archive.infolist()[-1].header_offset + 22, 1000)
        struct.pack_into("<I", data, data.rfind(b"PK\x01\x02") + 24, 1000)
    return bytes(data)


@pytest.mark.usefixtures("small_limit")
class TestExpansion:
    @pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
    def test_every_codec_stops_at_the_limit(self, ending):
        data = packed(ROWS, ending) + packed(b"\n" * MB, ending) * 40
        with memory_under(10 * MB), pytest.raises(InputError, match=TOO_FAR):
            read(data, f"p.csv.{ending}")

    @pytest.mark.parametrize("lie", [False, True])
    @pytest.mark.parametrize("method", ZIP_METHODS)
    @pytest.mark.parametrize("name", ["p.zip", "p.npz", "p.xlsx", "p.ods"])
    def test_archives_stop_whatever_they_declare(self, name, method, lie):
        data = zipped({"y": b"\n" * 6 * MB}, method, lie)
        with (
            memory_under(50 * MB if method == zipfile.ZIP_LZMA else 2 * MB),
            pytest.raises(InputError, match=f"{TOO_FAR}|Bad CRC" if lie and name == "p.npz" else TOO_FAR),
        ):
            read(data, name)

    @pytest.mark.parametrize("method", ZIP_METHODS)
    def test_either_bound_alone_refuses_nothing(self, method):
        noisy = b"y,s\n" + b"".join(b"1,%.17f\n" % s for s in np.random.default_rng(0).random(100_000))
        assert len(noisy) > 2 * MB
        for content in (noisy, ROWS + b"\n" * MB):
            assert compression.unpacked(zipped({"p.csv": content}, method), "p.zip", "p.zip") == (content, "p.csv")

    def test_an_ordinary_file_is_unpacked_once(self, monkeypatch):
        passes, chunks = [], compression._stream_chunks
        monkeypatch.setattr(compression, "_stream_chunks", lambda data: passes.append(1) or chunks(data))
        content = np.random.default_rng(0).bytes(3 * MB)
        assert compression.unpacked(gzip.compress(content, 1), "p.gz", "p.gz")[0] == content
        assert len(passes) == 1

    def test_layers_share_one_allowance(self):
        buffer = io.BytesIO()
        np.savez(buffer, y=np.zeros(90_000), s=np.zeros(90_000))
        inner = zipped({"y.npy": b"\0" * 3 * MB, "pad": b"\0" * 100_000}, zipfile.ZIP_DEFLATED) + b"\0" * 60_000
        with pytest.raises(InputError, match=TOO_FAR):
            read(gzip.compress(inner), "p.npz.gz")
        assert len(read(gzip.compress(buffer.getvalue()), "p.npz.gz")) == 90_000

    def test_measured_workbooks_and_arrays_are_still_read(self):
        scores, book, sheet, arrays = (
            np.random.default_rng(0).random(999),
            openpyxl.Workbook(),
            io.BytesIO(),
            io.BytesIO(),
        )
        for row in [("y", "s"), *((1, s) for s in scores)]:
            book.active.append(row)
        book.save(sheet)
        np.savez_compressed(arrays, y=scores > 0.5, s=scores)
        assert len(read(sheet.getvalue(), "p.xlsx")) == len(read(arrays.getvalue(), "p.npz")) == 999

    @pytest.mark.parametrize("ending", ["parquet", "arrow"])
    def test_columnar_files_go_by_the_columns_that_are_read(self, ending):
        def saved(frame):
            buffer = io.BytesIO()
            (frame.write_parquet if ending == "parquet" else frame.write_ipc)(buffer, compression="zstd")
            return buffer.getvalue()

        vast = saved(pl.DataFrame({"y": np.ones(MB, int), "s": np.ones(MB)}))
        with pytest.raises(InputError, match=TOO_FAR):
            read(vast, f"p.{ending}")
        with suppress(InputError):
            assert scan_table(vast, f"p.{ending}", NEEDS) is None
        constants = {name: np.ones(50_000) for name in ("y", "s", *map(str, range(30)))}
        assert len(read(saved(pl.DataFrame(constants)), f"p.{ending}")) == 50_000


@pytest.mark.parametrize("is_own", [False, True])
def test_a_vast_grid_is_refused_before_its_ranges_are_written_out(monkeypatch, is_own):
    monkeypatch.setattr(Range, "values", None)
    grid = {"grid": {f"a{at}": {"from": 1, "to": 99_999, "step": 1} for at in range(50)}}
    with pytest.raises(InputError, match="grid: this makes more than the limit of 100,000 settings"):
        load_config(config(predictions=grid) if is_own else config(**grid))


def test_the_top_grid_may_hold_the_parameters_of_different_models():
    grid = {name: {"from": 1, "to": 400, "step": 1} for name in ("depth", "k")}
    assert len(load_config(config(grid=grid))[0].grid["k"]) == 400


def test_a_large_distance_matrix_is_left_out_and_the_report_says_so(run):
    write("p.csv", {"x": np.arange(1001)})
    ran = run({"points": {"path": "p.csv", "features": ["x"]}}, formats="json,md")
    assert ran.results["points"]["distances"] is None
    summary = (ran.folder / "summary.md").read_text()
    assert "left out of results.json" in summary
    assert "1 and 1001 are farthest" in summary


def test_similarity_does_not_grow_with_the_settings(run):
    y, scores = sweep(np.linspace(0.5, 2, 40), rows=100)
    write("p.csv", {"y": y, **{f"s{at}": s for at, s in enumerate(scores)}})
    assert np.shape(run(config(predictions={"score": "s{k}"})).results["similarity"]["euclidean"]) == (10, 10)


def rendered(markdown):
    """The kinds of block, and the text that shows, with any other markup named."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    inline = (child for token in tokens for child in token.children or ())
    text = "".join(child.content if child.type == "text" else f"<{child.type}>" for child in inline)
    return [token.type for token in tokens if token.nesting == 1], text


def test_any_text_stays_text_in_markdown():
    rng, pieces = np.random.default_rng(0), [*"1.)>-+*_#=`~<[]()!&;|\\:@a ", "12", "__", "1. ", "amp"]
    texts = ["1. a", "1) a", "2024.", "> a", "---", "__init__", "<=a@b.c>", "[a]: b", "===", "~~~"]
    texts += [" ".join("".join(rng.choice(pieces, rng.integers(1, 8))).split()) for _ in range(3000)]
    for text in filter(None, texts):
        assert rendered(_literal(text)) == (["paragraph_open"], text)
        assert rendered(f"# {_literal(text)}") == (["heading_open"], text)
        assert rendered(f"- {_literal(text)}") == (["bullet_list_open", "list_item_open", "paragraph_open"], text)
    assert _literal("0.5 <= max_depth") == "0.5 <= max_depth"


def test_numbered_notes_are_no_list(run):
    write("p.csv", ROWS)
    summary = (run(config(title="> a", notes="1. b"), formats="md").folder / "summary.md").read_text()
    blocks, text = rendered(summary)
    assert text.startswith("> a1. b")
    assert not {"ordered_list_open", "blockquote_open"} & set(blocks)


SHARES = (np.arange(200) % 2 * 0.3 + np.random.default_rng(0).random(200)) / 1.3
EXTREMES = {
    "huge": SHARES * 3e307,
    "huge of either sign": np.random.default_rng(0).normal(size=200) * 3e307,
    "huge and close": 3e307 * (1 + SHARES / 10),
    "both ends": (2 * SHARES - 1) * 1.79e308,
    "tiny": SHARES * 1e-320,
    "tiny and infinite": np.r_[-np.inf, np.inf, SHARES[2:] * 1e-320],
    "constant and infinite": np.r_[-np.inf, np.inf, np.full(198, 1.7e308)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_scores_are_drawn(run, name):
    write("p.csv", {"y": np.arange(200) % 2, "s": EXTREMES[name]})
    ran = run(config(), formats="html")
    assert ran.code in (0, 3), ran.err
    assert "<svg" in (ran.folder / "report.html").read_text()


def test_empty_lines_among_json_lines_cost_little():
    data = b'{"y": 1, "s": 0.9}' + b"\n" * (5 * MB) + b'{"y": 0, "s": 0.1}\n'
    with memory_under(4 * len(data)):
        table = read(data, "p.jsonl")
    assert table.column("s", "score").places.of(1) == f"p.jsonl:{5 * MB + 1}"


def test_many_models_with_large_grids_are_refused_before_they_are_written_out(monkeypatch):
    monkeypatch.setattr(Range, "values", None)
    entry = config()["predictions"] | {"grid": {"k": {"from": 1, "to": 99_999, "step": 1}}}
    with pytest.raises(InputError, match="limit of 100,000 settings"):
        load_config({"predictions": [entry | {"name": f"m{at}"} for at in range(50)]})
