"""Cores, worker processes and running a network. Knows nothing of the game."""
