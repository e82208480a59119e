"""The table of players."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.io.folders import folded
from referee.report.summary import GameSummary, SideSummary

POINTS_FOR_A_DRAW = 0.5
Unplayed = Sequence[tuple[str, str | None]]  # who won and lost each walkover; a bye is a win over nobody


@dataclass
class Standing:
    player: str
    place: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    unfinished: int = 0
    shots: int = 0
    hits: int = 0

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def points(self) -> float:
        return self.won + POINTS_FOR_A_DRAW * self.drawn

    @property
    def accuracy(self) -> float | None:
        return self.hits / self.shots if self.shots else None

    def count(self, game: GameSummary, side: SideSummary) -> None:
        self.shots, self.hits = self.shots + side.shots, self.hits + side.hits
        if game.winner == side.id:
            self.won += 1
        elif game.status == "unfinished":
            self.unfinished += 1
        elif game.status == "drawn" and (side.tanks_left or not any(other.tanks_left for other in game.sides)):
            self.drawn += 1
        else:
            self.lost += 1


def standings(games: Iterable[GameSummary], unplayed: Unplayed = ()) -> list[Standing]:
    """By points, then by fewer losses. Sides with no name, and games against oneself, are left out."""
    table: dict[str, Standing] = {}
    for game in games:
        if game.status != "no game" and len({folded(side.player) for side in game.sides}) > 1:
            for side in (side for side in game.sides if side.player):
                table.setdefault(folded(side.player), Standing(side.player)).count(game, side)
    for winner, loser in unplayed:
        table.setdefault(folded(winner), Standing(winner)).won += 1
        if loser:
            table.setdefault(folded(loser), Standing(loser)).lost += 1
    ranked = sorted(table.values(), key=lambda row: (-row.points, row.lost, folded(row.player)))
    for row in ranked:
        row.place = 1 + sum((-other.points, other.lost) < (-row.points, row.lost) for other in ranked)
    return ranked
