"""A photo compared with the sheet so far: where it lies, what it hides, and what each of its pixels is."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.model.shapes import Circle, PageView, Unseen
from referee.model.warp import Warp
from referee.vision.crowding import check_crowding
from referee.vision.framing import Hints, first_frame
from referee.vision.ink.changes import changed_cells
from referee.vision.ink.cover import (
    AS_PAPER,
    hidden_in,
    shade_among,
    solid_among,
    things_among,
    unchanged_among,
    with_shadows_lifted,
    without_see_through,
)
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import dilated, disc
from referee.vision.ink.segment import Layers, segment, segment_changes, shots_in
from referee.vision.page import quality
from referee.vision.page.flatten import Flat, flattened
from referee.vision.page.light import BURNT_LEVEL, PX_PER_MM
from referee.vision.page.prepared import Prepared
from referee.vision.paper import PLENTY_OF_PAPER, shows_paper
from referee.vision.registration.align import Anchor
from referee.vision.registration.register import CONVINCING, LEAST_INK_PX, WEAK_FIT, Registration, register
from referee.vision.repeats import has_same_ink
from referee.vision.sheet import Sheet, anchor_of, inked, likely_to_last, with_photo
from referee.vision.show_through import LEAST_PALE_SIDE, without_show_through
from referee.vision.solid_rocks import with_solid_rocks
from referee.vision.spread import page_in_play
from referee.vision.unseen import Masks, areas_of, glare_apart, is_large, light_on, spoilt_in, with_cut_marks
from referee.vision.whole_sheet import with_whole_sheet

STILL_ITS_INK = 0.8  # of the ink that shows beside a hand, if this is the same sheet
SAME_SHEET = (0.7, 0.88)  # the share of the old ink in plain view that must still be there; and after a weak fit
FOLLOWS_ON = 0.15  # of the last photo's new ink: other lines cross less of it by chance
BLOT_MM, RAGGED_MM = 4.0, 6.0  # across, at least; and how far its edge may be from such a part
WHOLE_SHEET = 0.9  # with this much in view, so are its edges
PART_OF_THE_SHEET = 0.45  # a photo that shows less than this, and no new play, is a close-up
FAINTEST_SMUDGE, SOLID = 0.08, 0.6  # of darkness
KNOWN_SCALE = 0.2  # with a larger error, limits in mm mean little
ANOTHER_SHEET = (
    "This is not the same sheet as the earlier photos, or too little of it shows. Photograph the whole sheet."
)
EARLIER = "This photo lacks ink that the one before it has. It was taken earlier, or is of another game."
COVERED = "A hand or something else covers part of the play. Move it away and take the photo again."
GLARE = "Glare hides most of the play. Turn the flash off, or move the lamp, and take the photo again."
NO_SHEET = "No sheet and no ink can be seen. Point the camera at the paper."
NO_PAPER = "No sheet of paper can be seen in this picture. Photograph the paper, with all four of its edges."
SHOWS_THROUGH = "Some pale marks were taken for ink on the back of the sheet. If they are in the game, go over them."
SOLID_ROCK = "A patch of even colour was taken for a rock. If something lies there, move it and take the photo again."
FACING_PAGE = (
    "This is an open notebook, and only the page with the newer game is read. If that is the wrong one, cover it."
)
OTHER_FILTER = "This photo and the map's differ as a scan does from a plain photo, so close calls in it are unsure."
UNFILTERED = 230  # of 255: a scanner's filter leaves paper pure white, and a plain photo well short of that
LEAST_BARE = 0.35  # of a page; if more than the rest is no paper, neither is the page
MUCH_OF_THE_PLAY = 0.06  # with less of it covered, a photo is read, and that part waits for a later one
THUMB_MM = 20.0  # a thumb that holds the sheet reaches this far in


@dataclass(frozen=True, eq=False)
class Comparison:
    prepared: Prepared
    page: PageView
    registration: Registration
    flat: Flat
    layers: Layers
    clear: Array  # in view, and under nothing
    sheet: Sheet | None  # its pictures with this photo in them; the marks are added when they are measured
    problem: str | None = None
    warning: str | None = None
    is_close_up: bool = False
    is_repeat: bool = False  # it shows just what the last photo did
    unseen: tuple[Unseen, ...] = ()
    ghosts: tuple[Circle, ...] = ()

    @property
    def page_in_photo(self) -> PageView:
        """In the pixels of the photo as it was given."""
        warp = self.prepared.straight.to_photo(self.page.warp).followed_by(self.prepared.picture.to_full_size)
        return replace(self.page, warp=warp)


def _sharpness_problem(page: PageView, flat: Flat, ink: Array) -> str | None:
    blur_mm = quality.blur_mm(flat.dark, ink)
    if page.scale.error < KNOWN_SCALE:
        return quality.sharpness_problem(page.warp.px_per_mm(), blur_mm)
    return quality.sharpness_problem(np.inf, blur_mm / 2)


def _is_a_covered_map(layers: Layers, hidden: Array, clear: Array, prepared: Prepared) -> bool:
    """Nothing says where a map's tanks are, so a hand anywhere on the paper may hide one."""
    if prepared.corners_px is None and (prepared.paper > 0.5).mean() > PLENTY_OF_PAPER:
        paper = cv2.resize(prepared.paper, clear.shape[::-1]) > 0.5
        clear = clear & paper  # parts of the table, or of a screenshot's bars, may pass for paper too
    return shots_in(layers[Layer.SHOT]) < 1 and quality.covers_play(hidden, clear, THUMB_MM)


