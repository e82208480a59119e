"""Paths in; piles out. A pile is photos that came together, as a folder or a PDF does, and is usually one game."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from referee.io import folders, store
from referee.io.decode import pages_of
from referee.io.files import File, member_name, printable
from referee.io.folders import natural_key
from referee.io.kinds import Kind, kind_of, kinds_among, name_in_the_cloud
from referee.io.source import Source, content_id
from referee.model.errors import BadRequest, UnusablePhoto
from referee.model.house_rules import HouseRules
from referee.model.record import OrderedBy

EMPTY_ZIP = "The zip holds no photos."
PROBLEMS: dict[Kind, str] = {
    "raw": "This is a camera's raw file. Export the photo as JPEG.",
    "in the cloud": "This file is still in iCloud. Download it (in Finder: Download Now) and score again.",
}


class NoPhotos(BadRequest):
    """A folder holds nothing that could be a game."""


@dataclass(frozen=True)
class Entry:
    """Where one photo or film is. Unlike a `Source`, it can be compared, and sent to another process."""

    name: str
    file: File
    page: int | None = None
    file_id: str | None = None
    problem: str | None = None  # if that is already known
    is_film: bool = False  # watching it gives an entry for each frame that counts, with these two:
    time_s: float | None = None
    frame: bytes | None = field(default=None, repr=False)  # a JPEG

    def _content(self) -> bytes:
        if self.problem:
            raise UnusablePhoto(self.problem)
        if self.frame:
            return self.frame
        return self.file.read() if self.page is None else self.file.read_shared()

    def source(self) -> Source:
        return Source(self.name, self._content, self.page, self.time_s, self.file_id)


@dataclass(frozen=True)
class ZippedHome:
    """What was kept with a folder or a file that now lies in a zip."""

    corrections: File | None
    settings: File | None
    is_live: bool
    is_shared: bool = False  # by several games

    @classmethod
    def among(cls, files: dict[str, File], prefix: str = "") -> "ZippedHome":
        corrections, settings, live = (files.get(prefix + n) for n in (store.CORRECTIONS, store.SETTINGS, store.LIVE))
        return cls(corrections, settings, live is not None)


@dataclass(frozen=True)
class Pile:
    name: str
    home: Path  # the folder or file that its corrections are kept with
    entries: tuple[Entry, ...]
    ordered_by: OrderedBy = "name"
    is_loose: bool = False  # its photos are files of their own
    is_settled: bool = False  # known to be one game, in order
    shares_home: bool = False  # with other games, perhaps
    is_listed: bool = False  # its photos were named one by one
    house_rules: HouseRules | None = None  # its desk's, for want of its own
    paper_mm: tuple[float, float] | None = None
    zipped_homes: tuple[ZippedHome, ...] = ()  # its own first, then that of any zip within the zip that holds it

    def as_a_part(self) -> "Pile":
        """As one of the several games that it has been divided into."""
        homes = tuple(replace(home, is_shared=True) for home in self.zipped_homes)
        return replace(self, shares_home=True, zipped_homes=homes)


@dataclass
class ZippedFolder:
    files: dict[str, File] = field(default_factory=dict)
    folders: defaultdict[str, "ZippedFolder"] = field(default_factory=lambda: defaultdict(ZippedFolder))


def _in_order(names: Sequence[str]) -> list[str]:
    return sorted((name for name in names if not folders.is_hidden(name)), key=lambda name: (natural_key(name), name))


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}/{name}" if prefix else name


def _paged(name: str, file: File) -> tuple[Entry, ...]:
    try:
        pages = pages_of(data := file.read())
    except UnusablePhoto as refusal:
        return (Entry(name, file, problem=str(refusal)),)
    except Exception:  # reading it meets the same fault, and reports it
        return (Entry(name, file),)
    if len(pages) <= 1:
        return (Entry(name, file),)
    file_id = content_id(data)
    return tuple(Entry(f"{name} page {number}", file, page, file_id) for number, page in enumerate(pages, 1))


def zipped_folder(file: File) -> ZippedFolder:
    """What the zip holds. Raises UnusablePhoto if it cannot be opened."""
    root = ZippedFolder()
    for member in (member for member in file.zip().infolist() if not member.is_dir()):
        *way, last = [part for part in PurePosixPath(member_name(member)).parts if part not in ("/", "..")] or ["."]
        if not any(map(folders.is_hidden, way)):
            folder = root
            for part in way:
                folder = folder.folders[part]
            folder.files[last] = file.within(member.filename)
    while len(root.folders) == 1 and not _in_order([*root.files]):  # a folder that was zipped whole
        root = next(iter(root.folders.values()))
    return root


def _zip_piles(label: str, name: str, file: File) -> Iterator[Pile]:
    try:
        waiting, piles = [(label, zipped_folder(file))], list[Pile]()
    except UnusablePhoto as refusal:
        yield Pile(label, file.path, (Entry(name, file, problem=str(refusal)),), shares_home=True)
        return
    while waiting:
        prefix, folder = waiting.pop()
        if folders.OUTPUT_MARKER not in folder.files:
            piles += _piles_among(prefix, file.path, folder.files)
            waiting += [(_joined(prefix, part), folder.folders[part]) for part in _in_order([*folder.folders])[::-1]]
    empty = Pile(label, file.path, (Entry(name, file, problem=EMPTY_ZIP),))
    yield from (replace(pile, shares_home=len(piles) > 1 or bool(file.members)) for pile in piles or [empty])


def _whole_piles(label: str, name: str, file: File, kind: Kind) -> list[Pile] | Entry:
    """The piles that this file is by itself; or, if it is one photo, that."""
    inside = bool(file.members)
    if kind == "zip":
        return [*_zip_piles(label, name, file)]
    if kind == "film":
        return [Pile(label, file.path, (Entry(name, file, is_film=True),), "time", shares_home=inside)]
    if kind in PROBLEMS:
        return Entry(name_in_the_cloud(name) or name, file, problem=PROBLEMS[kind])
    entries = _paged(name, file) if kind == "pages" else (Entry(name, file),)
    if len(entries) > 1 or kind == "archive":
        return [Pile(label, file.path, entries, "given", shares_home=inside)]
    return entries[0]


def _piles_among(label: str, home: Path, files: dict[str, File]) -> list[Pile]:
    kinds = kinds_among(files)
    names = sorted(kinds, key=lambda name: (natural_key(name_in_the_cloud(name) or name), name))
    loose, whole = list[Entry](), list[Pile]()
    for name in names:
        found = _whole_piles(_joined(label, printable(name)), printable(name), files[name], kinds[name])
        if isinstance(found, Entry):
            loose.append(found)
        elif files[name].members:
            beside = replace(ZippedHome.among(files, f"{name}."), is_shared=len(found) > 1)
            whole += [replace(pile, zipped_homes=(*pile.zipped_homes, beside)) for pile in found]
        else:
            whole += found
    if not loose:
        return whole
    zipped_homes = (ZippedHome.among(files),) if loose[0].file.members else ()
    own = Pile(label, home, tuple(loose), is_loose=True, zipped_homes=zipped_homes)
    return [own, *(pile for pile in whole if pile.entries[0].problem != EMPTY_ZIP)]


def _folder_piles(label: str, folder: Path, visited: set[Path]) -> Iterator[Pile]:
    if folder.resolve() in visited:  # links may lead in a circle
        return
    visited.add(folder.resolve())
    try:
        is_folder = {path.name: os.path.isdir(path) for path in folder.iterdir()}  # noqa: PTH112 (never raises)
    except OSError as error:
        problem = f"The folder cannot be opened: {error.strerror}."
        yield Pile(
            label, folder.parent, (Entry(printable(folder.name), File(folder), problem=problem),), is_listed=True
        )
        return
    if folders.OUTPUT_MARKER not in is_folder:
        yield from _piles_among(label, folder, {name: File(folder / name) for name in is_folder if not is_folder[name]})
        for name in _in_order([name for name in is_folder if is_folder[name]]):
            yield from _folder_piles(_joined(label, printable(name)), folder / name, visited)


def _listed(entries: list[Entry]) -> Pile:
    """A shell expands `*.jpg` alphabetically, which is nobody's choice of order."""
    home, names = entries[0].file.path.parent, [str(entry.file.path) for entry in entries]
    is_glob = len(names) > 2 and names in (sorted(names), sorted(names, key=str.casefold))
    if is_glob:
        entries = sorted(entries, key=lambda entry: (entry.file.path.parent, natural_key(entry.name)))
    name = entries[0].name if len(entries) == 1 else printable(home.resolve().name)
    return Pile(
        name, home, tuple(entries), "name" if is_glob else "given", is_loose=True, shares_home=True, is_listed=True
    )


