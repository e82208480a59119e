import pytest

from referee.io.source import Source
from referee.match import Match
from referee.setup import starter_maps
from referee.setup.sheets import PAPERS_MM


@pytest.mark.parametrize(
    ("name", "paper", "rocks"), [("meadow", "A4", 4), ("boulders", "Letter", 7), ("canyon", "A4", 8)]
)
def test_the_referee_reads_its_own_maps(name, paper, rocks):
    (match := Match()).add(Source("map.pdf", lambda: starter_maps.as_pdf(name, PAPERS_MM[paper])))
    record = match.record()
    assert sorted(tank.side for tank in record.photos[0].tanks) == ["filled"] * 5 + ["open"] * 5
    assert len(record.rocks) == rocks
