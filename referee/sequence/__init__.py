"""Which pictures count, and in what order."""
