import pytest

from referee.batch.names import read_names
from referee.model.errors import BadRequest
from referee.model.record import Side
from referee.report.spreadsheets import as_csv

SIDES = [
    Side(id=style, name=name, style=style, colour="#000000") for style, name in (("open", "Blue"), ("filled", "Red"))
]


def names_in(tmp_path, content, **options):
    (path := tmp_path / "players.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_names(path, **options)


def players(names, game="g"):
    return [row.player for row in names.rows_for(game, SIDES).values()]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffgame,side,player\r\ng,open.,"Red,\0 A"\r\ng,filled,Zoë\r\n',
        "\ufeffsep=;\ngame;side;player;;\ng;open;Red, A;;\n;;;;\ng;filled;Zoë;;",
        "Club night, week 2\n\nPlayer \t Side\tGame\rRed,\u00a0A\tOPEN\tG \rZoë\tred\tg\r",
    ],
)
def test_as_spreadsheets_save_it(tmp_path, text):
    assert players(names_in(tmp_path, text)) == ["Red, A", "Zoë"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["Ann", "Łukasz", "太郎"])
def test_unicode_is_read_exactly(tmp_path, encoding, name):
    rows = "".join(f"table {number};open;Ben\r\n" for number in range(50))
    assert players(names_in(tmp_path, f"game;side;player\r\n{rows}g;open;{name}\r\n".encode(encoding))) == [name]


@pytest.mark.parametrize(
    ("encoding", "first", "second"),
    [
        ("cp1252", "José", "Jürgen"),
        ("cp1250", "Łukasz", "Małgorzata"),
        ("cp1251", "Иван", "Мария"),
        ("cp1253", "Γιώργος", "Μαρία"),
        ("cp932", "太郎", "さくら"),
    ],
)
@pytest.mark.parametrize("looks", ["", "open circles in blue"])
def test_a_code_page_is_read_only_when_it_is_named(tmp_path, encoding, first, second, looks):
    content = f"game;side;player;drawn_as\r\ng;open;{first};{looks}\r\ng;filled;{second};\r\n".encode(encoding)
    with pytest.raises(BadRequest, match=r"players\.csv, line 2: .*CSV UTF-8.*--names-encoding"):
        names_in(tmp_path, content)
    assert players(names_in(tmp_path, content, encoding=encoding)) == [first, second]


@pytest.mark.parametrize("text", ["=1+1", "@x", "-", "007", "3-4", "1e5", "May 4", "TRUE", "'t Hart", "'a", "'", "a'b"])
def test_text_goes_through_a_table_unchanged(tmp_path, text):
    content = as_csv([("game", "side", "player"), (text, "open", text)], ",")
    assert players(names_in(tmp_path, content), text) == [text]
    assert content.splitlines()[1].startswith(b"'") == (text != "a'b")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("game;side;who\ng;open;A", "no column is headed player\\."),
        (b"PK\3\4", "workbook"),
        ("game,side,player\ng,open,A\ng,open,B", "lines 2 and 3"),
        ("game,side,player\ng,open,Red, A", "line 2: more cells"),
        ('game;side;player\ng;open;"A\ng;filled;B\n', "quotation mark"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, content, cause):
    with pytest.raises(BadRequest, match=cause):
        names_in(tmp_path, content)
