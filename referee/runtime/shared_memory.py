"""Hands pictures to another process through memory that both can see. A pipe copies them several times over."""

import multiprocessing
import pickle
from typing import Any

ROOM_BYTES = 40 * 2**20  # a phone's photo and the flat pages that go with it; what does not fit goes down the pipe
LEAST_BYTES = 2**14
CACHE_LINE_BYTES = 64

Parcel = tuple[bytes, list[slice]]  # a pickle, and where its large arrays lie


class SharedMemory:
    """Give it to a process as that starts. It holds one parcel at a time."""

    def __init__(self, size: int = ROOM_BYTES) -> None:
        self._memory = multiprocessing.get_context("spawn").RawArray("B", size)

    def packed(self, value: object) -> Parcel:
        room, spans = memoryview(self._memory).cast("B"), list[slice]()

        def stays_in_the_pickle(buffer: pickle.PickleBuffer) -> bool:
            start, content = spans[-1].stop if spans else 0, buffer.raw()
            start += -start % CACHE_LINE_BYTES
            if fits := LEAST_BYTES <= len(content) <= len(room) - start:
                spans.append(slice(start, start + len(content)))
                room[spans[-1]] = content
            return not fits

        return pickle.dumps(value, protocol=5, buffer_callback=stays_in_the_pickle), spans

    def unpacked(self, parcel: Parcel) -> Any:
        """Its arrays are good until the next parcel is packed."""
        pickled, spans = parcel
        room = memoryview(self._memory).cast("B")
        return pickle.loads(pickled, buffers=[room[span] for span in spans])
