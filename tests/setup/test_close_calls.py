import cv2
import numpy as np
import pytest

from referee.io.decode import decoded
from referee.setup import close_calls
from referee.setup.sheets import PAPERS_MM
from tests import samples


def photographed(paper, turns, px_per_mm, printed_at=1.0):
    """The printed sheet on a table, at a slant, a little soft and grainy."""
    page = decoded(close_calls.close_calls_sheet(PAPERS_MM[paper]))[0]
    shrink = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), 0, printed_at)
    page = np.rot90(cv2.warpAffine(page, shrink, page.shape[1::-1], borderValue=(255,) * 3), turns)
    factor = px_per_mm * PAPERS_MM[paper][1] / max(page.shape)
    page = cv2.resize(page, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) * np.float32(0.85)
    size = np.float32(page.shape[1::-1])
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    slant = cv2.getPerspectiveTransform(
        corners, np.float32([[0.12, 0.1], [1.08, 0.11], [1.1, 1.1], [0.09, 1.09]]) * size
    )
    photo = cv2.warpPerspective(page, slant, (1.2 * size).astype(int), borderValue=(60, 85, 120))
    return cv2.convertScaleAbs(
        cv2.GaussianBlur(photo, (0, 0), 0.7) + np.random.default_rng(0).normal(0, 2, photo.shape)
    )


@pytest.mark.parametrize(("paper", "turns", "printed_at"), [("A4", 0, 1.0), ("Letter", 3, 0.96)])
def test_a_good_camera_settles_most_calls_and_none_wrongly(referee, paper, turns, printed_at):
    cv2.imwrite("sheet.jpg", photographed(paper, turns, 8, printed_at))
    found = referee("calibrate", "test", "sheet.jpg", "--json").record
    assert found["right"] >= 12 and found["wrong"] == 0
    assert sum(call["said"] == call["truth"] for call in found["calls"]) >= 22


def test_a_call_against_the_answer_is_counted_wrong(referee, monkeypatch):
    cv2.imwrite("sheet.jpg", photographed("A4", 2, 8))
    monkeypatch.setattr(close_calls, "GRAZE_MM", 9.0)
    ran = referee("calibrate", "test", "sheet.jpg")
    assert " right, " in ran.out and "Shot 5 is disabled: called destroyed, wrong." in ran.out


def test_a_game_is_not_the_test_sheet(referee):
    ran = referee("calibrate", "test", samples.SCANS / "dispute.jpg")
    assert (ran.code, ran.out) == (1, "") and "dispute.jpg: This is not the whole test sheet" in ran.err
