from dataclasses import replace

import pytest
from PIL import Image

from referee.io.source import as_source
from referee.model.errors import UnusablePhoto
from referee.model.shapes import Reading
from referee.vision.see import Sight
from tests.shapes import readings


class Shoebox:
    """Real files, whose marks are given instead of seen."""

    def __init__(self, root):
        self.root, self.known, self.read = root, {}, []

    def add(self, name, *photos):
        (folder := self.root / name).mkdir(parents=True)
        place = Image.Exif()
        place.get_ifd(0x8825)[28] = b"SECRET PLACE"
        for number, reading in enumerate(readings(*photos)):
            path = folder / f"{number}.jpg"
            Image.new("RGB", (32, 32), "white").save(path, exif=place, comment=f"{name} {number}")
            self.known[as_source(path).id()] = reading
        return folder

    def see(self, match, sources):
        for source in sources:
            self.read.append(source.name)
            try:
                reading = self.known[source.load().id]
            except UnusablePhoto as refusal:
                reading = Reading("", "", problem=str(refusal))
            if isinstance(reading, BaseException):
                raise reading
            match.keep(sight := Sight(source, replace(reading, photo_id=source.id(), file=source.name)))
            yield sight


@pytest.fixture
def shoebox(tmp_path, monkeypatch):
    box = Shoebox(tmp_path / "box")
    monkeypatch.setattr("referee.reading.reader.read_ahead", lambda match, sources, second: box.see(match, sources))
    return box
