"""Makes the networks in referee/runtime/weights. See docs/training.md."""
