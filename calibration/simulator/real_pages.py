"""Real hand-drawn pages, in the layout of the hdBPMN data set, and what their makers' labels say of them."""

import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.light import darkness

HELD_OUT_ONE_IN = 7  # of the writers: their pages measure, and are never learned from
FRAMES = ("participant", "lane")  # only their borders are ink


@dataclass(frozen=True, eq=False)
class RealPage:
    """Boxes are (2, 2): the top left and the bottom right, in pixels."""

    pixels: Array
    circles: list[Array]  # plain ones, with nothing inside
    other_circles: list[Array]  # doubled, thickened or holding a sign: neither a tank nor not one
    figures: list[Array]  # boxes, diamonds and drums
    words: list[Array]
    lines: list[Array]  # polylines
    dashed_lines: list[Array]
    frames: list[Array]

    @cached_property
    def circle_px(self) -> float:
        """How wide its circles are, which is the only clue to its scale."""
        sizes = [np.ptp(box, axis=0).mean() for box in self.circles + self.other_circles]
        return float(np.median(sizes or [max(self.pixels.shape) / 35]))

    @cached_property
    def unlabelled_circles(self) -> list[Array]:
        """Where there may be one: a dashed line often begins with a small circle, just as a trail does."""
        return [line[0] + np.array([[-0.5], [0.5]]) * self.circle_px for line in self.dashed_lines]

    @cached_property
    def drawn_box(self) -> Array:
        """All within it is paper; beyond it may be a table."""
        points = np.vstack(self.circles + self.other_circles + self.figures + self.words + self.lines + self.frames)
        box: Array = np.clip([points.min(axis=0), points.max(axis=0)], 0, self.pixels.shape[1::-1]).astype(int)
        return box

    @cached_property
    def dark(self) -> Array:
        """Of 255."""
        dark: Array = cv2.convertScaleAbs(np.maximum(darkness(self.pixels, round(self.circle_px / 2)), 0), alpha=255)
        return dark

    @cached_property
    def near_labels(self) -> Array:
        near, reach = np.zeros(self.dark.shape, np.uint8), round(0.3 * self.circle_px)
        for box in self.circles + self.other_circles + self.figures + self.words:
            cv2.rectangle(near, *(box + np.array([[-1], [1]]) * reach / 2).astype(int).tolist(), 1, cv2.FILLED)
        cv2.polylines(near, [line.astype(np.int32) for line in self.lines + self.dashed_lines], False, 1, 2 * reach)
        cv2.polylines(near, [corners_of(box).astype(np.int32) for box in self.frames], True, 1, 3 * reach)
        return near

    @cached_property
    def ruling_level(self) -> float:
        """Of `dark`: ruling and the paper's grain stay under it."""
        (left, top), (right, bottom) = self.drawn_box
        window = np.s_[top:bottom:2, left:right:2]
        return max(14.0, float(np.percentile(np.append(self.dark[window][self.near_labels[window] == 0], 0), 98.5)))

    @cached_property
    def pen_level(self) -> float:
        return float(np.percentile(self.dark[::2, ::2][self.near_labels[::2, ::2] > 0], 96))


def bare_sheet(page: RealPage, shape: tuple[int, int]) -> Array:
    """Its paper as reflectance, with the ruling, grain and shading kept and the drawing painted out."""
    (left, top), (right, bottom) = page.drawn_box
    ink = cv2.dilate((page.dark > 0.8 * page.ruling_level).view(np.uint8) & page.near_labels, np.ones((7, 7), np.uint8))
    paper = cv2.inpaint(page.pixels[top:bottom, left:right], ink[top:bottom, left:right], 2, cv2.INPAINT_NS)
    paper = cv2.resize(np.ascontiguousarray(np.rot90(paper, int(right - left > bottom - top))), shape[::-1])
    return np.asarray(paper / np.percentile(paper[::16, ::16], 80, axis=(0, 1)), np.float32)


def corners_of(box: Array) -> Array:
    return np.array([box[0], (box[1, 0], box[0, 1]), box[1], (box[0, 0], box[1, 1])], float)


def _word_boxes(path: Path, width_px: int) -> list[Array]:
    if not path.exists():
        return []
    root = ElementTree.parse(path).getroot()
    scale = width_px / float(root.findtext("size/width", ""))
    return [
        np.array([[float(box.findtext(axis + end, "")) for axis in "xy"] for end in ("min", "max")]) * scale
        for box in root.iter("bndbox")
    ]


def read_page(image: Path) -> RealPage:
    data, name = image.parents[2], Path(image.parent.name, image.stem)
    pixels = cv2.imdecode(np.fromfile(image, np.uint8), cv2.IMREAD_COLOR)
    text = (data / "annotations" / name.with_suffix(".bpmn")).read_text(encoding="utf-8")
    scale = pixels.shape[1] / float(re.findall(r'"backgroundSize":\s*([\d.]+)', text)[0])
    root = ElementTree.fromstring(text)
    elements = {element.get("id"): element for element in root.iter()}
    words = _word_boxes(data / "words" / name.with_suffix(".xml"), pixels.shape[1])
    page = RealPage(pixels, [], [], [], words, [], [], [])
    for drawn in (*root.iterfind(".//{*}BPMNShape"), *root.iterfind(".//{*}BPMNEdge")):
        element = elements[drawn.get("bpmnElement")]
        kind = element.tag.rpartition("}")[2]
        if (bounds := drawn.find("{*}Bounds")) is None:
            line = np.array([[float(at.attrib[axis]) for axis in "xy"] for at in drawn.iterfind("{*}waypoint")])
            (page.lines if kind == "sequenceFlow" else page.dashed_lines).append(line * scale)
            continue
        x, y, width, height = (float(bounds.attrib[key]) * scale for key in ("x", "y", "width", "height"))
        is_plain = kind == "startEvent" and not any(child.tag.endswith("Definition") for child in element)
        others = page.other_circles if kind.endswith("Event") else page.frames if kind in FRAMES else page.figures
        (page.circles if is_plain else others).append(np.array([[x, y], [x + width, y + height]]))
    _ = page.ruling_level, page.pen_level  # worked out once, before the page is shared among processes
    return page


def read_pages(folder: Path, held_out: bool) -> list[RealPage]:
    """The pages of the writers that are held out, or of the others. `folder` holds `data`."""
    images = [
        path for path in sorted(folder.glob("data/images/*/*")) if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    ]
    if not images:
        raise SystemExit(f"{folder}: no pictures under data/images. Point to a copy of hdBPMN.")
    writers = [path.stem.rpartition("_")[2].encode() for path in images]
    is_held = [zlib.crc32(writer) % HELD_OUT_ONE_IN == 0 for writer in writers]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(read_page, (path for path, held in zip(images, is_held, strict=True) if held == held_out)))
