"""Lengths as people write them: 6.5, "6,5 mm", "1/4in", "1 1/4 inches", '0.25"'."""

import re
import unicodedata

MM_PER_INCH = 25.4
SHORTEST_PAPER_MM, LONGEST_PAPER_MM = 50, 600  # a side: from a sticky note to A2
MM_PER_UNIT = {
    r"mm|millimet(?:re|er)s?": 1.0,
    r"cm|centimet(?:re|er)s?": 10.0,
    "in|inch|inches|\"|''|\u201d|\u2032\u2032": MM_PER_INCH,
}
_NUMBER = r"(?P<decimal>\d+(?:[.,]\d*)?|[.,]\d+)|(?:(?P<whole>\d+)[\s-]+)?(?P<over>\d+)\s*/\s*(?P<under>0*[1-9]\d*)"


def length_mm(text: str) -> float:
    """A bare number is millimetres. Raises ValueError with what to write instead."""
    # Normalising spells a one-character fraction out, which must not run into a whole number before it.
    spaced = "".join(f" {c}" if unicodedata.decomposition(c).startswith("<fraction>") else c for c in text)
    plain = unicodedata.normalize("NFKC", spaced).replace("\u2044", "/").strip().lower()
    found = re.fullmatch(rf"\+?(?:{_NUMBER})\s*(?P<unit>{'|'.join(MM_PER_UNIT)})?\.?", plain)
    if found is None:
        raise ValueError('is not a length, such as 6.5, "6,5 mm" or "1/4in"')
    if found["decimal"]:
        number = float(found["decimal"].replace(",", "."))
    elif found["unit"]:
        number = float(found["whole"] or 0) + float(found["over"]) / float(found["under"])
    else:
        raise ValueError(f'needs its unit, as "{plain}in"')
    return round(
        number * next(mm for units, mm in MM_PER_UNIT.items() if re.fullmatch(units, found["unit"] or "mm")), 4
    )
