"""Reading a photo of a paper board, keeping it, and showing it under its reading."""

import threading
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.grid.paper_game import PaperGame, Photo
from referee.grid.picture import Evidence
from referee.grid.reader.position import Reading
from referee.grid.reader.read import read_board
from referee.io import store
from referee.io.anonymous import without_metadata
from referee.io.source import content_id
from referee.web.game import picture_of, suffix_for
from referee.web.pictures import jpeg

STRAIGHTENED = ".straightened"  # hidden, so that `referee grid check` takes its pictures for no photos

_one_reading = threading.Lock()  # each holds a whole photo, and the network, in memory


@dataclass(frozen=True)
class Upload:
    content: bytes
    reading: Reading

    @classmethod
    def of(cls, content: bytes) -> "Upload":
        """Raises UnusablePhoto if it shows no board."""
        with _one_reading:
            content = without_metadata(content)
            return cls(content, read_board(picture_of(content)))

    def as_next_of(self, game: PaperGame, is_unasked: bool) -> Photo:
        photo_id, doubts = content_id(self.content), tuple(self.reading.alternatives.items())
        file = f"{len(game.photos):03}-{photo_id}{suffix_for(self.content)}"
        return Photo(file, photo_id, self.reading.board, doubts, is_unasked=is_unasked)

    def keep(self, photo: Photo, folder: Path) -> None:
        store.write_file(folder / photo.file, self.content)
        store.write_atomically(_straightened(folder, photo), jpeg(Evidence.of(self.reading).squared()))


def _straightened(folder: Path, photo: Photo) -> Path:
    return folder / STRAIGHTENED / Path(f"{photo.id}.jpg").name


def board_picture(folder: Path, photo: Photo, quarters: int) -> bytes | None:
    """Just the board, with square cells, turned anticlockwise."""
    try:
        pixels = cv2.imdecode(np.fromfile(_straightened(folder, photo), np.uint8), cv2.IMREAD_COLOR)
    except (OSError, cv2.error):
        return None
    return None if pixels is None else jpeg(np.ascontiguousarray(np.rot90(pixels, quarters)))
