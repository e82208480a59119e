"""What a name says of a file, and the order of names."""

import os
import re
import unicodedata
from pathlib import Path, PurePosixPath

from referee.model.errors import BadRequest

PHOTO_SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".heic", ".heif", ".hif", ".avif", ".webp", ".png", ".tif", ".tiff", ".bmp",
    ".pdf",
}  # fmt: skip
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".3gp", ".wmv", ".mpg", ".mpeg", ".y4m"}
RAW_SUFFIXES = {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"}
SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}
PLAIN_LETTERS = str.maketrans("\u2018\u2019\u2013\u2014\\\u0131", "''--/i")  # I is also the capital of a dotless i
LOST_IN_CAPITALS = re.compile("(?<=[\u03b1-\u03c9])[\u0301\u0308]+|(?<=i)\u0307")  # Greek accents; a Turkish dot
OUTPUT_MARKER = ".made-by-referee"  # in a folder of pictures that are not photos


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def stem_of(name: str) -> str:
    """Less only a suffix that is one: "game 1.2" is whole."""
    return re.sub(r"(?<=.)\.\d?[A-Za-z][A-Za-z\d]*$", "", name)


def natural_key(name: str) -> list[tuple[int, int | str]]:
    """Puts "shot 9" before "shot 10", and "004" before "004 copy"."""
    parts = re.split(r"(\d+)", unicodedata.normalize("NFKC", stem_of(name)).casefold())
    return [(1, int(part)) if part.isdecimal() else (0, part) for part in parts]


def folded(name: str) -> str:
    """Without what a keyboard, a word processor or a file system changes unasked."""
    lower = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", name).casefold())
    plain = unicodedata.normalize("NFC", LOST_IN_CAPITALS.sub("", lower.translate(PLAIN_LETTERS)))
    return " ".join("".join(letter for letter in plain if unicodedata.category(letter) != "Cf").split())


def without_folders(text: str, *paths: Path) -> str:
    """The text, with each of these paths cut down to its last name."""
    for path in paths:
        text = text.replace(f"{path.parent}{os.sep}", "") if len(path.parts) > 1 else text
    return text


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.casefold() in SYSTEM_FOLDERS


def is_photo_name(name: str) -> bool:
    return not is_hidden(name) and suffix_of(name) in PHOTO_SUFFIXES


def photos_in(folder: Path) -> list[Path]:
    try:
        files = [path for path in folder.iterdir() if is_photo_name(path.name) and not path.is_dir()]
    except OSError as error:
        raise BadRequest(f"{folder}: {error.strerror}.") from None
    return sorted(files, key=lambda path: (natural_key(path.name), path.name))
