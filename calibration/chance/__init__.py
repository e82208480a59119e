"""Fits the chance that a call is right, and checks it on fresh cases."""
