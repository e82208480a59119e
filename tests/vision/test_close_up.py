from dataclasses import replace

import numpy as np
import pytest

import referee
from calibration.simulator import handwriting
from calibration.simulator.answers import depths_mm
from calibration.simulator.camera import Optics, random_view
from calibration.simulator.ink import COLOURS, Mark, Pen
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import Studio
from calibration.simulator.play import A4_MM
from referee.model.curves import rotated

GAP_MM = 0.2
TARGET_MM = np.array([105.0, 190.0])


@pytest.fixture(scope="module")
def near_miss():
    """A poor webcam's two photos of a near miss past a bumpy tank; and close-ups: sharp, soft, slanted."""
    rng, pen = np.random.default_rng(5), Pen(0.45, COLOURS["black"])
    places = [(105, 70), (60, 40), (150, 45), (70, 205), (128, 215)]
    tanks = [handwriting.tank(rng, pen, np.array(at, float), 6.5, None if at[1] < 150 else "spiral") for at in places]
    rocks = [handwriting.rock(rng, pen, np.array(at), 20, "hatched") for at in ((70.0, 165.0), (140.0, 170.0))]
    shot = handwriting.flick(rng, pen, 160)
    line = shot.lines[0]
    line.pressure = np.linspace(1, 0.7, len(line.path_mm))
    line.path_mm = np.array([105, 73.3]) + rotated(line.path_mm, np.pi / 2 - np.arctan2(*line.path_mm[290, ::-1]))
    target = handwriting.tank(rng, pen, TARGET_MM + np.array([3, 0]), 6.5, "spiral")
    nudge = np.array([depths_mm(line, target)[0] + GAP_MM, 0])
    target = Mark(target.kind, pen, [replace(part, path_mm=part.path_mm + nudge) for part in target.lines])
    assert depths_mm(line, target)[0] == pytest.approx(-GAP_MM, abs=0.03)
    studio, photos = Studio(rng, A4_MM, Stationery(), "720p"), []
    studio.optics = Optics(blur_px=1.3, noise=0.012, quality=75)
    for marks in ([*tanks, *rocks, target], [shot]):
        studio.page.add(marks)
        photos.append(studio.snap().pixels)

    def close_up(tilt, optics):
        view = random_view(rng, (1280, 720), A4_MM, turn=0.2, tilt=tilt)
        zoom = 9 / view.px_per_mm
        closer = np.diag([zoom, zoom, 1])
        closer[:2, 2] = (640, 360) - zoom * view.to_px(TARGET_MM)[0]
        studio.optics = optics
        return studio.snap(replace(view, homography=closer @ view.homography)).pixels

    return photos, close_up(0.05, Optics()), close_up(0.05, Optics(blur_px=2.6, noise=0.015)), close_up(0.6, Optics())


def test_a_close_up_decides_an_unsure_call_and_is_no_turn(near_miss):
    photos, close_up, *_ = near_miss
    match = referee.read(photos)
    (doubtful,) = match.record().shots
    assert not doubtful.sure
    match.add(close_up)
    record = match.record()
    (shot,) = record.shots
    assert (shot.verdict, shot.decided_by) == ("missed", "close_up")
    assert shot.error_mm < doubtful.error_mm
    assert shot.margin_mm == pytest.approx(GAP_MM, abs=0.12)
    assert (record.photos[-1].role, record.photos[-1].turns, record.photos[-1].new_ink) == ("close_up", [], [])


def test_a_lone_close_up_takes_its_scale_from_the_tanks_and_says_so(near_miss):
    record = referee.judge(near_miss[1], at=(640, 360))
    page, (shot,) = record.photos[0].page, record.shots
    assert (page.edges_found, page.scale.source) == (False, "tanks")
    assert (shot.verdict, shot.shooter) == ("missed", None)
    assert "outside the photo" in shot.reason


def test_the_best_measurement_stands_whichever_close_up_comes_last(near_miss):
    photos, sharp, soft, _ = near_miss
    alone, first, last = (referee.judge(*photos, close_ups=near) for near in ([sharp], [sharp, soft], [soft, sharp]))
    assert not any(photo.problem for photo in first.photos)
    assert len({(record.shots[0].margin_mm, record.shots[0].sure) for record in (alone, first, last)}) == 1


@pytest.mark.parametrize("which", [1, 3], ids=["straight", "slanted"])
def test_one_photo_and_a_close_up_settle_the_shot_that_the_close_up_shows(near_miss, which):
    whole, near = near_miss[0][1], near_miss[which]
    for record in (referee.judge(whole, near), referee.judge(whole, close_ups=[near])):
        (shot,) = record.shots
        assert (shot.verdict, shot.decided_by) == ("missed", "close_up")
        assert shot.margin_mm == pytest.approx(GAP_MM, abs=0.12)
