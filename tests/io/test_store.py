import os

import pytest

from referee.io import store
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.record import Correction

MISSED = Correction(photo="9f2c41d0", kind="verdict", at_px=(10.0, 20.0), value="missed")
NO_TANK = Correction(photo="9f2c41d0", kind="tank", at_px=(1.0, 2.0), value="none")


def test_a_plain_folder_has_no_corrections_and_default_settings(tmp_path):
    assert store.read_corrections(tmp_path) == []
    assert store.read_settings(tmp_path) == store.Settings()
    assert not list(tmp_path.iterdir())


def test_corrections_and_settings_come_back_as_written(tmp_path):
    settings = store.Settings(side_names={"open": "Жёлтые <b>"}, house_rules=HouseRules(max_dashes=3))
    store.write_settings(tmp_path, settings)
    store.add_correction(tmp_path, MISSED)
    store.add_correction(tmp_path, NO_TANK)
    assert store.read_corrections(tmp_path) == [MISSED, NO_TANK]
    assert store.read_settings(tmp_path) == settings


def test_a_game_that_is_one_file_keeps_its_corrections_beside_it(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        (tmp_path / name).write_bytes(b"film")
    store.add_correction(tmp_path / "a.mp4", MISSED)
    assert store.read_corrections(tmp_path / "a.mp4") == [MISSED]
    assert store.read_corrections(tmp_path / "b.mp4") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"format": 1, "corr', "damaged"), (b'{"corrections": [{}]}', "damaged"), (b'{"format": 2}', "newer")],
)
def test_a_file_that_cannot_be_understood_is_named_and_left_alone(tmp_path, content, cause):
    (tmp_path / "corrections.json").write_bytes(content)
    with pytest.raises(BadRequest, match=rf"corrections\.json.*{cause}"):
        store.add_correction(tmp_path, MISSED)
    assert (tmp_path / "corrections.json").read_bytes() == content


def test_a_write_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    store.add_correction(tmp_path, MISSED)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BadRequest, match="No space"):
        store.add_correction(tmp_path, NO_TANK)
    assert store.read_corrections(tmp_path) == [MISSED]
    assert [path.name for path in tmp_path.iterdir()] == ["corrections.json"]
