"""The table of players."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.io.desk_file import DeskFile, Pairing, round_of
from referee.io.folders import folded
from referee.report.repeats import repeats
from referee.report.summary import GameSummary, SideSummary

POINTS_FOR_A_DRAW = 0.5
Desks = Sequence[DeskFile]  # for their lists of players, their byes, and the results that have no game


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

    def count_word(self, pairing: Pairing, player: str) -> None:
        if pairing.drawn:
            self.drawn += 1
        elif pairing.walkover == player:
            self.won += 1
        else:
            self.lost += 1


def standings(games: Sequence[GameSummary], desks: Desks = ()) -> list[Standing]:
    """By points, then by fewer losses. Sides with no name, and games against oneself, are left out."""
    table = {folded(player): Standing(player) for desk in desks for player in desk.players}

    def row_of(player: str) -> Standing:
        return table.setdefault(folded(player), Standing(player))

    rounds_with_a_result, overruled = set[int](), {name for desk in desks for name in desk.decided_tables}
    left_out = overruled | repeats(games, desks).keys()
    for game in (game for game in games if game.name not in left_out):
        if game.status != "no game" and len({folded(side.player) for side in game.sides}) > 1:
            rounds_with_a_result |= {round_of(game.name)} if game.status != "unfinished" else set()
            for side in (side for side in game.sides if side.player):
                row_of(side.player).count(game, side)
    for number, one in (numbered for desk in desks for numbered in enumerate(desk.rounds, 1)):
        decided = [pairing for pairing in one.tables if pairing.has_result]
        for pairing in decided:
            for player in pairing.players:
                row_of(player).count_word(pairing, player)
        if one.bye and (decided or number in rounds_with_a_result):
            row_of(one.bye).won += 1
    ranked = sorted(table.values(), key=lambda row: (-row.points, row.lost, folded(row.player)))
    for row in ranked:
        row.place = 1 + sum((-other.points, other.lost) < (-row.points, row.lost) for other in ranked)
    return ranked
