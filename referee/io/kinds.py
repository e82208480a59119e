"""What each file among a user's photos is. Its content decides; its name, only where the content says nothing."""

import re
from typing import Literal

from referee.io import folders, formats
from referee.io.files import File
from referee.model.errors import UnusablePhoto

Kind = Literal["photo", "pages", "film", "zip", "raw", "archive", "in the cloud", "side file"]

LARGEST_THUMBNAIL_BYTES = 30_000  # cameras keep these beside their films, under names of their own
LONGEST_LIVE_PHOTO_S = 5.0  # an iPhone's last 3 s
BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys(folders.PHOTO_SUFFIXES | {".jxl"}, "photo"),
    **dict.fromkeys((".pdf", ".tif", ".tiff"), "pages"),
    **dict.fromkeys(folders.VIDEO_SUFFIXES, "film"),
    **dict.fromkeys(folders.RAW_SUFFIXES, "raw"),
    **dict.fromkeys((".rar", ".7z"), "archive"),
    ".zip": "zip",  # by name alone, as workbooks and documents are zips too
}


def name_in_the_cloud(name: str) -> str | None:
    """The name of the file that this one stands in for, if it is what iCloud leaves of one that is not downloaded."""
    found = re.fullmatch(r"\.(.+)\.icloud", name)
    return found[1] if found else None


def film_length_s(file: File) -> float | None:
    """0 if it is not stated; None if the file is no video."""
    from referee.io.film import opened_film

    try:
        with opened_film(file) as film:
            return film.length_s
    except Exception:  # any file at all may be probed, and none may stop the game that it lies with
        return None


def kind_of(name: str, file: File) -> Kind:
    if absent := name_in_the_cloud(name):
        return "in the cloud" if folders.suffix_of(absent) in BY_SUFFIX else "side file"
    if (named := BY_SUFFIX.get(folders.suffix_of(name))) in ("raw", "zip"):
        return named
    try:
        start = file.read(LARGEST_THUMBNAIL_BYTES)
    except UnusablePhoto:
        return named or "side file"
    is_small = len(start) < LARGEST_THUMBNAIL_BYTES
    if not named and is_small and folders.stem_of(name) != name:
        return "side file"
    if formats.is_pdf(start) or start.startswith(formats.TIFF_STARTS):
        return "pages"
    if formats.is_picture(start):
        return "photo"
    if named == "film" or (not is_small and film_length_s(file) is not None):
        return "film"
    return named or "side file"


def kinds_among(files: dict[str, File]) -> dict[str, Kind]:
    """By name, less side files: those of no known kind, a photo's raw twin, and the moment of film taken with it."""
    shown = [name for name in files if not folders.is_hidden(name) or name_in_the_cloud(name) not in (None, *files)]
    kinds = {name: kind_of(name, files[name]) for name in shown}
    photos = {folders.stem_of(name).casefold() for name, kind in kinds.items() if kind in ("photo", "pages")}

    def counts(name: str, kind: Kind) -> bool:
        whole_name = name_in_the_cloud(name) or name
        if kind == "side file" or folders.stem_of(whole_name).casefold() not in photos:
            return kind != "side file"
        if kind == "film":
            return (film_length_s(files[name]) or 0) > LONGEST_LIVE_PHOTO_S
        return kind not in ("raw", "in the cloud")

    return {name: kind for name, kind in kinds.items() if counts(name, kind)}
