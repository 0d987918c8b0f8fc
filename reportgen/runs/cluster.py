"""A Dask cluster in place of threads."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from reportgen.config.environment import without_credentials
from reportgen.errors import ReportgenError
from reportgen.extras import imported
from reportgen.version import VERSION

_CONNECT_WITHIN, _WORKERS_WITHIN = 4, 30  # seconds


@contextmanager
def cluster_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    distributed, place = imported("distributed", "dask"), f"the Dask scheduler at {without_credentials(address)}"
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_WITHIN, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise ReportgenError(
            f"Cannot reach {place}. Check the address, and that it is running. Nothing was written."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKERS_WITHIN)
        except TimeoutError:
            raise ReportgenError(
                f"No worker has joined {place}. Start one with `dask worker`. Nothing was written."
            ) from None
        if set(client.run(lambda: __import__("reportgen").__version__, on_error="return").values()) != {VERSION}:
            raise ReportgenError(f"Every worker of {place} needs reportgen {VERSION}. Nothing was written.")
        try:
            yield client.get_executor(pure=False)  # or a changed file would get an old result
        except (distributed.KilledWorker, CancelledError, OSError) as error:
            raise ReportgenError(
                f"The work on {place} broke off ({type(error).__name__}). Nothing was written."
            ) from None
