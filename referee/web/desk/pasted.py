"""A list of players, as people paste one from a mail, a document or a spreadsheet."""

import re
from collections.abc import Container

from referee.io.folders import folded
from referee.web.asking import Answers, asked
from referee.web.decisions import as_typed

BULLET = re.compile(r"(\(?\d+[.):]\)?(?!\d)|#\d+|\d+ [-\u2013](?= )|[-*\u2013](?= )|[•·▪◦●○■☐\uf0b7])\s*(?=\S)")
COUNT = re.compile(r"\d+ (?=\S)")
TITLE = r"((first|last|full|given|family|sur) ?)?names?|(player|pupil|student|participant)s?( names?)?|class|no\.?|#"
HEADING = re.compile(rf"(({TITLE})[ ,;]*)+|.*:")
LEAD_IN = re.compile(rf"({TITLE}): +", re.IGNORECASE)
SEPARATOR = re.compile(r"[,;\uff0c\u3001\u060c]")
LAST_TWO = re.compile(r"(?:^| )(?:and|&) ")
ONE, TWO = "One player on each line", "A comma parts two players"


def _rows(text: str) -> list[str]:
    """The cells of one row are players. Those of several rows are each player's number, names and class."""
    rows = [cells for line in text.splitlines() if (cells := [*filter(None, map(as_typed, line.split("\t")))])]
    if len(rows) == 1:
        return rows[0]
    return [" ".join(cells[1:] if cells[1:] and cells[0].isdecimal() else cells) for cells in rows]


def _unnumbered(name: str) -> str:
    return name[found.end() :] if (found := BULLET.match(name) or LEAD_IN.match(name)) else name


def names_in(text: str, known: Container[str], answers: Answers) -> list[str]:
    """A name that is `known` in its folded form stays as it is."""
    lines = _rows(text)
    while lines and folded(lines[0]) not in known and HEADING.fullmatch(folded(lines[0])):
        del lines[0]
    if len(lines) > 1 and all(COUNT.match(line) and folded(line) not in known for line in lines):
        lines = [line.partition(" ")[2] for line in lines]
    names, commas = list[str](), ""
    for line in lines:
        if folded(line) in known:
            names.append(line)
            continue
        line = _unnumbered(line)
        parts = [part for cell in SEPARATOR.split(line) if (part := cell.strip(' "'))]
        if len(parts) > 1 and parts[0].isdecimal() and not parts[1].isdecimal():
            del parts[0]
        if len(parts) == 2 and len(lines) > 1:  # "Smith, Ann" or "Ann, Bob"
            commas = commas or asked(f"Is “{line}” one player or two?", (ONE, TWO), answers)
            parts = [", ".join(parts)] if commas == ONE else parts
        if len(parts) > 1:
            parts[-1:] = filter(None, LAST_TWO.split(parts[-1]))
        names += map(_unnumbered, parts if SEPARATOR.search(line) else [line])
    return names
