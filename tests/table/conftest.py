import json
import sys

import pytest

from referee.cli import main


@pytest.fixture
def referee(monkeypatch, capsys, tmp_path):
    """Runs the command; gives its exit status, its output (parsed, with --json) and its warnings."""
    monkeypatch.setenv("REFEREE_PROFILES", str(tmp_path / "profiles"))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["referee", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return stopped.value.code, json.loads(out) if "--json" in words and out else out, err

    return run
