"""Short names for what pages are shown."""

import hashlib

import msgspec


def key_of(*things: object) -> str:
    """Changes when they do, so that the browser may keep a picture for good."""
    return hashlib.sha256(msgspec.json.encode(things)).hexdigest()[:12]