def compare_first(prepared: Prepared, hints: Hints, lenient: bool = False) -> Comparison:
    """A `lenient` reading, which nothing will be ruled from, warns where another would refuse.

    Raises UnusablePhoto, even so, for a picture with no paper in it.
    """
    if not shows_paper(prepared):
        raise UnusablePhoto(NO_PAPER)
    page = first_frame(prepared.photo, prepared.corners_px, hints)
    flat = flattened(prepared.photo, page.warp, page.edges_found)
    spoilt = spoilt_in(lit := light_on(prepared.photo, page.warp), flat, None)
    flat = flat.without(spoilt.values())
    layers = with_shadows_lifted(segment(flat.image), flat)
    is_found = page.edges_found and prepared.given_corners_px is None
    if is_found and not prepared.given_outline and (wider := with_whole_sheet(prepared, page.warp, layers)):
        return compare_first(wider, hints, lenient)
    if is_found and (corners_px := page_in_play(page.warp, flat, layers)) is not None:
        photo = compare_first(replace(prepared, given_corners_px=corners_px), hints, lenient)
        sheet = photo.sheet and replace(photo.sheet, has_facing_page=True)
        return replace(photo, sheet=sheet, warning=photo.warning or FACING_PAGE)
    layers, ghosts = without_show_through(layers, flat, prepared.photo, page.warp)
    shows_through = len(ghosts) >= LEAST_PALE_SIDE
    layers, flat, solid = with_solid_rocks(layers, taken := flat, shows_through)
    hidden, spoilt = glare_apart(hidden_in(layers), lit, spoilt)
    if np.count_nonzero(flat.in_view & ~hidden) < LEAST_BARE * np.count_nonzero(flat.in_view) * page.edges_found:
        raise UnusablePhoto(NO_PAPER)
    things = things_among(hidden, layers, flat)
    clear = flat.in_view & ~dilated(things if page.edges_found else hidden, 1.5)  # with no edges, it may be the table
    layers.limit_new_to(clear)
    ink = inked(layers, flat) & clear
    check_crowding(layers, ink)
    # Plain ink is the best witness, since a pen's shadow is dark and soft. Blur may leave none.
    problem = _sharpness_problem(page, flat, ink if is_large(ink) else ink | (flat.dark > 0.15) & clear)
    if (page.edges_found and quality.covers_play(things, ink)) or _is_a_covered_map(layers, things, clear, prepared):
        problem = problem or COVERED
    if not page.edges_found and not ink.any():
        problem = problem or NO_SHEET
    photo = Comparison(prepared, page, Registration(page.warp, 1.0), flat, layers, clear, None)
    photo = replace(photo, unseen=tuple(areas_of(spoilt)), ghosts=ghosts)
    if problem and not lenient:
        return replace(photo, problem=problem)
    ink &= ~dilated(solid, 1.0)  # no later photo will show those outlines
    anchor = Anchor(anchor_of(taken, marks := likely_to_last(ink, layers, taken), clear), page.warp.size_mm)
    seen = np.logical_or.reduce([clear, *spoilt.values()])  # taken for bare, so that what is there shows as new
    sheet = Sheet(page, page.edges_found, taken.image, taken.dark, ink, marks, seen, anchor, taken)
    sheet = replace(sheet, unseen=photo.unseen, paper_level=float(np.median(lit)))
    note = SHOWS_THROUGH if shows_through else SOLID_ROCK if solid.any() else None
    return replace(photo, sheet=sheet, warning=problem or note)


