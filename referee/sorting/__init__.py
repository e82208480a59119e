"""Which photos belong together, and in what order."""
