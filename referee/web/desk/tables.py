"""The tables of the round that is being played. Each is a live game of its own, under its own address."""

from pathlib import Path

from msgspec.structs import replace as changed

from referee.batch.scoring import notes_of, write_notes
from referee.io import store
from referee.io.desk_file import DeskFile, Pairing, game_name
from referee.io.folders import photos_in
from referee.io.in_use import Place
from referee.io.piles import Pile
from referee.model.errors import BadRequest
from referee.reading.reader import Game
from referee.vision.framing import Hints
from referee.web.app import table_app
from referee.web.desk.listed import Listed, listed
from referee.web.desk.seated import ASK_TO_SWAP, SeatedGame
from referee.web.disputes import Disputes
from referee.web.game import LiveGame
from referee.web.routes.table import playing, playing_actions
from referee.web.session import Seat, Session, TableState
from referee.web.snapshot import Snapshot

MOST_TABLES = 24
QUICK_UNDOS_A_TABLE = 1  # with a lone table's three, twelve tables would take 1.9 GB


class _Seated(Session):
    """Gives the two players' names to the two sides that the map turns out to have."""

    kind_of_game = SeatedGame
    game: SeatedGame
    number: int

    @property
    def pairing(self) -> Pairing:
        assert self.game.pairing is not None
        return self.game.pairing

    def _show(self) -> None:
        sides, names = [side.id for side in self.game.now.record.sides], self.game.settings.side_names
        if len(sides) > 1 and not all(side in names for side in sides[:2]):
            self.game.change_settings(side_names=dict(zip(sides, self.pairing.players, strict=False)))
        super()._show()

    def state(self) -> TableState:
        first, second = self.pairing.players
        note = f"{first} v {second}" if self.game.now.readings else f"{first} draws open circles, {second} filled"
        return changed(super().state(), table=Seat(f"Table {self.number}", note, self.game.is_ended))


class Table:
    def __init__(self, folder: Path, desk: DeskFile, number: int, pairing: Pairing) -> None:
        self.number, self.name = number, game_name(len(desk.rounds), number)
        self.folder, hints = folder / self.name, Hints(paper_mm=desk.paper_mm)
        names = dict(zip(("open", "filled"), pairing.players, strict=True))
        seated = store.Settings(side_names=names, house_rules=desk.house_rules)
        # It may have been paired before and not begun; or a damaged file may have been moved away.
        has_begun = (self.folder / store.SETTINGS).exists() and photos_in(self.folder)
        LiveGame(self.folder, hints, {}, None if has_begun else seated)
        self._desk_place = Place(folder)
        self.problem: str | None = None  # as `listed` last found
        self.session = _Seated(self.folder, hints, {})
        self.session.number, self.game = number, self.session.game
        self.game.pairing, self.game.follows_a_round = pairing, len(desk.rounds) > 1
        self.game.limit_quick_undos(QUICK_UNDOS_A_TABLE)
        before = folder / game_name(len(desk.rounds) - 1, number)
        if (ended := store.read_record(before)) and ended.shots:  # with none, it may be the same printed map
            self.game.follow(before, ended)
        self._listed: tuple[Snapshot, Listed] | None = None
        self.app = table_app(self.session, Disputes(self.folder, hints))
        swap = {"swap": lambda _: self.session.act(lambda _: self._swap_names())}
        self.app.include_router(playing(self.session, playing_actions(self.session) | swap))

    def _swap_names(self) -> None:
        """In play, that hands each player the other's score, so it is noted for the organiser."""
        if (game := self.listed()) and game.notes.is_named_by_organiser:
            raise BadRequest(ASK_TO_SWAP)
        self.game.swap_names()
        if game and self.game.has_been_played:
            write_notes(game.game, changed(notes_of(game.game), swaps=game.notes.swaps + 1))
            self.game.read_again()

    @property
    def has_begun(self) -> bool:
        return self.session.pairing.has_result or bool(self.game.now.readings) or not self.session.is_resumed

    def listed(self) -> Listed | None:
        """None until it has a map, and while its files cannot be read."""
        now = self.game.now
        try:
            if not self._desk_place.problem:  # which is said once, not at every table
                self.game.place.check()
            if now.readings and (self._listed is None or self._listed[0] is not now):
                game = Game(Pile(self.name, self.folder, (), "given", is_settled=True), now.match)
                self._listed = now, listed(game, changed(now.record, name=self.name), notes_of(game), self.number)
        except BadRequest as error:
            self.problem = str(error)
            return None
        self.problem = None
        return self._listed[1] if self._listed and now.readings else None