def _fits_by_chance(photo: Comparison) -> bool:
    """Any whole sheet fits some corner of this one, after a fashion."""
    is_a_corner = photo.registration.fit < CONVINCING and photo.flat.in_view.mean() < PART_OF_THE_SHEET
    return bool(is_a_corner) and photo.prepared.corners_px is not None


def _why_ink_is_missing(photo: Comparison, sheet: Sheet) -> str:
    """Judged on this photo alone. Beside the earlier ones, paper that lacks their ink looks covered."""
    prepared, flat = photo.prepared, photo.flat
    if (is_unplaced := _fits_by_chance(photo)) and prepared.corners_px is not None:
        flat = flattened(prepared.photo, Warp.from_corners(sheet.page.warp.size_mm, prepared.corners_px), True)
    alone = with_shadows_lifted(segment(flat.image), flat)
    hidden = hidden_in(alone) & flat.in_view
    clear = flat.in_view & ~dilated(hidden, 1.5)
    own, old = inked(alone, flat) & clear, sheet.landmarks & clear

    def share(ink: Array, other: Array) -> float:
        return float(dilated(other, 0.75)[ink].mean()) if ink.any() else 0.0

    if quality.covers_play(hidden, sheet.ink) and (is_unplaced or share(old, own) > STILL_ITS_INK):
        return COVERED
    if not shows_paper(prepared):
        return NO_PAPER
    if np.count_nonzero(own) < LEAST_INK_PX:
        return NO_SHEET
    return EARLIER if share(own, sheet.ink) > SAME_SHEET[1] and share(old, own) < SAME_SHEET[1] else ANOTHER_SHEET


def _follows_on(sheet: Sheet, expected: Array, there: Array) -> bool:
    """All older ink is `there`, and some of the last photo's. Then the rest of that was a shadow's rim."""
    if sheet.newest is None:
        return False
    older, newest = there[expected & ~sheet.newest], there[expected & sheet.newest]
    is_whole = older.sum() > max(LEAST_INK_PX, CONVINCING * len(older))
    return bool(is_whole and newest.sum() > max(LEAST_INK_PX, FOLLOWS_ON * len(newest)))


def _lacks_only_blots(sheet: Sheet, expected: Array, there: Array) -> bool:
    """A scanner's filter turns a shadow into a broad, ragged one."""
    middles = cv2.erode((sheet.ink & ~there).view(np.uint8), disc(BLOT_MM / 2)).view(bool)
    lines = there[expected & ~dilated(middles, RAGGED_MM)]
    return bool(lines.sum() > max(LEAST_INK_PX, SAME_SHEET[1] * len(lines), np.count_nonzero(expected) / 2))


def _problem(photo: Comparison, sheet: Sheet, hidden: Array) -> str | None:
    flat, fit, expected = photo.flat, photo.registration.fit, sheet.landmarks & photo.clear
    there = dilated((photo.layers[Layer.INK] > 0.15) | (flat.dark > SOLID), 0.5)
    known, in_view, found = map(np.count_nonzero, (sheet.landmarks, expected, expected & there))
    blurred = _sharpness_problem(photo.page, flat, expected)
    lacks_ink = fit < 0.4 or (fit < CONVINCING and found < SAME_SHEET[int(fit < WEAK_FIT)] * in_view)
    lacks_ink = lacks_ink and not (_follows_on(sheet, expected, there) or _lacks_only_blots(sheet, expected, there))
    is_lost = lacks_ink or in_view < 0.02 * known
    if known and (is_lost or _fits_by_chance(photo)):
        beyond_mm2 = sum(part.area.area for part in photo.unseen if part.why == "out_of_frame")
        is_misplaced = _fits_by_chance(photo) and beyond_mm2 * PX_PER_MM**2 > PART_OF_THE_SHEET * flat.in_view.size
        for part in () if is_misplaced else photo.unseen:  # on the wrong ink, anything looks blurred
            if part.why in ("glare", "blur") and part.area.area * PX_PER_MM**2 > np.count_nonzero(flat.in_view):
                return GLARE if part.why == "glare" else quality.BLURRED
        # Where the old ink cannot be found, the blur is judged on whatever ink there is.
        blurred = _sharpness_problem(photo.page, flat, (flat.dark > FAINTEST_SMUDGE) & photo.clear)
        smudged = np.count_nonzero(flat.dark > FAINTEST_SMUDGE) > 0.05 * known
        return blurred if blurred and smudged else _why_ink_is_missing(photo, sheet)
    solid = solid_among(hidden & sheet.seen, flat, sheet.ink)
    return blurred or (COVERED if quality.covers_play(solid, sheet.ink, least_share=MUCH_OF_THE_PLAY) else None)


