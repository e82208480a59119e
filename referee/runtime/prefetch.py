"""The next items of a slow iterator, made in another thread while the last is being used."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def prefetched(items: Iterator[Item], count: int) -> Iterator[Iterator[Item]]:
    """The same items, none of which may be None. Once the block is left, `items` is no longer touched."""
    thread = ThreadPoolExecutor(1)

    def in_order() -> Iterator[Item]:
        waiting = deque(thread.submit(next, items, None) for _ in range(count))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(thread.submit(next, items, None))
            yield item

    try:
        yield in_order()
    finally:
        thread.shutdown(cancel_futures=True)
