"""A value that costs nothing until it is asked for."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """Call it for its value, which is worked out once. A pickle holds the value, and not what it was made from."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work = work

    def __call__(self) -> Value:
        return self._value

    @cached_property
    def _value(self) -> Value:
        return self._work()

    def __getstate__(self) -> dict[str, Value]:
        return {"_value": self._value}

    def __eq__(self, other: object) -> bool:
        """Any two are equal, so that comparing the things that hold them does none of the work."""
        return isinstance(other, Deferred)

    def __hash__(self) -> int:
        return hash(Deferred)

    def __repr__(self) -> str:
        return "<worked out when called>"