def _looks_like_a_close_up(photo: Comparison, sheet: Sheet) -> bool:
    if photo.page.edges_found or np.count_nonzero(photo.flat.in_view) > PART_OF_THE_SHEET * np.count_nonzero(
        sheet.seen
    ):
        return False
    return sum(int((photo.layers[layer] > 0.6).sum()) for layer in (Layer.SHOT, Layer.DASH)) < 20


def _is_repeat(page: PageView, flat: Flat, sheet: Sheet) -> bool:
    """A copy, an edited twin, or one more of a burst. Read again, it could only add mistakes."""
    shown = np.count_nonzero(flat.in_view)
    if sheet.unseen and is_large(flat.in_view & ~sheet.latest.in_view):
        return False
    if shown < PART_OF_THE_SHEET * np.count_nonzero(sheet.seen) or not has_same_ink(flat, sheet.latest, sheet.ink):
        return False
    return not _sharpness_problem(page, flat, sheet.ink & flat.in_view)


def compare_next(prepared: Prepared, sheet: Sheet, close_up: bool = False) -> Comparison:
    registration = register(prepared, sheet)
    flat = flattened(prepared.photo, registration.warp, sheet.has_edges)
    is_whole = sheet.has_edges and int(np.count_nonzero(flat.in_view)) > WHOLE_SHEET * flat.in_view.size
    page = PageView(registration.warp, is_whole, sheet.page.scale)
    missing: Masks = {"out_of_frame": sheet.seen & ~flat.in_view}
    spoilt = spoilt_in(lit := light_on(prepared.photo, page.warp), flat, sheet)
    whole, flat, missing = flat, flat.without(spoilt.values()), missing | spoilt
    before = cv2.copyTo(sheet.look, flat.in_view.view(np.uint8), flat.image.copy())
    if not close_up and _is_repeat(page, flat, sheet):
        unread = Layers(flat.image, before, sheet.ink)
        photo = Comparison(prepared, page, registration, flat, unread, flat.in_view, sheet, is_repeat=True)
        return replace(photo, unseen=(*sheet.unseen, *areas_of(missing)))
    layers = segment_changes(flat.image, before, sheet.ink, changed_cells(flat, before, sheet.look_dark, sheet.ink))
    hidden = without_see_through(hidden_in(layers) & flat.in_view, flat.dark, sheet.look_dark)
    hidden, missing = glare_apart(hidden, lit, missing)
    hidden &= ~shade_among(hidden, flat, -AS_PAPER)  # where a thing has been taken away, the network may still see it
    hidden &= ~(unchanged_among(hidden, flat, before) & sheet.seen)
    covered = dilated(hidden, 1.5)
    missing = with_cut_marks(missing | {"covered": covered & sheet.seen & flat.in_view}, layers)
    clear = flat.in_view & ~np.logical_or.reduce([covered, *missing.values()])
    layers.limit_new_to(clear & ~dilated(~sheet.seen, 0.75))
    photo = Comparison(prepared, page, registration, flat, layers, clear, sheet, unseen=tuple(areas_of(missing)))
    is_misled = registration.fit < CONVINCING and quality.is_striped(whole.dark)
    if problem := quality.STRIPED if is_misled else _problem(photo, sheet, hidden):
        return replace(photo, problem=problem)
    check_crowding(layers, sheet.ink | (layers[Layer.NEW_INK] > 0.5))
    if close_up or _looks_like_a_close_up(photo, sheet):
        return replace(photo, is_close_up=True)
    dimmer, whiter = sorted((float(np.median(lit)), sheet.paper_level))
    photo = replace(photo, warning=OTHER_FILTER if whiter >= BURNT_LEVEL and dimmer < UNFILTERED else None)
    after = replace(with_photo(sheet, flat, layers, clear), unseen=photo.unseen)
    if registration.fit < WEAK_FIT:  # it may be bent, and no later photo would fit the ink that it added
        after = replace(after, anchor=sheet.anchor, lasting=sheet.lasting & after.lasting)
    return replace(photo, sheet=replace(after, page=page, camera_is_still=registration.camera_is_still))