def uniquely_named(piles: list[Pile]) -> list[Pile]:
    taken, named = Counter[str](), []
    for pile in piles:
        taken[key := pile.name.casefold()] += 1
        named.append(pile if taken[key] == 1 else replace(pile, name=f"{pile.name} ({taken[key]})"))
    return named


def piles_in(paths: Sequence[Path]) -> list[Pile]:
    """Folders are searched to any depth. Photos that are named one by one make a single pile."""
    piles, loose, visited = list[Pile](), list[Entry](), set[Path]()
    if missing := next((path for path in paths if not path.exists()), None):
        raise BadRequest(f"{missing}: no such file or folder.")
    files = {path.name: File(path) for path in paths if not path.is_dir()}
    counted = kinds_among(files) if len(files) > 1 else {}  # `folder/*` names the side files too
    for path in dict.fromkeys(paths):
        name = printable(path.resolve().name if path.is_dir() else path.name)
        label = "" if len(paths) == 1 else name
        if path.is_dir():
            found = [*_folder_piles(label, path, visited)]
        elif counted and path.name not in counted:
            continue
        elif isinstance(whole := _whole_piles(label, name, File(path), kind_of(path.name, File(path))), Entry):
            loose.append(whole)
            continue
        else:
            found = whole
        piles += [replace(pile, name=pile.name or name) for pile in found]
    if not piles and not loose:
        raise NoPhotos(f"{paths[0]}: there are no photos in this folder.")
    return uniquely_named([_listed(loose), *piles] if loose else piles)
