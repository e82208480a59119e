"""Pixels in; a flat, evenly lit page, aligned with what was seen before, out."""
