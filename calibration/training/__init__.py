"""Trains the networks in referee/models, on the simulator alone."""
