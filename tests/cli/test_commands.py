import json
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from referee.cli import MODULE_OF_COMMAND, app_for
from tests import samples


def command(*words):
    return subprocess.run([sys.executable, "-m", "referee", *map(str, words)], capture_output=True, text=True)


def in_process(*words):
    return CliRunner().invoke(app_for(), list(map(str, words)), catch_exceptions=False)


def test_the_readmes_command_tells_the_story_and_writes_nothing_beside_the_photos():
    before = sorted(samples.FOLDER.rglob("*"))
    done = command("score", samples.FOLDER / "webcam")
    assert done.returncode == 0
    assert all(words in done.stdout for words in ("Taken as", "DESTROYED", "long dash", "wins."))
    assert sorted(samples.FOLDER.rglob("*")) == before


def test_judge_writes_pages_cards_and_each_stages_picture(tmp_path):
    done = in_process("judge", *samples.photos("webcam")[:2], "--json", "--out", tmp_path, "--debug")
    assert [photo["role"] for photo in json.loads(done.stdout)["photos"]] == ["map", "turn"]
    assert len(list(tmp_path.glob("pages/*.jpg"))) == 2
    assert len(list(tmp_path.glob("debug/*.jpg"))) == 10
    with Image.open(tmp_path / "cards" / "turn-01-shot.jpg") as card:
        assert card.width == 1080


def test_scan_takes_the_paper_and_the_corners_that_it_is_given():
    found = samples.match("webcam").record().photos[0].page
    corners = ",".join(f"{value + 3:.0f}" for corner in found.corners_px for value in corner)
    done = in_process("scan", samples.photos("webcam")[0], "--paper", "B5", "--corners", corners, "--json")
    page = json.loads(done.stdout)["photos"][0]["page"]
    assert (sorted(page["size_mm"]), page["scale"]["source"]) == ([176, 250], "user")
    assert page["corners_px"][0] == pytest.approx([value + 3 for value in found.corners_px[0]], abs=0.6)


def test_an_unreadable_photo_is_named_and_the_record_still_printed(tmp_path):
    (tmp_path / "cut.jpg").write_bytes(samples.photos("webcam")[1].read_bytes()[:9000])
    done = in_process("judge", samples.photos("webcam")[0], tmp_path / "cut.jpg", "--json")
    assert done.exit_code == 1
    assert "cut.jpg" in done.stderr
    assert [bool(photo["problem"]) for photo in json.loads(done.stdout)["photos"]] == [False, True]


@pytest.mark.parametrize(
    ("words", "named"), [(["scan", "nowhere.jpg"], "nowhere.jpg"), (["scan", __file__, "--paper", "A99"], "A99")]
)
def test_a_wrong_call_exits_with_2_and_says_what_is_wrong(words, named):
    done = command(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("group", [(), ("calibrate",), ("grid",)], ids=str)
def test_no_summary_in_the_help_is_cut_off_and_the_most_wanted_come_first(group):
    listed = CliRunner().invoke(app_for(), [*group, "--help"], terminal_width=78).stdout.partition("Commands:")[2]
    assert listed and "..." not in listed
    assert group or [line.split()[0] for line in listed.strip().splitlines()][:5] == [*MODULE_OF_COMMAND][:5]


def test_the_home_pages_options_are_not_lost_before_a_command(referee):
    assert referee("--port", "9", "rules").code == 2


def test_help_imports_nothing_heavy():
    heavy = {"cv2", "numpy", "shapely", "fastapi", "PIL"}
    probe = f"import sys, referee.cli; referee.cli.app_for(); print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout.strip() == "set()"
