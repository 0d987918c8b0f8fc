"""The results of earlier jobs, by the content of their files, their details and the program itself."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from xxhash import xxh3_128_digest

from reportgen.errors import InputError
from reportgen.evaluation.workers import Done, Job, Result, Workers
from reportgen.results.provenance import Input
from reportgen.runs.program import program
from reportgen.sources.files import Source
from reportgen.values import Spelt, Value, parse_value

_SUM = 16  # bytes of checksum before each entry


def _plain(value: Any) -> Any:
    if isinstance(value, Spelt):
        return msgspec.msgpack.Ext(0, value.text.encode())
    return [value.dtype.str, value.shape, value.tobytes()] if isinstance(value, np.ndarray) else value.item()


def _array(kind: type, stored: Any) -> Any:
    dtype, shape, data = stored
    return np.frombuffer(data, dtype).reshape(shape)  # it refuses object arrays, so nothing stored can run


def _spelt(code: int, text: memoryview) -> Value:
    return parse_value(bytes(text).decode())


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_plain)
_KEY_ENCODER = msgspec.msgpack.Encoder(enc_hook=_plain, order="deterministic")


class Cache:
    """One file. It keeps what the last run used, and older entries up to as much again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored: dict[bytes, bytes] = {}
        self._used: dict[bytes, bytes] = {}
        self._contents: dict[Source, list[Input] | None] = {}
        with suppress(OSError, msgspec.MsgspecError):
            self._stored = msgspec.msgpack.decode(path.read_bytes(), type=dict[bytes, bytes])

    def results(self, step: str, jobs: Sequence[Job[Result]], workers: Workers) -> list[Done[Result]]:
        needed = dict.fromkeys(source for job in jobs for task in job.tasks for source in task.sources)
        sources = [source for source in needed if source not in self._contents]
        self._contents |= zip(sources, workers.map("Hashing", _hashed, sources), strict=True)
        keys = [self._key(job) for job in jobs]
        found = [self._recall(key, job.returns) for key, job in zip(keys, jobs, strict=True)]
        fresh = iter(workers.compute(step, [job for job, result in zip(jobs, found, strict=True) if result is None]))
        return [
            self._kept(key, job, next(fresh)) if result is None else result
            for key, job, result in zip(keys, jobs, found, strict=True)
        ]

    def content(self) -> bytes | None:
        """What to store, unless nothing is new."""
        if self._used.keys() <= self._stored.keys() and all(
            self._stored[key] is entry for key, entry in self._used.items()
        ):
            return None
        entries, room = dict(self._used), sum(map(len, self._used.values()))
        for key, entry in self._stored.items():
            if key not in entries and (room := room - len(entry)) >= 0:
                entries[key] = entry
        return _ENCODER.encode(entries)

    def _inputs(self, job: Job[Any]) -> list[list[Input] | None]:
        return [self._contents[source] for task in job.tasks for source in task.sources]

    def _key(self, job: Job[Any]) -> bytes | None:
        with suppress(OverflowError, UnicodeError):  # a parameter that MessagePack cannot hold
            if None not in (inputs := self._inputs(job)):
                return xxh3_128_digest(
                    _KEY_ENCODER.encode([program(), inputs, [task.identity for task in job.tasks], job.details])
                )
        return None

    def _recall(self, key: bytes | None, kind: Any) -> Done[Any] | None:
        entry = self._stored.get(key or b"", b"")
        if key is None or entry[:_SUM] != xxh3_128_digest(key + entry[_SUM:]):
            return None
        with suppress(msgspec.MsgspecError, ValueError, TypeError):
            result: Done[Any] = _decoder(kind).decode(entry[_SUM:])
            self._used[key] = entry
            return result
        return None

    def _kept(self, key: bytes | None, job: Job[Result], result: Done[Result]) -> Done[Result]:
        """A result is kept only if its job read the very bytes that the key stands for."""
        hashed, (_, read) = {file for inputs in self._inputs(job) for file in inputs or ()}, result
        if key and set(read) == hashed:
            with suppress(OverflowError, UnicodeError):
                data = _ENCODER.encode(result)
                self._used[key] = xxh3_128_digest(key + data) + data
        return result


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(tuple[kind, list[Input]], dec_hook=_array, ext_hook=_spelt)


def _hashed(source: Source) -> list[Input] | None:
    """An unreadable file has no hash; its own job will say what is wrong."""
    with suppress(InputError):
        return source.hashed()
    return None
