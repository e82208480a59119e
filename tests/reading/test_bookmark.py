from pathlib import Path

import pytest

from referee.io.source import as_source
from referee.match import Match
from referee.reading import bookmark

PHOTOS = [as_source(path) for path in sorted((Path(__file__).parents[2] / "sample_scans" / "webcam").glob("*.jpg"))]


@pytest.fixture(scope="module")
def read():
    match = Match()
    for photo in PHOTOS[:6]:
        match.add(photo)
    return match


def test_a_game_goes_on_from_its_bookmark_as_if_it_had_never_stopped(read, tmp_path):
    bookmark.mark(tmp_path, read)
    bookmark.go_to_mark(tmp_path, resumed := Match(), PHOTOS)
    assert len(resumed.readings) == 6
    for match in (resumed, unbroken := read.branch()):
        match.add(PHOTOS[6])
    assert resumed.record() == unbroken.record()


@pytest.mark.parametrize("photos", [PHOTOS[:5], [*PHOTOS[:5], PHOTOS[6]]])
def test_a_bookmark_is_not_used_once_a_photo_has_gone_or_changed(read, tmp_path, photos):
    bookmark.mark(tmp_path, read)
    bookmark.go_to_mark(tmp_path, resumed := Match(), photos)
    assert not resumed.readings
