"""Referees Tanks, the pen-flick game, from photos of the paper. The names here are the public API; see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from referee.model.version import VERSION

if TYPE_CHECKING:
    from referee.api import judge, read, scan, score, score_all
    from referee.match import Match
    from referee.model.errors import BadRequest
    from referee.model.house_rules import HouseRules
    from referee.model.record import Correction, Record

__all__ = ["BadRequest", "Correction", "HouseRules", "Match", "Record", "judge", "read", "scan", "score", "score_all"]
__version__ = VERSION

_HOMES = {
    "BadRequest": "model.errors",
    "Correction": "model.record",
    "HouseRules": "model.house_rules",
    "Match": "match",
    "Record": "model.record",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `referee --help` does not wait for OpenCV.
    if name not in __all__:
        raise AttributeError(f"module 'referee' has no attribute {name!r}")
    return getattr(import_module(f"referee.{_HOMES.get(name, 'api')}"), name)
