"""Which files of a folder are photos, in the order of their names."""

import re
from pathlib import Path

from referee.errors import BadRequest

PHOTO_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".heic",
    ".heif",
    ".avif",
    ".webp",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".pdf",
}


def natural_key(name: str) -> list[tuple[int, int | str]]:
    """Puts "shot 9" before "shot 10", and "004" before "004 copy"."""
    parts = re.split(r"(\d+)", Path(name).stem.casefold())
    return [(1, int(part)) if part.isdecimal() else (0, part) for part in parts]


def is_photo_name(name: str) -> bool:
    return not name.startswith(".") and Path(name).suffix.lower() in PHOTO_SUFFIXES


def photos_in(folder: Path) -> list[Path]:
    try:
        files = [path for path in folder.iterdir() if is_photo_name(path.name) and not path.is_dir()]
    except OSError as error:
        raise BadRequest(f"{folder}: {error.strerror}.") from None
    return sorted(files, key=lambda path: (natural_key(path.name), path.name))
