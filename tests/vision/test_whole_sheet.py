"""Lines and folds that pass for a sheet's edges."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import referee
from tests.vision.sketch import BLACK, plain, webcam

PX_PER_MM, MARGIN_PX = 5, 140
PAPER = (250, 250, 250)


def a4(with_armies=True):
    sheet = Image.new("RGB", (210 * PX_PER_MM, 297 * PX_PER_MM), PAPER)
    for x in range(150, 901, 185) if with_armies else ():
        ImageDraw.Draw(sheet).circle((x, 150), 15, outline=BLACK, width=3)
        ImageDraw.Draw(sheet).circle((x, 1340), 15, BLACK)
    return sheet


def table_for(sheet, colour):
    return Image.new("RGB", tuple(side + 2 * MARGIN_PX for side in sheet.size), colour)


def first_reading(picture):
    return referee.Match().add(np.ascontiguousarray(np.asarray(webcam(picture))[..., ::-1]))


def test_a_printed_table_in_a_scan_is_not_the_sheet():
    pen = ImageDraw.Draw(sheet := a4())
    for step in range(11):
        pen.line((150 + 75 * step, 400, 150 + 75 * step, 1100), BLACK, 2)
        pen.line((150, 400 + 70 * step, 900, 400 + 70 * step), BLACK, 2)
    assert len(plain(first_reading(sheet).marks.circles)) == 10


@pytest.mark.parametrize("shades", [[[0.9, 0.82], [0.76, 0.75]], [[0.77, 0.81], [0.95, 0.9]]])
def test_one_quarter_of_a_folded_sheet_is_not_the_sheet(shades):
    light = np.kron(shades, np.ones((743, 525)))[:1485, :, None]
    photo = table_for(sheet := Image.fromarray((np.asarray(a4()) * light).astype(np.uint8)), (215, 215, 215))
    photo.paste(sheet, (MARGIN_PX, MARGIN_PX))
    assert len(plain(first_reading(photo).marks.circles)) == 10


def test_the_lit_part_of_a_sheet_that_is_folded_lengthwise_is_not_the_sheet():
    light = np.where(np.arange(210 * PX_PER_MM) < 610, 1, 0.6)[:, None]
    photo = table_for(sheet := Image.fromarray((np.asarray(a4()) * light).astype(np.uint8)), (150, 130, 140))
    photo.paste(sheet, (MARGIN_PX, MARGIN_PX))
    assert len(plain(first_reading(photo).marks.circles)) == 10


def test_the_spots_of_a_cloth_round_a_blank_sheet_are_no_armies():
    photo = table_for(sheet := a4(with_armies=False), (200, 215, 235))
    for x in range(60, 1300, 300):
        for y in range(50, 1750, 325):
            ImageDraw.Draw(photo).circle((x, y), 16, (20, 20, 90))
    photo.paste(sheet, (MARGIN_PX, MARGIN_PX))
    reading = first_reading(photo)
    assert reading.page.edges_found
    assert not plain(reading.marks.circles)


def test_a_sheet_is_found_on_a_cloth_that_is_as_pale_but_for_its_spots():
    photo = table_for(sheet := a4(), (243, 243, 243))
    for x in range(0, 1340, 70):
        for y in range(0, 1780, 70):
            ImageDraw.Draw(photo).circle((x, y), 16, BLACK)
    photo.paste(sheet, (MARGIN_PX, MARGIN_PX))
    reading = first_reading(photo)
    assert reading.page.edges_found
    assert len(plain(reading.marks.circles)) == 10


def test_the_dark_bars_of_a_screenshot_are_no_hand():
    screen = Image.new("RGB", ((sheet := a4()).width, sheet.height + 800))
    screen.paste(sheet, (0, 400))
    for x in (250, 525, 800):
        ImageDraw.Draw(screen).circle((x, screen.height - 200), 45, outline=PAPER, width=4)
    (photo,) = referee.scan(np.ascontiguousarray(np.asarray(screen)[..., ::-1])).photos
    assert (photo.problem, photo.notes, len(photo.tanks)) == (None, [], 10)
