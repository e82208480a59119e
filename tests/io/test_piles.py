import io
import zipfile

import pytest
from PIL import Image

from referee.io import limits
from referee.io.folders import OUTPUT_MARKER
from referee.io.piles import piles_in
from referee.model.errors import BadRequest, UnusablePhoto
from referee.sorting.order import by_capture_time


def picture(kind="JPEG", pages=1, when=None):
    tags, image = Image.Exif(), Image.new("RGB", (8, 8), "white")
    if when:
        tags.get_ifd(0x8769).update(dict(zip((36867, 36881), f"2024:01:01 {when}".split("|"), strict=False)))
    more = {"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {"exif": tags.tobytes()}
    image.save(buffer := io.BytesIO(), kind, **more)
    return buffer.getvalue()


def written(root, files):
    for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, picture())).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def found(*paths):
    return {pile.name: [entry.name for entry in pile.entries] for pile in piles_in(paths)}


def problem_of(path):
    (pile,) = piles_in([path])
    with pytest.raises(UnusablePhoto) as refusal:
        pile.entries[0].source().load()
    return str(refusal.value)


def test_names_are_in_natural_order_and_side_files_are_passed_over(tmp_path):
    photos = ["IMG_9.HEIC", "img_10.Jpg", "IMG_10 copy.jpg", "no suffix", "戦車 1.webp"]
    folder = written(tmp_path / "game", photos)
    written(folder, dict.fromkeys([".DS_Store", "._IMG_9.HEIC", "IMG_9.AAE", "IMG_9.MOV", "IMG_9.DNG", "README"], b"x"))
    assert found(folder) == {"game": photos}


def test_folders_pdfs_zips_and_videos_are_games(tmp_path):
    written(tmp_path, ["b/1.jpg", "a/week 2/1.jpg", "loose.jpg", "out/cards/x.jpg", f"out/cards/{OUTPUT_MARKER}"])
    packed = zipped({"top/x/1.jpg": b"", "top/y/2.jpg": b"", "__MACOSX/top/x/1.jpg": b"", "top/.DS_Store": b""})
    written(tmp_path, {"two.pdf": picture("PDF", 2), "one.pdf": picture("PDF"), "c.ZIP": packed, "film.mp4": b""})
    (tmp_path / "a" / "round").symlink_to(tmp_path)
    assert found(tmp_path) == {
        tmp_path.name: ["loose.jpg", "one.pdf"],
        "c.ZIP/x": ["1.jpg"],
        "c.ZIP/y": ["2.jpg"],
        "film.mp4": ["film.mp4"],
        "two.pdf": ["two.pdf page 1", "two.pdf page 2"],
        "a/week 2": ["1.jpg"],
        "b": ["1.jpg"],
    }


def test_each_page_has_its_own_id(tmp_path):
    (pile,) = piles_in([written(tmp_path, {"g.tif": picture("TIFF", 3)}) / "g.tif"])
    assert len({entry.source().load().id for entry in pile.entries}) == 3


def test_listed_photos_keep_their_order_unless_a_shell_sorted_them(tmp_path):
    written(tmp_path, ["1.jpg", "10.jpg", "2.jpg", "notes.txt"])
    written(tmp_path, {"1.MOV": b"\0\0\0\24ftypqt  "})
    assert [*found(*sorted(tmp_path.iterdir())).values()] == [["1.jpg", "2.jpg", "10.jpg"]]
    chosen = ["2.jpg", "10.jpg", "1.jpg"]
    assert [*found(*(tmp_path / name for name in chosen)).values()] == [chosen]


def test_games_of_one_name_are_told_apart(tmp_path):
    written(tmp_path, ["a/game/1.jpg", "b/game/1.jpg"])
    assert [*found(tmp_path / "a/game", tmp_path / "b/game")] == ["game", "game (2)"]


def test_nothing_to_score(tmp_path):
    with pytest.raises(BadRequest, match="no photos"):
        piles_in([written(tmp_path, ["notes.txt"])])
    with pytest.raises(BadRequest, match="no such file"):
        piles_in([tmp_path / "gone"])


def test_a_zip_in_a_zip_and_a_macs_names(tmp_path):
    inner = zipped({"Zoxx.jpg": picture()}).replace(b"Zoxx", "Zoë".encode())
    (pile,) = piles_in([written(tmp_path, {"all.zip": zipped({"../in.zip": inner})}) / "all.zip"])
    assert (pile.name, pile.entries[0].name) == ("in.zip", "Zoë.jpg")
    assert pile.entries[0].source().load().pixels.shape == (8, 8, 3)
    assert [path.name for path in tmp_path.iterdir()] == ["all.zip"]


def locked(data):
    at = data.index(b"PK\1\2") + 8
    return data[:at] + bytes([data[at] | 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"1.jpg": picture()})[:-30], "damaged or cut short"),
        (zipped({"1.jpg": picture()}, zipfile.ZIP_STORED).replace(b"JFIF", b"XXXX"), "cannot be unpacked"),
        (locked(zipped({"1.jpg": picture()})), "password"),
        (zipped({"1.jpg": picture()}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"notes.txt": b""}), "no photos"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"1.jpg": b""})})}), "deep"),
        (zipped({"1.jpg": bytes(2 * limits.MB)}), "2 MB; the limit is 1"),
        (zipped({f"{n}.jpg": bytes(limits.MB) for n in range(4)}), "claims to unpack"),
        (zipped({f"{n}.jpg": b"" for n in range(6)}), "over 5 files"),
        (zipped({f"{n}.jpg": b"" for n in range(5000)}), "over 5 files"),
    ],
    ids=range(10),
)
def test_a_bad_zip_says_why(tmp_path, monkeypatch, content, cause):
    for name, limit in (("MAX_BYTES", limits.MB), ("MAX_UNPACKED_BYTES", 3 * limits.MB), ("MAX_ZIP_FILES", 5)):
        monkeypatch.setattr(limits, name, limit)
    assert cause in problem_of(written(tmp_path, {"g.zip": content}) / "g.zip")


def test_a_game_in_a_form_that_is_not_read_is_not_passed_over(tmp_path):
    assert "RAR" in problem_of(written(tmp_path / "a", {"game.rar": b"Rar!\x1a\7"}))
    assert "raw" in problem_of(written(tmp_path / "b", {"1.DNG": b""}))


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["10:02:00", "10:00:00", "10:01:00"], "120"),
        (["10:00:00|+00:00", "10:30:00|+01:00", "10:40:00|+00:00"], "102"),
        (["10:05:00", None, "10:01:00", "10:02:00"], "2301"),
        (["10:05:00", None, None], None),
        (["00:00:00"] * 3, None),
    ],
)
def test_capture_times(tmp_path, times, order):
    (pile,) = piles_in([written(tmp_path, {f"{n}.jpg": picture(when=when) for n, when in enumerate(times)})])
    timed = by_capture_time([entry.source() for entry in pile.entries])
    assert (timed and "".join(source.name[0] for source in timed)) == order
