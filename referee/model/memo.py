"""Live play rules on the whole game at each call, and most of it is then as it was at the last."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from referee.model.shapes import Marks, Reading

Value = TypeVar("Value")
Others = ParamSpec("Others")


def _is_equal(first: Any, second: Any) -> bool:
    """By value throughout. Marks otherwise equal only themselves."""
    if first is second or type(first) is not type(second):
        return first is second
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second)
    if isinstance(first, Mapping):
        return _is_equal(tuple(first.items()), tuple(second.items()))
    if isinstance(first, tuple):
        return len(first) == len(second) and all(map(_is_equal, first, second))
    if is_dataclass(first):
        return all(_is_equal(getattr(first, field.name), getattr(second, field.name)) for field in fields(first))
    return bool(first == second)


class Memo(Generic[Value]):
    """What was last worked out for each reading or set of marks. It goes with them, so it must not refer to them."""

    def __init__(self) -> None:
        self._known = WeakKeyDictionary[Reading | Marks, tuple[object, Value]]()

    def get(self, reading: Reading | Marks, inputs: object, work: Callable[[], Value]) -> Value:
        """`inputs` are all else that the work depends on. It is done again unless they equal the last."""
        known = self._known.get(reading)
        if known is None or known[0] != inputs:
            known = self._known[reading] = inputs, work()
        return known[1]

    def kept(self, reading: Reading, value: Value) -> Value:
        """The last value in place of this one, if the two are equal, so that all that was worked out from it holds."""
        known = self._known.get(reading)
        if known is None or not _is_equal(known[1], value):
            known = self._known[reading] = None, value
        return known[1]


def photo_by_photo(
    amend: Callable[Concatenate[Marks, Sequence[Marks], Others], Marks],
) -> Callable[Concatenate[Sequence[Marks], Others], list[Marks]]:
    """From a function of one photo's marks and the earlier ones, one of a whole game that amends each photo once."""
    memo = Memo[Marks | None]()

    def amend_each(photos: Sequence[Marks], /, *args: Others.args, **kwargs: Others.kwargs) -> list[Marks]:
        def if_changed(number: int) -> Marks | None:
            amended = amend(photos[number], photos[:number], *args, **kwargs)
            return None if amended is photos[number] else amended

        return [
            memo.get(one, (photos[:n], args, kwargs), partial(if_changed, n)) or one for n, one in enumerate(photos)
        ]

    return amend_each
