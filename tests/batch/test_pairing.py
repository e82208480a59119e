from collections import Counter

import pytest

from referee.batch.pairing import next_round


def rounds_of(count, system, number):
    """The player with the lower number always wins."""
    players, rounds, points = [f"p{n:02}" for n in range(count)], [], Counter()
    for _ in range(number):
        rounds.append(new := next_round(players, rounds, system, points))
        assert sorted([*(name for table in new.tables for name in table.players), *filter(None, [new.bye])]) == players
        points.update([*(min(table.players) for table in new.tables), new.bye])
    return rounds, Counter(frozenset(table.players) for one in rounds for table in one.tables)


@pytest.mark.parametrize("count", [2, 3, 6, 9, 24])
def test_in_a_round_robin_everyone_meets_once_and_sits_out_at_most_once(count):
    rounds, met = rounds_of(count, "round_robin", count - 1 + count % 2)
    assert len(met) == count * (count - 1) / 2 and set(met.values()) == {1}
    assert len({one.bye for one in rounds}) == (count if count % 2 else 1)


def test_in_a_swiss_winners_meet_winners_and_a_loser_has_the_bye():
    (first, second), _ = rounds_of(9, "swiss", 2)
    winners = {first.bye, *(min(table.players) for table in first.tables)}
    assert sum(len(winners & set(table.players)) == 1 for table in second.tables) == 1  # five have a point
    assert second.bye not in winners and set(second.tables[0].players) <= winners


def test_a_full_swiss_has_no_rematch_and_no_second_bye():
    rounds, met = rounds_of(49, "swiss", 6)
    assert set(met.values()) == {1} and len({one.bye for one in rounds}) == 6


@pytest.mark.parametrize("system", ["round_robin", "swiss"])
def test_who_draws_open_circles_alternates(system):
    rounds, _ = rounds_of(2, system, 4)
    assert [one.tables[0].players[0] for one in rounds] == ["p00", "p01", "p00", "p01"]
    opened = Counter(table.players[0] for one in rounds_of(16, system, 6)[0] for table in one.tables)
    assert len(opened) == 16 and {*opened.values()} <= {2, 3, 4}


def test_someone_who_joins_late_causes_no_rematch():
    first = next_round(["a", "b", "c", "d"], [], "round_robin", {})
    second = next_round(["e", "a", "b", "c", "d"], [first], "round_robin", {})
    assert not {frozenset(table.players) for table in first.tables} & {
        frozenset(table.players) for table in second.tables
    }
