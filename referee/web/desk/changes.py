"""The few changes that all an organiser does is made of. They are data, so that Undo outlasts a restart."""

from contextlib import suppress
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote, unquote

from msgspec import Meta, Struct
from msgspec.structs import asdict
from msgspec.structs import replace as changed

from referee.batch.scoring import write_notes
from referee.io import store
from referee.io.desk_file import Arranged, Pairing, Round, System, round_name
from referee.io.kept import set_corrections, set_corrections_at
from referee.io.moving import replace_patiently
from referee.io.source import as_source
from referee.model.errors import BadRequest
from referee.model.record import Correction
from referee.web.desk.listed import photos_of
from referee.web.undoing import Outdated

if TYPE_CHECKING:
    from referee.web.desk.desk import Desk

CANCELLED = ".cancelled"  # hidden, so that its games count nowhere
CHANGED_SINCE = "It has been changed in another way since."


class _Change(Struct, frozen=True, tag=True):
    def apply(self, desk: "Desk", is_forward: bool) -> None:
        """Makes the change, or takes it back. Doing either twice does no harm."""
        raise NotImplementedError


class Fields(Struct, frozen=True, omit_defaults=True):
    """Some of those of the desk's file."""

    players: tuple[str, ...] | None = None
    system: System | None = None
    rounds: tuple[Round, ...] | None = None
    arranged: tuple[Arranged, ...] | None = None
    left_out: tuple[str, ...] | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


class SetFields(_Change, frozen=True):
    """Within one round."""

    before: Fields
    after: Fields

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        wanted = (self.after if is_forward else self.before).given
        if Fields(**{name: getattr(desk.file, name) for name in wanted}) not in (self.before, self.after):
            raise Outdated(CHANGED_SINCE)
        desk.change_file_and_seats(**wanted)


class SetResult(_Change, frozen=True):
    round: Annotated[int, Meta(ge=1)]
    table: Annotated[int, Meta(ge=1)]
    before: Pairing
    after: Pairing

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        rounds = [*desk.file.rounds]
        tables = [*rounds[self.round - 1].tables] if self.round <= len(rounds) else []
        if self.table > len(tables) or tables[self.table - 1] not in (self.before, self.after):
            raise Outdated(CHANGED_SINCE)
        tables[self.table - 1] = self.after if is_forward else self.before
        rounds[self.round - 1] = changed(rounds[self.round - 1], tables=tuple(tables))
        desk.change_file_and_seats(rounds=tuple(rounds))


class Correct(_Change, frozen=True):
    game: str
    correction: Correction
    holds: bool = True
    held_before: bool = False

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        holds = self.holds if is_forward else self.held_before
        desk.store_with(self.game, lambda game: set_corrections(game.game.pile, [self.correction], holds))


class Note(_Change, frozen=True):
    """Only what differs between the two is written."""

    game: str
    before: store.GameNotes
    after: store.GameNotes

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        old, new = (self.before, self.after) if is_forward else (self.after, self.before)
        fields = {name: value for name, value in asdict(new).items() if value != getattr(old, name)}
        desk.store_with(self.game, lambda game: write_notes(game.game, changed(game.notes, **fields)))


def home_address(desk: "Desk", home: Path) -> str:
    """It holds wherever the desk's folder is moved, and whatever bytes are in the names."""
    return quote(home.relative_to(desk.folder).as_posix(), errors="surrogateescape")


def _home(desk: "Desk", address: str) -> Path:
    way = PurePath(unquote(address, errors="surrogateescape"))
    if way.anchor or ".." in way.parts or not (desk.folder / way).exists():
        raise Outdated("Its photos are no longer in the desk's folder.")
    return desk.folder / way


class NotePhotos(_Change, frozen=True):
    """By photo id, in one game's home, whichever games those photos are in."""

    home: str
    before: dict[str, store.GameNotes | None]
    after: dict[str, store.GameNotes | None]

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        settings = store.read_settings(home := _home(desk, self.home))
        notes = settings.games | (self.after if is_forward else self.before)
        kept = {photo: one for photo, one in notes.items() if one is not None}
        store.write_settings(home, changed(settings, games=kept))


class CorrectPhotos(_Change, frozen=True):
    """In one game's home, whichever games their photos are in."""

    home: str
    corrections: tuple[Correction, ...]
    zipped: tuple[Correction, ...]  # those of them that lie in a zip
    hold: bool

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        set_corrections_at(_home(desk, self.home), self.corrections, self.zipped, self.hold == is_forward)


class LookAgain(_Change, frozen=True):
    """Comes last in one direction, and does nothing in the other."""

    when_forward: bool

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        if is_forward == self.when_forward:
            left_out = {*desk.file.left_out}
            desk.library.forget(lambda game: not game.table and {*photos_of(game, desk.folder)} <= left_out)
            desk.library.look_again()


def _move_folder(source: Path, target: Path) -> None:
    if source.exists():
        store.make_folder(target.parent)
        try:
            replace_patiently(source, target)
        except OSError as error:
            raise BadRequest(f"{source}: cannot be moved: {error.strerror}.") from None


class CancelRound(_Change, frozen=True):
    number: int
    round: Round
    tag: Annotated[str, Meta(pattern=r"\A[0-9a-f]+\Z")]  # tells its folder from those of others with this number

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        earlier, name = desk.file.rounds[: self.number - 1], round_name(self.number)
        playing = changed(desk.file, rounds=(*earlier, self.round), is_between_rounds=False)
        cancelled = changed(desk.file, rounds=earlier, is_between_rounds=True)
        if len(earlier) != self.number - 1 or desk.file not in (playing, cancelled):
            raise Outdated(CHANGED_SINCE)
        played, aside = desk.folder / name, desk.folder / CANCELLED / f"{name} {self.tag}"
        source, target = (played, aside) if is_forward else (aside, played)
        _move_folder(source, target)
        try:
            desk.seat(cancelled if is_forward else playing, keep_games=not is_forward)
        except BadRequest:
            with suppress(BadRequest):
                _move_folder(target, source)
            raise


class ShowSheet(_Change, frozen=True):
    """Undo leaves the photo among those that its table has taken back, and Redo finds it there."""

    table: int
    photo: str

    def apply(self, desk: "Desk", is_forward: bool) -> None:
        if (table := desk.tables.get(self.table)) is None:
            raise Outdated("That table is not playing now.")
        if not is_forward:
            table.session.act(lambda _: table.game.withdraw(self.photo))
        elif path := next((one for one in store.taken_back(table.folder) if as_source(one).id() == self.photo), None):
            table.session.add_photo(path.read_bytes(), is_meant=True)
        else:
            raise Outdated("The photo is no longer there.")


Change = SetFields | SetResult | Correct | Note | NotePhotos | CorrectPhotos | LookAgain | CancelRound | ShowSheet
