import shutil

import pytest

from referee.io import cache_folder
from referee.io.source import as_source
from referee.match import Match
from referee.reading import bookmark
from tests import samples
from tests.vision.sketch import ring
from tests.vision.test_neat_drawings import OVAL, with_armies

PHOTOS = [as_source(path) for path in samples.photos("webcam")]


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
    assert [(type(one), one.id) for one in resumed.sheet.outlines] == [(type(o), o.id) for o in read.sheet.outlines]
    for match in (resumed, unbroken := read.branch()):
        match.add(PHOTOS[6])
    assert resumed.record() == unbroken.record()


@pytest.mark.parametrize("photos", [PHOTOS[:5], [*PHOTOS[:5], PHOTOS[6]]])
def test_a_bookmark_is_not_used_once_a_photo_has_gone_or_changed(read, tmp_path, photos):
    bookmark.mark(tmp_path, read)
    bookmark.go_to_mark(tmp_path, resumed := Match(), photos)
    assert not resumed.readings


def test_a_bookmark_goes_with_its_game(read, tmp_path):
    folder = shutil.copytree(samples.FOLDER / "webcam", tmp_path / "game")
    bookmark.mark(folder, read)
    cache_folder.prune()
    assert any(cache_folder.folder().iterdir())
    shutil.rmtree(folder)
    cache_folder.prune()
    assert not any(cache_folder.folder().iterdir())


def test_a_rock_that_turned_out_to_be_a_thing_on_the_map_is_not_back_after_a_restart(tmp_path):
    sketch = with_armies()
    for x, y in ((14, 48), (84, 95)):
        sketch.line(*ring(x, y, 10, 7))
    bare = sketch.picture.copy()
    sketch.line(*OVAL, ink=(120, 120, 125), solid=True)
    sketch.read()
    sketch.picture.paste(bare)
    assert sum(len(sketch.read().rocks_gone) for _ in range(bookmark.FIRST_AT - 1)) == 1
    bookmark.mark(tmp_path, sketch.match)
    bookmark.go_to_mark(tmp_path, resumed := Match(sketch.match.hints), sketch.match.sources)
    assert [one.id for one in resumed.sheet.outlines] == [one.id for one in sketch.match.sheet.outlines]
