"""The tables, opened by a real spreadsheet that is as eager to convert and to calculate as it can be set."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from referee.report.spreadsheets import as_csv
from tests.batch.games import open_wins

TABLE, OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office"))
TEXTS = ["=1+1", "+44", "007", "3-4", "1/2", "1e5", "TRUE", "May 4", "12:30", "50%", 'a;b,"c"', "Zoë", "李"]


def cells_of(path):
    """Per row, each cell that is not empty: a float if it was taken for a number, or else its kind and its text."""

    def value(cell):
        kind = "formula" if cell.get(f"{TABLE}formula") else cell.get(f"{OFFICE}value-type")
        return float(cell.get(f"{OFFICE}value")) if kind == "float" else (kind, "".join(cell.itertext()).strip())

    rows = ElementTree.parse(path).iter(f"{TABLE}table-row")
    return [[value(cell) for cell in row if cell.get(f"{OFFICE}value-type")] for row in rows]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize(("style", "delimiter", "language"), [("comma", ",", 1033), ("semicolon", ";", 1031)])
def test_text_stays_text_and_numbers_are_numbers(referee, shoebox, tmp_path, style, delimiter, language):
    for name in ("=1+1", "Zoë"):
        shoebox.add(name, *open_wins())
    referee("score", shoebox.root, "--out", out := tmp_path / "out", "--jobs", 1, "--csv", style)
    (out / "cells.csv").write_bytes(as_csv([TEXTS, [0.27, -1.5, 12]], delimiter))
    reading = f"--infilter=CSV:{ord(delimiter)},34,76,1,,{language},false,true"  # UTF-8; dates are looked for
    own_profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", own_profile, "--headless", reading, "--convert-to", "fods", *map(str, out.glob("*.csv"))]
    subprocess.run(command, cwd=out, check=True, capture_output=True)
    texts, numbers = cells_of(out / "cells.fods")
    assert [(kind, text.removeprefix("'")) for kind, text in texts] == [("string", text) for text in TEXTS]
    assert numbers == [0.27, -1.5, 12]
    for table in ("games", "shots", "players"):
        rows = cells_of(out / f"{table}.fods")
        assert {row[0] for row in rows} == {("string", text) for text in ("game", "'=1+1", "Zoë")}
        assert {cell[0] for row in rows for cell in row if not isinstance(cell, float)} == {"string"}
