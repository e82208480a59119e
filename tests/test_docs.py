"""The examples of the README and of docs/api.md, run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from tests import samples

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


COMMANDS = [
    shlex.split(line, comments=True)
    for page in ("README.md", "docs/photos.md")
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if "sample_scans" in line
]


@pytest.fixture(autouse=True)
def _beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_scans").symlink_to(samples.SCANS)
    monkeypatch.chdir(tmp_path)


def test_the_readme_has_a_command_to_try():
    assert any("sample_scans" in block for block in blocks("README.md", "sh"))


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_command_on_the_samples_makes_a_call(referee, words):
    ran = referee(*words[words.index("referee") + 1 :])
    call = "Blue wins" if "sample_scans/finished.jpg" in words else "destroyed|disabled|blocked|missed"
    assert ran.code == 0 and re.search(call, ran.out, re.IGNORECASE), ran.err


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, *link) for page in pages for link in re.findall(r"\]\(([\w/.-]*)#(.*?)\)", page.read_text("utf-8"))]
    assert [(to, name) for page, to, name in links if name not in anchors(page.parent / to if to else page)] == []


def test_the_python_examples(capsys):
    exec("\n".join(blocks("docs/api.md", "python")), {})
    printed = capsys.readouterr().out
    assert "destroyed" in printed and '"max_dash_mm":20' in printed


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_and_source_path_leads_somewhere(page):
    text = page.read_text(encoding="utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths = [ROOT / path for path in re.findall(r"`((?:referee|calibration|tests)/[\w/.]*)`", text)]
    assert [path for path in links + paths if not path.exists()] == []
