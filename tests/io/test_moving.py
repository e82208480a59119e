"""Windows refuses to move a file that a virus scanner or a sync program has open."""

from pathlib import Path

import pytest

from referee.io import moving, store
from referee.model.errors import BadRequest


@pytest.fixture
def hold(monkeypatch):
    """Files are held until the referee has waited that long. No time passes."""

    def for_seconds(held_s, winerror):
        def as_on_windows(path, target):
            if sum(waits_s) < held_s:
                raise PermissionError(13, "Access is denied", str(path), winerror, str(target))
            return replace(path, target)

        replace, waits_s = Path.replace, []
        monkeypatch.setattr(moving, "sleep", waits_s.append)
        monkeypatch.setattr(Path, "replace", as_on_windows)

    return for_seconds


@pytest.mark.parametrize("winerror", [5, 32])
def test_a_file_that_is_held_for_a_moment_is_replaced(tmp_path, hold, winerror):
    (path := tmp_path / "record.json").write_bytes(b"old")
    hold(1.9, winerror)
    store.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_photo_that_is_held_for_a_moment_is_taken_back(tmp_path, hold):
    (photo := tmp_path / "001.jpg").write_bytes(b"photo")
    hold(1.9, 32)
    assert store.aside(tmp_path, store.take_back(photo)).read_bytes() == b"photo"


def test_a_file_that_stays_held_is_named_and_left_as_it_was(tmp_path, hold):
    (path := tmp_path / "games.csv").write_bytes(b"old")
    hold(2.5, 5)
    with pytest.raises(BadRequest, match=r"games\.csv.*close it"):
        store.write_atomically(path, b"new")
    assert [*tmp_path.iterdir()] == [path] and path.read_bytes() == b"old"
