"""Sorting by ink, on drawn ink maps: no photo and no network."""

import cv2
import numpy as np
import pytest

from referee.sorting.ink_map import BARE, PLAIN, UNSEEN, InkMap
from referee.sorting.split import games_among

WIDTH, HEIGHT = 420, 594


def pages(seed, turns=5, map_seed=None):
    """The ink after each turn."""
    rng, ink = np.random.default_rng(map_seed or seed), np.zeros((HEIGHT, WIDTH), np.uint8)
    for radius in [6] * 10 + [20, 25, 30]:
        cv2.circle(ink, rng.integers(40, (WIDTH - 40, HEIGHT - 40)).tolist(), radius, 1, 2)
    rng, inks = np.random.default_rng(seed + 100), [ink]
    for _ in range(turns):
        start, end = ([int(rng.integers(30, WIDTH - 30)), int(y + rng.integers(100))] for y in (50, 440))
        inks.append(cv2.line(inks[-1].copy(), start, end, 1, 2))
    return inks


def ink_map(ink, seed=0):
    """With its corners a few mm out, and from either end of the table."""
    rng, corners = np.random.default_rng(seed), np.float32([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]])
    slip = cv2.getPerspectiveTransform(corners, corners + np.float32(rng.normal(0, 3, (4, 2))))
    levels = np.where(cv2.warpPerspective(ink, slip, (WIDTH, HEIGHT)), PLAIN, BARE)
    return InkMap.of(np.rot90(levels, rng.integers(4)))


def ink_maps(inks):
    return [ink_map(ink, seed) for seed, ink in enumerate(inks)]


def arranged(heap, agreed=0):
    return [game.numbers for game in games_among(heap, agreed)]


def test_a_shuffled_heap_is_split_and_ordered():
    heap = [(game, turn, one) for game in (1, 2, 3) for turn, one in enumerate(ink_maps(pages(game, 4)))]
    heap = [heap[i] for i in np.random.default_rng(0).permutation(len(heap))]
    games = [[heap[number][:2] for number in game] for game in arranged([one for *_, one in heap])]
    assert sorted(games) == [[(game, turn) for turn in range(5)] for game in (1, 2, 3)]


def test_the_claimed_order_stands_where_the_ink_cannot_tell():
    inks = pages(1, 2)
    (game,) = games_among(ink_maps([inks[0], inks[1], inks[1], inks[2], inks[2]]))
    assert (game.numbers, game.reordered) == ([0, 1, 2, 3, 4], False)


def test_games_on_copies_of_one_map():
    heap = ink_maps(pages(1, map_seed=7) + pages(2, map_seed=7))
    assert arranged(heap) == [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]]


def test_a_pen_on_the_page_or_a_hand_over_it_moves_no_photo():
    inks = pages(1)
    cv2.line(inks[1], (20, 100), (30, 590), 1, 2)
    heap = ink_maps(inks)
    covered = heap[4].levels.copy()
    covered[:200, :200] = UNSEEN
    heap[4] = InkMap.of(covered)
    assert arranged(heap[::-1]) == [[5, 4, 3, 2, 1, 0]]


def test_a_cropped_photo_joins_its_game_and_a_close_up_comes_late():
    inks = pages(1)
    tilted = cv2.warpAffine(inks[2], cv2.getRotationMatrix2D((210, 300), 25, 0.8), (500, 560))
    close = cv2.resize(inks[5][40:330, 60:360], None, fx=1.4, fy=1.4)
    cropped, close_up = (InkMap.of(np.where(ink, PLAIN, BARE), is_whole=False) for ink in (tilted, close))
    heap = [close_up, cropped, *ink_maps([inks[0], inks[1], inks[3], inks[5]])]
    assert arranged(heap) == [[2, 3, 1, 4, 5, 0]]


def test_a_final_sheet_is_a_game_but_a_stray_photo_amid_a_game_is_not():
    game, other = ink_maps(pages(1, 3)), ink_map(pages(2)[-1])
    assert arranged([*game, other]) == [[0, 1, 2, 3], [4]]
    assert arranged([*game[:2], other, *game[2:]]) == [[0, 1, 2, 3, 4]]


def test_no_photo_is_left_out_and_none_that_is_no_game_is_taken_for_the_map():
    game, cover = ink_maps(pages(1, 2)), InkMap.of(ink_map(pages(2)[0]).levels, is_game=False)
    assert arranged([None, game[0], None, *game[1:]]) == [[0, 1, 2, 3, 4]]
    assert arranged([cover, *game]) == [[1, 2, 3, 0]]
    assert arranged([None, None]) == [[0, 1]]


def test_what_a_full_reading_has_joined_is_not_split():
    heap = [ink_map(pages(2)[0]), *ink_maps(pages(1, 2))]
    assert arranged(heap, agreed=3) == [[0, 1, 2, 3]]


def test_a_sheet_on_a_pile_whose_corners_are_mistaken_for_a_while_is_one_game():
    inks = pages(1)
    pile = np.float32([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]])
    within = cv2.getPerspectiveTransform(pile, np.float32([[90, 20], [400, 70], [380, 560], [40, 500]]))
    inks[3:] = [cv2.warpPerspective(ink, within, (WIDTH, HEIGHT)) for ink in inks[3:]]
    assert arranged(ink_maps(inks)) == [[0, 1, 2, 3, 4, 5]]


def test_a_mirrored_photo_takes_its_place():
    heap = ink_maps(pages(1, 3))
    assert arranged([heap[0], heap[2], heap[3], heap[1].mirrored()]) == [[0, 3, 1, 2]]


def on_a_busy_map(seed, turns):
    """With more ink in the map than in the play."""
    ink = pages(seed, turns, map_seed=7)[-1]
    for x in range(60, 400, 100):
        cv2.circle(ink, (x, 300 + x // 4), 45, 1, 2)
    return ink


def test_finished_sheets_on_copies_of_one_map_are_separate_games():
    first, longer, other = on_a_busy_map(1, 1), on_a_busy_map(1, 2), on_a_busy_map(2, 1)
    assert arranged(ink_maps([first, other, longer])) == [[0], [1], [2]]
    assert arranged(ink_maps([first, first, other])) == [[0, 1], [2]]


@pytest.mark.parametrize("shots", [1, 5], ids=["emptier than the game", "fuller"])
def test_a_finished_sheet_beside_a_game_on_the_same_map_is_no_part_of_it(shots):
    game, finished = [on_a_busy_map(1, turns) for turns in range(4)], on_a_busy_map(2, shots)
    assert arranged(ink_maps([*game, finished])) == [[0, 1, 2, 3], [4]]
    assert arranged(ink_maps([finished, *game])) == [[0], [1, 2, 3, 4]]


def test_a_short_game_with_a_pen_on_one_photo_is_no_heap_of_copies():
    inks = [on_a_busy_map(1, turns) for turns in range(3)]
    cv2.line(inks[1], (20, 100), (30, 400), 1, 2)
    assert len(arranged(ink_maps(inks))) == 1
