"""No file that merely lies among the photos stops their game."""

import io
import os
import shutil
import zipfile

import av
import numpy as np
import pytest
from PIL import Image

import referee as package
from referee.model.errors import BadRequest
from tests.batch.games import open_wins

NOISE = np.random.default_rng(0).bytes(60_000)


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, NOISE)
    return file.getvalue()


def voice_memo_with_a_cover():
    rng = np.random.default_rng(0)
    with av.open(file := io.BytesIO(), "w", "mp4") as memo:
        sound, cover = memo.add_stream("aac", 8000, layout="mono"), memo.add_stream("png")
        cover.width, cover.height, cover.pix_fmt = 128, 128, "rgb24"
        cover.disposition = av.stream.Disposition.attached_pic.value
        memo.mux(cover.encode(av.VideoFrame.from_ndarray(rng.integers(0, 256, (128, 128, 3), np.uint8), "rgb24")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        memo.mux([*sound.encode(silence), *sound.encode(), *cover.encode()])
    return file.getvalue()


def verdicts(folder):
    record = package.score(folder)
    return [shot.verdict for shot in record.shots], record.outcome.winner


@pytest.fixture
def game(shoebox):
    folder = shoebox.add("a", *open_wins())
    then = verdicts(folder)
    yield folder
    assert verdicts(folder) == then


def test_files_of_other_kinds_are_passed_over(game):
    strays = {"notes.txt": b"long notes\n" * 5000, "backup": NOISE, "letter.docx": zipped("word/document.xml")}
    strays |= {"homework.zip": zipped("essay.odt"), "memo.m4a": voice_memo_with_a_cover(), "empty": b""}
    for name, content in strays.items():
        (game / name).write_bytes(content)
    (game / "shortcut").symlink_to("gone")
    os.mkfifo(game / "pipe")
    assert package.score(game).all_read


def test_a_pdf_or_an_archive_that_is_no_game_is_not_a_second_one(game):
    page = Image.new("RGB", (420, 594), "white")
    page.save(game / "homework.pdf", save_all=True, append_images=[page])
    (game / "music.rar").write_bytes(b"Rar!\x1a\x07\x00" + NOISE)
    assert len([*package.score_all(game)]) > 1
    assert package.score(game).all_read


def test_a_second_game_in_the_folder_is_not_passed_over(shoebox):
    folder = shoebox.add("a", *open_wins())
    shutil.make_archive(folder / "again", "zip", shutil.copytree(folder, folder.with_name("copy")))
    with pytest.raises(BadRequest, match="holds 2 games"):
        package.score(folder)


def test_a_fault_in_the_library_that_probes_a_file_costs_no_game(game, monkeypatch):
    def broken(*_, **__):
        raise TypeError("open() got an unexpected keyword argument")

    (game / "record.json").write_bytes(NOISE)
    monkeypatch.setattr(av, "open", broken)
    (game / "9.mp4").write_bytes(NOISE)
    photos, film = package.score_all(game)
    assert photos.all_read and "fault in the referee" in film.photos[0].problem
    (game / "9.mp4").unlink()


def test_a_link_to_itself_is_one_unread_photo(game):
    (game / "9.jpg").symlink_to("9.jpg")
    assert "cannot be opened" in package.score(game).photos[-1].problem
