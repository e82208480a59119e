"""The small text files that people may edit: settings, corrections, profiles and house rules."""

import json
from pathlib import Path

from referee.io.files import File
from referee.model.errors import BadRequest, UnusablePhoto


def small_text(path: Path | File, most_bytes: int) -> str:
    """The text, in whichever Unicode an editor saved it. Raises FileNotFoundError if there is no such file."""
    try:
        with path.opened() if isinstance(path, File) else path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise BadRequest(f"{path}: over {most_bytes // 1000} kB, which is too large for such a file.")
        return content.decode(json.detect_encoding(content), errors="replace")
    except FileNotFoundError:
        raise
    except UnusablePhoto as refusal:
        raise BadRequest(f"{path}: {refusal}") from None
    except OSError as error:
        raise BadRequest(f"{path}: cannot be read: {error.strerror}.") from None
