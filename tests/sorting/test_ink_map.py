import numpy as np

from referee.io.source import as_source
from referee.sorting import ink_map
from referee.vision.framing import Hints
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import segment
from tests.vision.sketch import SIZE_MM, Sketch, ring, webcam


def test_an_empty_rock_that_the_network_fills_in_adds_no_ink(monkeypatch):
    def filling_in(page):
        layers = segment(page)
        layers[Layer.INK][240:320, 160:240] = 1
        return layers

    sketch = Sketch()
    sketch.line(*ring(50, 70, 20, 9))
    source = as_source(np.array(webcam(sketch.picture.reduce(3))))
    monkeypatch.setattr(ink_map, "segment", filling_in)
    assert ink_map.ink_map_of(source, Hints(paper_mm=SIZE_MM)).amount_mm in range(120, 300)  # the outline is 123 mm
