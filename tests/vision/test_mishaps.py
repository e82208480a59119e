"""Unseen is not bare: what cameras do to a photo, done here to a short simulated game."""

from typing import NamedTuple

import cv2
import numpy as np
import pytest

import referee
from calibration.simulator.photograph import Snapshot
from tests.playing import Sheet, pen

SHOOTER_MM, TARGET_MM = (60, 64), (70, 240)


class Played(NamedTuple):
    photos: list[Snapshot]  # the map; Blue moves and destroys a tank; Black misses
    mapped: referee.Match


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sheet, blue, black = Sheet(tmp_path_factory.mktemp("game"), 5), pen("blue"), pen("black")
    blues = [sheet.tank(blue, x, 33) for x in (60, 105, 150)]
    blacks = [sheet.tank(black, x, y, "solid") for x, y in (TARGET_MM, (115, 262), (160, 258))]
    sheet.rock(black, 125, 150, (14, 10))
    photos = [sheet.snap()]
    sheet.destroy(sheet.walk(blues[0], (0, 1)), blacks[0])
    photos.append(sheet.snap())
    sheet.flick(blacks[2], np.array([180.0, 110.0]))
    photos.append(sheet.snap())
    return Played(photos, referee.read([photos[0].pixels]))


def distances_mm(photo, at_mm):
    (x, y), (rows, columns) = photo.view.to_px(np.array([at_mm], float))[0], np.indices(photo.pixels.shape[:2])
    return np.hypot(columns - x, rows - y)[..., None] / photo.view.px_per_mm


def flash(at_mm):
    return lambda photo: cv2.convertScaleAbs(photo.pixels + 260 * np.exp(-((distances_mm(photo, at_mm) / 24) ** 2)))


def smear(at_mm):
    def spoil(photo):
        sharp, soft = np.clip(distances_mm(photo, at_mm) / 10 - 6, 0, 1), 1.4 * photo.view.px_per_mm
        noise = np.random.default_rng(0).normal(0, 1.5, photo.pixels.shape)
        return cv2.convertScaleAbs(
            sharp * photo.pixels + (1 - sharp) * (cv2.GaussianBlur(photo.pixels, (0, 0), soft) + noise)
        )

    return spoil


def jerk(length_mm, angle):
    """Along one direction only, at the target's end of the sheet."""

    def spoil(photo):
        reach = round(length_mm * photo.view.px_per_mm / 2)
        ends = np.rint(reach * (1 + np.outer((-1, 1), (np.cos(angle), np.sin(angle))))).astype(int)
        streak = cv2.polylines(np.zeros((2 * reach + 1,) * 2, np.float32), [ends], False, 1)
        sharp = np.clip((distances_mm(photo, (100, 270)) - 78) / 25, 0, 1)
        return cv2.convertScaleAbs(
            sharp * photo.pixels + (1 - sharp) * cv2.filter2D(photo.pixels, -1, streak / streak.sum())
        )

    return spoil


def pen_across(photo):
    ends = photo.view.to_px(np.array([[10.0, 238], [100, 243]])).astype(int).tolist()
    return cv2.line(photo.pixels.copy(), *ends, (40, 60, 200), 28)


def cropped(down_mm, kept):
    """The top of the sheet is on the camera's left."""
    return lambda photo: np.hsplit(photo.pixels, [int(photo.view.to_px(np.array([[65.0, down_mm]]))[0, 0])])[
        kept
    ].copy()


def calls(record):
    return [(turn.side, len(turn.moves), turn.shot and (turn.shot.verdict, turn.shot.sure)) for turn in record.turns]


def is_the_true_game(record):
    flags = [flag for part in (*record.photos, *record.turns) for flag in part.flags]
    is_right = calls(record) == [("open", 1, ("destroyed", True)), ("filled", 0, ("missed", True))]
    return is_right and record.all_read and not flags and not record.notes and len(record.photos[-1].tanks) == 6


@pytest.mark.parametrize(
    ("spoil", "why", "meanwhile"),
    [
        pytest.param(flash(TARGET_MM), "glare", (None, False), id="a flash on the target"),
        pytest.param(flash(SHOOTER_MM), "glare", ("destroyed", False), id="a flash on the shooter"),
        pytest.param(smear(TARGET_MM), "blur", (None, False), id="a smear over the target"),
        pytest.param(smear((70, 30)), "blur", ("destroyed", False), id="a smear over the move"),
        pytest.param(jerk(3.5, 1.1), "blur", (None, False), id="a jerk at the target's end"),
        pytest.param(jerk(10, np.pi / 2), "blur", (None, False), id="a long jerk, square to the shot"),
        pytest.param(pen_across, "covered", (None, False), id="a pen on the target"),
        pytest.param(cropped(200, 0), "out_of_frame", (None, False), id="the target out of frame"),
        pytest.param(cropped(90, 1), "out_of_frame", ("destroyed", False), id="the shooter out of frame"),
        pytest.param(cropped(52, 1), "out_of_frame", ("destroyed", True), id="half of the move out of frame"),
    ],
)
def test_a_call_waits_for_what_the_photo_does_not_show_and_the_next_one_settles_it(played, spoil, why, meanwhile):
    match = played.mapped.branch()
    match.add(spoil(played.photos[1]))
    waiting = match.record()
    assert [(part.why, part.shown_later) for part in waiting.photos[1].missing] == [(why, False)]
    assert "waits" in waiting.photos[1].notes[0] and "waits" in waiting.notes[0]
    assert [(shot.verdict, shot.sure) for shot in waiting.shots] == [meanwhile]
    match.add(played.photos[2].pixels)
    assert is_the_true_game(record := match.record()), (calls(record), record.notes)
    assert [len(photo.turns) for photo in record.photos] == [0, 1, 1]


