"""Playing at a table: its state, its camera, and all that a player can do."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Response
from msgspec import Meta, Struct

from referee.io import store
from referee.io.folders import photos_in
from referee.report.summary import summary_of
from referee.vision.page.outline import shrunk
from referee.web import pictures, presets
from referee.web.camera import frame_from
from referee.web.decisions import DECISIONS, Decision, SideName, TakeBack, as_typed
from referee.web.game import LiveGame
from referee.web.routes.answers import Body, as_json, not_found, parsed, picture
from referee.web.routes.following import following
from referee.web.session import Session
from referee.web.undoing import Seen

Action = Callable[[bytes], str]  # from a request's body to what the player is told

WAIT_STEP_S = 0.01
PREVIEW_PX = 640


class CameraClaim(Struct, frozen=True):
    id: Annotated[str, Meta(max_length=40)]
    name: Annotated[str, Meta(max_length=80)] = ""


class Answer(Struct, frozen=True):
    yes: bool


class PastGame(Struct, frozen=True):
    name: str
    players: str
    result: str
    turns: int
    time_s: float


class Reopen(Struct, frozen=True):
    name: str


def playing_actions(session: Session) -> dict[str, Action]:
    def decide(kind: type[Decision], body: bytes) -> str:
        return session.act(lambda game: game.correct(parsed(body, kind).correction(game.now)))

    def take_back(body: bytes) -> str:
        return session.act(lambda game: game.take_back(parsed(body, TakeBack).correction(game.now)))

    def use_camera(body: bytes) -> str:
        said = parsed(body, CameraClaim)
        session.use_camera(said.id, said.name)
        return ""

    def put_camera_away(body: bytes) -> str:
        session.put_camera_away(parsed(body, CameraClaim).id)
        return ""

    return {name: partial(decide, kind) for name, kind in DECISIONS.items()} | {
        "photo": session.add_photo,
        "camera": use_camera,
        "camera-off": put_camera_away,
        "take-back": take_back,
        "start": lambda _: session.act(LiveGame.start),
        "answer": lambda body: session.answer(parsed(body, Answer).yes),
        "undo": lambda body: session.act(lambda game: game.undo(parsed(body or b"{}", Seen))),
        "redo": lambda body: session.act(lambda game: game.redo(parsed(body or b"{}", Seen))),
        "rule-now": lambda _: session.rule_now(),
    }


def owning_actions(session: Session) -> dict[str, Action]:
    """For a table that no desk runs."""

    def name_side(body: bytes) -> str:
        said = parsed(body, SideName)
        return session.act(lambda game: game.name_side(said.side, as_typed(said.name)))

    def set_rules(body: bytes) -> str:
        rules = presets.rules_from(parsed(body, dict[str, str | bool]))
        session.act(lambda game: game.change_settings(house_rules=rules))
        return f"House rules: {presets.preset_of(rules).lower()}."

    return {
        "name": name_side,
        "house-rules": set_rules,
        "new-game": lambda _: session.new_game(),
        "reopen": lambda body: session.reopen(parsed(body, Reopen).name),
    }


def _past_game(folder: Path) -> PastGame | None:
    """Its time is that of its last photo: the other files are written again whenever it is opened."""
    if (record := store.read_record(folder)) is None or not (photos := photos_in(folder)):
        return None
    game, players = summary_of(record), " v ".join(side.name for side in record.sides)
    return PastGame(folder.name, players, game.result, game.turns, photos[-1].stat().st_mtime)


def owning(session: Session) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/games")
    def games() -> Response:
        session.game.place.check()
        return as_json([*filter(None, map(_past_game, reversed(session.shelf.games())))])

    @routes.get("/house-rules")
    def house_rules() -> Response:
        return as_json(presets.form_of(session.game.now.record.house_rules))

    return routes


def playing(session: Session, actions: Mapping[str, Action]) -> APIRouter:
    """It answers every other POST, so it goes last."""
    routes = APIRouter(prefix="/api")
    routes.include_router(following(session, WAIT_STEP_S))

    @routes.get("/preview")
    def preview() -> Response:
        if (frame := session.last_frame) is None:
            return Response(status_code=204)
        return picture(pictures.jpeg(shrunk(frame.work, PREVIEW_PX), 70), is_for_good=False)

    @routes.post("/frame")
    def frame(camera: str, body: Body) -> Response:
        before = session.game.now
        session.see(camera, frame_from(body, time.monotonic()))
        return as_json({} if session.game.now is before else {"ruled": True})

    @routes.post("/{action}")
    def act(action: str, body: Body) -> Response:
        return as_json({"said": actions[action](body)}) if action in actions else not_found("action")

    return routes
