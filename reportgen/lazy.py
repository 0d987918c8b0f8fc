"""Values worked out on first use."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Python 3.11's `cached_property` holds one lock for all instances, which would make threads take turns."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class Once(Generic[Value]):
    """Remembers values for all the threads of one process. A copy sent to another process starts empty."""

    def __init__(self, keep: bool = True) -> None:
        self.keeps, self._lock = keep, Lock()
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if not self.keeps:
            return compute()
        with self._lock:
            if key not in self._values:
                self._values[key] = compute()
        return self._values[key]

    def __reduce__(self) -> tuple[type, tuple[bool]]:
        return Once, (self.keeps,)
