"""The sheets to print, as one-page PDFs: the lens board, and a practice sheet for the set-up check."""

from referee.model.curves import runs
from referee.setup import board

POINTS_PER_MM = 72 / 25.4
PAPERS_MM = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}


def one_page_pdf(size_mm: tuple[float, float], drawing: list[str]) -> bytes:
    """`drawing` is in mm from the top left corner."""
    width, height = (side * POINTS_PER_MM for side in size_mm)
    content = "\n".join([f"{POINTS_PER_MM:.6f} 0 0 {-POINTS_PER_MM:.6f} 0 {height:.3f} cm", *drawing])
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.3f} {height:.3f}] /Contents 4 0 R"
        " /Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    text, index = "%PDF-1.6\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}{index}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n".encode()


def pdf_words(x_mm: float, y_mm: float, words: str, height_mm: float = 3.0) -> str:
    return f"BT /F {height_mm} Tf 1 0 0 -1 {x_mm:.2f} {y_mm:.2f} Tm ({words}) Tj ET"


def lens_sheet(size_mm: tuple[float, float]) -> bytes:
    left, top = ((side - span) / 2 for side, span in zip(size_mm, board.SIZE_MM, strict=True))
    cell = board.SQUARE_MM / board.CELLS_PER_SQUARE
    bars = [
        f"{left + start * cell:.3f} {top + row * cell:.3f} {(stop - start) * cell:.3f} {cell:.3f} re"
        for row, cells in enumerate(board.black_cells())
        for start, stop in runs(cells)
    ]
    above = "Keep this sheet flat. Photograph or film it in the middle of the picture, then at every edge and corner."
    below = "Then run:  referee calibrate lens PHOTOS --name NAME"
    return one_page_pdf(
        size_mm, [*bars, "f", pdf_words(left, top - 6, above), pdf_words(left, top + board.SIZE_MM[1] + 8, below)]
    )


def check_sheet(size_mm: tuple[float, float]) -> bytes:
    """Only pale words, so that the ink which the check measures is the players' own."""
    width, height = size_mm
    steps = (
        "1. With the pen that you will play with, draw a tank above each label, about 6 mm across.",
        "2. Flick two or three shots from them across the sheet.",
        "3. Lay it where you will play, take a photo, and run:  referee calibrate check PHOTO",
    )
    drawing = ["0.6 g", *(pdf_words(20, 16 + 5 * line, step) for line, step in enumerate(steps))]
    for y, label in ((50, "open"), (height - 30, "filled")):
        drawing += [pdf_words(x - 3, y, label) for x in (30, width / 2, width - 30)]
    return one_page_pdf(size_mm, drawing)
