"""Named lens profiles, kept in the user's settings folder."""

import os
import re
from pathlib import Path

import msgspec
import typer
from msgspec import Struct

from referee.io.store import write_atomically
from referee.io.text import small_text
from referee.model.errors import BadRequest
from referee.model.lens import Lens

FORMAT = 1
FOLDER_VARIABLE = "REFEREE_PROFILES"
LARGEST_FILE_BYTES = 100_000


class Profile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    lens: Lens
    before_mm: float | None = None  # the error on the board, without the lens and with it
    after_mm: float | None = None


def folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(typer.get_app_dir("referee")) / "profiles")


def names() -> list[str]:
    return sorted(path.stem for path in folder().glob("[!.]*.json"))


def path_of(name: str) -> Path:
    """A profile is a name, or else the path of a .json file."""
    if name.lower().endswith(".json"):
        return Path(name)
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise BadRequest(f"{name!r} cannot name a profile. Use up to 60 letters, digits and dashes, or a .json file.")
    return folder() / f"{name.casefold()}.json"


def save(name: str, profile: Profile) -> Path:
    write_atomically(path := path_of(name), msgspec.json.format(msgspec.json.encode(profile)) + b"\n")
    return path


def load(name: str) -> Profile:
    try:
        profile = msgspec.json.decode(small_text(path := path_of(name), LARGEST_FILE_BYTES), type=Profile)
    except FileNotFoundError:
        known = f"There are: {', '.join(names())}." if names() else "`referee calibrate lens` makes one."
        raise BadRequest(f"There is no profile {name!r}. {known}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRequest(f"{path}: this is no lens profile ({error}). `referee calibrate lens` makes one.") from None
    if profile.format > FORMAT:
        raise BadRequest(f"{path}: a newer referee wrote this (format {profile.format}). Upgrade to read it.")
    if not profile.lens.is_possible:
        raise BadRequest(f"{path}: no real lens has these numbers. Make it again with `referee calibrate lens`.")
    return profile