def test_a_tank_in_the_glare_on_the_map_is_counted_once_it_shows(played):
    match = referee.read([flash((115, 262))(played.photos[0])])
    assert "glare" in match.record().photos[0].notes[0]
    for photo in played.photos[1:]:
        match.add(photo.pixels)
    assert is_the_true_game(record := match.record()), (calls(record), record.notes)


@pytest.mark.parametrize("looks", [[((0, 140, 255), 2)], [((0, 0, 0), 5), ((255, 255, 255), 2)]])
def test_a_burnt_in_clock_changes_nothing(played, looks):
    def stamped(number, photo):
        pixels, at = photo.pixels.copy(), photo.view.to_px(np.array([[22.0, 110.0]]))[0].astype(int).tolist()
        for colour, weight in looks:
            cv2.putText(pixels, f"03-09 1{number}:{8 + 29 * number:02}:{46 - 13 * number}", at, 0, 0.7, colour, weight)
        return pixels

    record = referee.score([stamped(*numbered) for numbered in enumerate(played.photos)])
    assert is_the_true_game(record), (calls(record), record.notes)


def test_a_scanners_filter_on_one_photo_is_said_and_widens_the_error(played):
    plain, scanned = (played.mapped.branch() for _ in range(2))
    plain.add(pixels := played.photos[1].pixels)
    paper = cv2.dilate(cv2.GaussianBlur(pixels, (0, 0), 2), np.ones((41, 41), np.uint8))
    scanned.add(cv2.divide(pixels, paper, scale=300))
    before, after = plain.record(), scanned.record()
    assert (before.photos[1].notes, "scan" in after.photos[1].notes[0]) == ([], True)
    assert after.shots[0].verdict == "destroyed" and after.shots[0].error_mm > before.shots[0].error_mm


def spread(left, right):
    """Two pages, side by side on a table."""
    corners_mm, size = np.float32([[0, 0], [210, 0], [210, 297], [0, 297]]), (735, 1040)
    pages = [
        cv2.warpPerspective(
            photo.pixels, cv2.getPerspectiveTransform(np.float32(photo.view.to_px(corners_mm)), 3.5 * corners_mm), size
        )[6:-6, 6:-6]
        for photo in (left, right)
    ]
    gutter = 1 - 0.35 * np.exp(-np.abs(np.arange(2 * pages[0].shape[1]) - pages[0].shape[1]) / 8)
    book = cv2.convertScaleAbs(np.hstack(pages) * gutter[:, None])
    return cv2.copyMakeBorder(book, *[90] * 4, cv2.BORDER_CONSTANT, value=(40, 55, 80))


def test_an_old_game_on_the_facing_page_is_no_part_of_this_one(played):
    record = referee.score([spread(photo, played.photos[2]) for photo in played.photos])
    assert is_the_true_game(record), (calls(record), record.notes)
    assert "open notebook" in record.photos[0].notes[0]


def test_a_sheet_with_a_fold_between_the_armies_is_one_page(played):
    photo = played.photos[0]
    ends = photo.view.to_px(np.array([[0, 148.5], [210, 148.5]])).astype(int).tolist()
    fold = cv2.GaussianBlur(cv2.line(np.ones(photo.pixels.shape), *ends, (0.6,) * 3, 5), (0, 0), 2)
    (read,) = referee.scan(cv2.convertScaleAbs(photo.pixels * fold)).photos
    assert (len(read.tanks), read.notes) == (6, [])


def test_the_page_in_play_is_found_though_its_armies_stand_close_together(played, tmp_path):
    sheet = Sheet(tmp_path, 6)
    for x in (85, 105, 125):
        sheet.tank(pen("blue"), x, 33)
        sheet.tank(pen("black"), x, 262, "solid")
    (photo,) = referee.scan(spread(sheet.snap(), played.photos[2])).photos
    assert sorted(round(tank.at_mm[0] / 20) for tank in photo.tanks) == [4, 4, 5, 5, 6, 6]
