"""Live play rules on the whole game at each call, and most of it is then as it was at the last."""

from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from referee.model.shapes import Marks, Reading

Value = TypeVar("Value")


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
