"""The HTML reports. Each is one file that asks for no other, and whatever users wrote in it is escaped."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from referee.io.rules_file import RULES
from referee.model.record import Photo, Point, Record, Tank, Turn
from referee.report.account import counted, photo_in_words, size_in_words
from referee.report.corrections import decided_in
from referee.report.gallery import Card, Gallery
from referee.report.labels import Label, placed
from referee.report.naming import short_name
from referee.report.standings import Desks, standings
from referee.report.summary import ORDERS, GameSummary, games_counted
from referee.report.words import explained, flag_in_words, flag_title, headline, move_in_words, photo_label, who_fired

LETTER_MM = (2.9, 5.2)  # the room that one takes in a tank's label, as report.css draws it


@dataclass(frozen=True)
class Command:
    """What corrects a game, given a turn and a verdict."""

    words: str
    beside: str  # it is run in the folder that holds this


@dataclass(frozen=True)
class ReportPage:
    """One photo of the game."""

    photo: Photo
    label: str  # on its button
    tone: str
    picture: str | None
    cards: dict[int, list[Card]]  # by turn
    lines: list[str]  # all that is said of it besides its turns and flags


def _points(path: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in path)


def _labelled(record: Record, photo: Photo) -> Iterable[tuple[Tank, str, Label]]:
    assert photo.page is not None
    marks = {"alive": "", "disabled": " disabled", "destroyed": " ✕"}
    texts = [short_name(record, tank.id) + marks[tank.state] for tank in photo.tanks]
    labels = placed(photo.tanks, [(len(text) * LETTER_MM[0], LETTER_MM[1]) for text in texts], photo.page.size_mm)
    return zip(photo.tanks, texts, labels, strict=True)


def _own_file(name: str) -> str:
    return resources.files("referee.report").joinpath("templates", name).read_text(encoding="utf-8")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("referee.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = _own_file("stepper.js")
    environment.globals |= {
        "style": Markup(_own_file("report.css")),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "orders": ORDERS,
        "labelled": _labelled,
        "headline": headline,
        "explained": explained,
        "who_fired": who_fired,
        "move_in_words": move_in_words,
        "flag_in_words": flag_in_words,
        "flag_title": flag_title,
        "size_in_words": size_in_words,
    }
    environment.filters |= {
        "points": _points,
        "counted": counted,
        "games_counted": games_counted,
        "photo_label": photo_label,
        "percent": lambda share: "\u2013" if share is None else f"{share:.0%}",
    }
    return environment


def _label_and_tone(photo: Photo) -> tuple[str, str]:
    if photo.problem:
        return "!", "unread"
    if not photo.turns:
        return {"map": "Map", "close_up": "Close-up", "turn": "\u00b7"}[photo.role], ""
    first, last = photo.turns[0].number, photo.turns[-1].number
    shots = [turn.shot for turn in photo.turns if turn.shot]
    doubtful = any(shot.needs_look and shot.decided_by != "person" for shot in shots)
    tone = "unsure" if doubtful else "hit" if any(shot.hits for shot in shots) else ""
    return str(first) if first == last else f"{first}\u2013{last}", tone


def _cards_of(turn: Turn, step: int, gallery: Gallery) -> Iterable[Card]:
    """A shot's card goes with its turn, even when it was cut from a later close-up."""
    for card in (card for card in gallery.cards if card.name.startswith(f"turn-{turn.number:02}-")):
        if bool(turn.shot) if card.name.endswith("-shot") else card.step == step:
            yield card


def _house_rules(record: Record) -> list[str]:
    """Those that are not the usual ones."""
    values = ((rule, getattr(record.house_rules, rule.field)) for rule in RULES)
    return [rule.in_words(value) for rule, value in values if value != rule.default]


def _steps(record: Record, gallery: Gallery) -> Iterable[ReportPage]:
    for number, photo in enumerate(record.photos):
        cards = {turn.number: [*_cards_of(turn, number, gallery)] for turn in photo.turns}
        decided = [f"A person decided: {words}." for words in decided_in(record, photo)]
        lines = [*photo_in_words(record, photo), *decided, *photo.notes]
        yield ReportPage(photo, *_label_and_tone(photo), gallery.pages.get(number), cards, lines)


def game_page(
    record: Record, game: GameSummary, gallery: Gallery, command: Command | None = None, path: str | None = None
) -> bytes:
    """`path` is where it lies under its batch's index. Only while it is there does it link back."""
    page, steps = _templates().get_template("game.html"), [*_steps(record, gallery)]
    return page.render(
        record=record, game=game, steps=steps, command=command, path=path, house_rules=_house_rules(record)
    ).encode()


def index_page(
    games: Sequence[GameSummary], desks: Desks, links: Mapping[str, str], warnings: Sequence[str], naming: str
) -> bytes:
    """`links` lead to the games' reports, by name. `naming` says how players are named."""
    page, table = _templates().get_template("index.html"), standings(games, desks)
    return page.render(games=games, standings=table, links=links, warnings=warnings, naming=naming).encode()
