"""Shapes in; rulings and the state of play out. Geometry only: no pixels, no files."""
