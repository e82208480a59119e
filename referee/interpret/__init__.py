"""Measured shapes in; sides, moves, shots and damage out. All guessing of whose mark is whose is here."""
