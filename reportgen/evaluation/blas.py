"""One thread for matrix products. They are small, and BLAS's own threads would spin on the cores that jobs need."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller, _limit, _lock, _users = cache(ThreadpoolController), ExitStack(), Lock(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last evaluation to end gives the program its own back."""
    global _users
    with _lock:
        if (_users := _users + 1) == 1:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if not (_users := _users - 1):
                _limit.close()
