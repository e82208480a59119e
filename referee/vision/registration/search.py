"""First guesses at how two pictures of one sheet lie, from their ink alone. Each is a homography, old mm to new mm."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.light import PX_PER_MM
from referee.vision.registration.align import softened

SWEEP_SIDE_PX = 56
SWEEP_ANGLES = np.arange(0, 360, 10)
SWEEP_ZOOMS = 1.17 ** np.arange(-5, 6)
SWEEP_GUESSES = 60


def by_features(old_ink: Array, new_ink: Array) -> Iterator[Array]:
    """Quick, and right on a busy page; a sparse one has too few features that differ."""
    sift, found = cv2.SIFT_create(1500), []
    for ink in (old_ink, new_ink):
        soft, px_per_mm = softened(ink, 0.65)
        points, looks = sift.detectAndCompute(cv2.convertScaleAbs(soft, alpha=400), None)
        if len(points) < 6:
            return
        found.append((np.array([point.pt for point in points], np.float32) / px_per_mm, looks))
    pairs = cv2.BFMatcher().knnMatch(found[0][1], found[1][1], k=2)
    matches = np.array(
        [(best.queryIdx, best.trainIdx) for best, second in pairs if best.distance < 0.85 * second.distance]
    )
    if len(matches) < 4:
        return
    old, new = found[0][0][matches[:, 0]], found[1][0][matches[:, 1]]
    homography, agreeing = cv2.findHomography(old, new, cv2.USAC_MAGSAC, 2.0)
    if homography is not None and agreeing.sum() >= 10:
        yield homography
    for estimate in (cv2.estimateAffine2D, cv2.estimateAffinePartial2D):
        affine, _ = estimate(old, new, ransacReprojThreshold=4.0)
        if affine is not None:
            yield np.vstack([affine, [0, 0, 1]])


def _inked_box(ink: Array) -> tuple[Array, float]:
    """The middle of the ink and its reach, in pixels."""
    points = np.argwhere(ink[::2, ::2] > 0.5)[:, ::-1] * 2
    low, high = np.percentile(points, [0.5, 99.5], axis=0)
    return (low + high) / 2, max(float(np.hypot(*(high - low))), 40.0)


def by_nudging(unmoved: Array, old_ink: Array) -> Iterator[Array]:
    """A hand-held camera is most often a little turned and shifted from where it was."""
    middle, reach = (value / PX_PER_MM for value in _inked_box(old_ink))
    for angle, x, y in product((0, -12, 12), *[(0, -0.08, 0.08)] * 2):
        nudge = np.vstack([cv2.getRotationMatrix2D(np.ravel(middle).tolist(), angle, 1), [0, 0, 1]])
        nudge[:2, 2] += np.multiply((x, y), reach)
        yield unmoved @ nudge


def by_sweeping(old_ink: Array, new_ink: Array, new_view: Array) -> Iterator[Array]:
    """Every turn and zoom, correlated on thumbnails. `new_view` is where the new picture shows paper."""
    if min((ink[::2, ::2] > 0.5).sum() for ink in (old_ink, new_ink)) < 10:
        return
    (old_middle, old_reach), (new_middle, new_reach) = _inked_box(old_ink), _inked_box(new_ink)
    step = max(min(old_reach, new_reach) / SWEEP_SIDE_PX, old_reach / (2.5 * SWEEP_SIDE_PX))
    side = cv2.getOptimalDFTSize(int((old_reach + new_reach) / step * 0.85))
    to_thumbnail = np.array([[1 / step, 0, 0], [0, 1 / step, 0], [0, 0, 1]])
    to_thumbnail[:2, 2] = side / 2 - old_middle / step

    def thumbnail(image: Array, matrix: Array) -> Array:
        small: Array = cv2.warpAffine(image, matrix[:2], (side, side))
        return small

    def evened(ink: Array, step_px: float) -> Array:
        soft: Array = np.sqrt(cv2.GaussianBlur(ink, (0, 0), step_px * 0.8))
        return soft

    def outstanding(small: Array) -> Array:
        detail: Array = small - cv2.blur(small, (9, 9))
        return detail

    def correlated(first: Array, second: Array) -> Array:
        product: Array = cv2.idft(
            cv2.mulSpectrums(first, cv2.dft(second), 0, conjB=True), flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT
        )
        return product

    old = outstanding(thumbnail(evened(old_ink, step), to_thumbnail))
    spectrum, energy_spectrum, energy = cv2.dft(old), cv2.dft(old * old), float((old * old).sum())
    view, peaks = new_view.astype(np.float32), []
    for zoom in SWEEP_ZOOMS:
        soft = evened(new_ink, step / zoom)
        for angle in SWEEP_ANGLES:
            matrix = np.vstack([cv2.getRotationMatrix2D(new_middle.tolist(), float(angle), zoom / step), [0, 0, 1]])
            matrix[:2, 2] += side / 2 - new_middle
            new = outstanding(thumbnail(soft, matrix))
            in_view = np.maximum(correlated(energy_spectrum, thumbnail(view, matrix)), 0) + 0.08 * energy
            match = correlated(spectrum, new) / np.sqrt(in_view * (float((new * new).sum()) + 1e-6))
            _, best, _, at = cv2.minMaxLoc(match)
            matrix[:2, 2] += (np.array(at) + side / 2) % side - side / 2
            peaks.append((best, angle, zoom, np.linalg.inv(matrix) @ to_thumbnail))
    peaks.sort(key=lambda peak: -peak[0])
    taken: list[tuple[float, float]] = []
    in_mm = np.diag([PX_PER_MM, PX_PER_MM, 1])
    for _, angle, zoom, matrix in peaks:
        if all(abs((angle - a + 180) % 360 - 180) > 5 or abs(np.log(zoom / z)) > 0.2 for a, z in taken):
            taken.append((float(angle), zoom))
            yield np.linalg.inv(in_mm) @ matrix @ in_mm
            if len(taken) == SWEEP_GUESSES:
                return
