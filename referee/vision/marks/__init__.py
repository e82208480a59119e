"""A flat page in; measured circles, rocks, dashes, strokes and scribbles out."""
