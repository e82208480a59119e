"""The game for two at one terminal: keys in, a screen out."""
