"""A measure of the whole referee on simulated play that is too large to tune to. See docs/accuracy.md."""
