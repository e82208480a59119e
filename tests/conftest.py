import json
import os
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from referee import cli

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("REFEREE_PROFILES", str(tmp_path_factory.mktemp("profiles")))
    monkeypatch.setenv("REFEREE_KEYS", str(tmp_path_factory.mktemp("settings") / "keys"))
    monkeypatch.setenv("REFEREE_HOME", str(tmp_path_factory.mktemp("documents") / "Tanks referee"))
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def record(self):
        return json.loads(self.out)


@pytest.fixture
def referee(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["referee", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run
