"""The version that records and `--version` state."""

VERSION = "0.1.0"
