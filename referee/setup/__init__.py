"""Checking a camera, light and pen, and fitting a lens."""
