"""How every page follows changes: it asks for the state, and is answered once that differs from the one it has."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Protocol

from fastapi import APIRouter, Response

from referee.web.routes.answers import as_json

LONGEST_WAIT_S = 15.0


class State(Protocol):
    @property
    def key(self) -> str:
        """Differs whenever the state does."""


def following(
    states: Callable[[str], AsyncGenerator[State, None]], is_closed: Callable[[], bool], step_s: float
) -> APIRouter:
    """`states` gives the latest each time that it is asked. It is told the key of the game that the page has."""
    routes = APIRouter()

    @routes.get("/state")
    async def state(since: str = "", game: str = "") -> Response:
        deadline_s = time.monotonic() + LONGEST_WAIT_S
        async with aclosing(states(game)) as latest:
            while (now := await anext(latest)).key == since and not is_closed() and time.monotonic() < deadline_s:
                await asyncio.sleep(step_s)
        return as_json(now)

    return routes
