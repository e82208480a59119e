"""How every page follows changes: it asks for the state, and is answered once that differs from the one it has."""

import asyncio
import time
from typing import Protocol

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from referee.web.routes.answers import as_json

LONGEST_WAIT_S, LOOK_AT_DISK_S = 15.0, 0.25


class State(Protocol):
    @property
    def key(self) -> str:
        """Differs whenever the state does."""


class Followed(Protocol):
    """A table or a desk."""

    @property
    def is_closed(self) -> bool: ...

    @property
    def is_behind(self) -> bool:
        """Whether something else, such as `referee correct`, has changed its folder."""

    def caught_up(self) -> object: ...

    async def shown(self, known_game: str) -> State:
        """Leaves out the game with that key, since the page has it."""


def following(followed: Followed, step_s: float) -> APIRouter:
    routes = APIRouter()

    @routes.get("/state")
    async def state(since: str = "", game: str = "") -> Response:
        deadline_s, looked_s = time.monotonic() + LONGEST_WAIT_S, -float("inf")
        while True:
            if time.monotonic() - looked_s >= LOOK_AT_DISK_S:
                looked_s = time.monotonic()
                if followed.is_behind:
                    await run_in_threadpool(followed.caught_up)
            now = await followed.shown(game)
            if now.key != since or followed.is_closed or time.monotonic() >= deadline_s:
                return as_json(now)
            await asyncio.sleep(step_s)

    return routes
