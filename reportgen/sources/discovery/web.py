"""Files on a web server, which may or may not list its folders."""

import math
from contextlib import suppress

from reportgen.config.grid import Grid, absent, listed_axes, refuse_past_limit
from reportgen.errors import InputError
from reportgen.sources.patterns import Pattern, listed_keys, read_values
from reportgen.sources.storage import reaching


def find_on_web(pattern: Pattern, grid: Grid) -> list[str]:
    """The addresses that may fit. The server's listing goes first, since it may spell 0.001 as 1e-3."""
    axes, keys = listed_axes(grid, pattern.names), listed_keys(grid)
    address = pattern.fill({}).partition("?")[0]
    readings = {url: reading for url in _linked(pattern) for reading in pattern.readings(url, keys)}
    if len(axes) == len(pattern.names) and "*" not in address:
        refuse_past_limit(math.prod(map(len, axes.values())))
        found = list(map(read_values, readings.values()))
        return [*readings, *map(pattern.fill, absent(axes, found))]
    if not readings:
        fix = "Check `path`. If the server has no listings, use no * and list each parameter's values under `grid`."
        raise InputError(address, "the server lists no such file", fix)
    return list(readings)


def _linked(pattern: Pattern) -> list[str]:
    """What the server lists, as deep as the pattern goes, each with the pattern's query."""
    if not pattern.fields or any("?" in literal for literal in pattern.literals[:-1]):
        return []  # no listing tells the values in a query
    address, mark, query = pattern.fill({}).partition("?")
    root = pattern.literals[0].rpartition("/")[0]
    with suppress(OSError), reaching(f"{root}/") as (system, path):
        links = system.find(path, maxdepth=address.count("/") - root.count("/"), withdirs=True)
        return sorted(link.rstrip("/") + mark + query for link in links)
    return []
