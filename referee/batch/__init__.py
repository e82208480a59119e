"""Piles of photos in, records and reports out: for one game or for a hundred."""
