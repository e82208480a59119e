"""`--out` replaces what the referee wrote, and nothing else."""

from pathlib import Path

import pytest

from referee.io.folders import OUTPUT_MARKER
from tests import samples
from tests.batch.games import open_wins

MINE = b"place,player,points\r\n1,Ann,3\r\n"
RELEASED = {  # how each file of commits 6c2efda and 8a2a502 starts
    "index.html": """<!doctype html>\n<meta http-equiv="Content-Security-Policy" content="default-src 'none';"""
    " img-src data:; style-src",
    "games.csv": "\ufeffgame;result;winner;sure;final_sheet_only;turns;photos;unread_photos;unsure_calls;ordered_by;"
    "side_1;player_1;tanks_left_1;shots_1;hits_1;fouls_1;side_2;player_2;tanks_left_2;shots_2;hits_2;fouls_2\r\n",
    "shots.csv": "\ufeffgame,turn,photo,side,player,shooter,verdict,hits,sure,margin_mm,error_mm,decided_by,flags,"
    "reason\r\n",
    "standings.csv": "\ufeffplace,player,points,played,won,drawn,lost,unfinished,shots,hits\r\n",
}


def put(name, content=MINE):
    (path := Path("out", name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.fixture
def score(referee, shoebox):
    shoebox.add("a", *open_wins())
    shoebox.add("b", *open_wins())
    return lambda game="": referee("score", shoebox.root / game, "--out", "out", "--jobs", 1)


@pytest.mark.parametrize(
    ("game", "name"),
    [
        *(("", name) for name in RELEASED),
        *(("a", name) for name in ("report.html", "games.csv", "pages/page-001.jpg", "cards/turn-01-shot.jpg")),
    ],
)
def test_a_users_file_is_named_and_left_alone_however_often_it_is_met(score, game, name):
    mine = put(name)
    for _ in range(2):
        ran = score(game)
        assert ran.code == 1 and f"{mine}: the referee did not write this" in ran.err
        assert mine.read_bytes() == MINE and f"Wrote {mine}" not in ran.err
    assert Path("out/players.csv").exists()


def test_a_table_that_someone_has_added_a_column_to_is_theirs(score):
    score()
    table = Path("out/standings.csv")
    table.write_bytes(edited := table.read_bytes().replace(b"hits\r\n", b"hits,prize\r\n"))
    assert score().code == 1 and table.read_bytes() == edited


def test_clearing_away_an_earlier_run_spares_the_users_files(score):
    assert score().code == 0
    mine = [put("standings.csv")]
    assert score("a").code == 0 and not Path("out/index.html").exists()
    mine.append(put("pages/page-900.jpg"))
    assert score("b").code == 0
    score()
    assert [path.read_bytes() for path in mine] == [MINE, MINE] and [*Path("out/pages").iterdir()] == mine[1:]


def test_what_an_earlier_release_wrote_is_replaced(score):
    old = [put(name, f"{start}STALE".encode()) for name, start in RELEASED.items()]
    assert score().code == 0 and not any(b"STALE" in path.read_bytes() for path in old)
    put(f"cards/{OUTPUT_MARKER}", b"")
    card, gone = put("cards/turn-01-shot.jpg"), put("cards/turn-09-shot.jpg")
    assert score("a").code == 0 and card.read_bytes() != MINE and not gone.exists()


def test_scan_spares_a_users_picture_too(referee):
    mine = put("pages/page-000.jpg")
    assert f"{mine}: the referee did not" in referee("scan", samples.photos("webcam")[0], "--out", "out").err
    assert mine.read_bytes() == MINE and [*mine.parent.iterdir()] == [mine]
