from pathlib import Path

import pytest

from referee.io.rules_file import RULES, as_toml, given_rules, rules_with
from referee.model.house_rules import HouseRules
from referee.model.lengths import length_mm


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("6.5", 6.5), ("6,5 mm", 6.5), ("1/4in", 6.35), ("1 1/4 inches", 31.75), ('0.25"', 6.35), (".5 CM", 5),
        ("\u00bc in", 6.35), ("1\u00bd\u2033", 38.1), ("6\u00a0mm", 6),
    ],
)  # fmt: skip
def test_lengths(text, mm):
    assert length_mm(text) == mm


@pytest.mark.parametrize("text", ["", "1/4", "1/0in", "-3", "nan", "3 ft", "1,000.5"])
def test_no_lengths(text):
    with pytest.raises(ValueError, match=r"length|unit"):
        length_mm(text)


@pytest.mark.parametrize("rules", [HouseRules(), HouseRules(max_gap_mm=6.35, sides=3, turn_order=("r\u00f8d", "blue"))])
def test_printed_rules_read_back_the_same(tmp_path, rules):
    (path := tmp_path / "rules.toml").write_text(as_toml(rules), encoding="utf-8")
    assert rules_with(given_rules(path)) == rules


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    text = '# R\u00e8gles\r\n[house_rules]\r\nMax-Dash = "6,5 mm"\r\nfriendly_fire = "no"\r\n'
    (path := tmp_path / "rules.toml").write_bytes(text.encode(encoding))
    assert given_rules(path) == {"max_dash_mm": 6.5, "friendly_fire": False}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("max_dahs = 6", "'max_dahs' is not a house rule. Did you mean max_dash?"),
        ('max_dash = "long"', 'max_dash = "long" is not a length'),
        ("max_dash = 0.25", "max_dash = 0.25 is 0.25 mm, but must be from 1"),
        ("max_dash = 1/4in", "`max_dash = 1/4in` is not valid TOML"),
        ("max_dashes = 4.5", "max_dashes = 4.5 must be a whole number"),
        ("friendly_fire = 2", "friendly_fire = 2 must be true or false"),
        ('sides_by = "hat"', 'sides_by = "hat" must be one of'),
        ('turn_order = ["red", "red"]', "each once"),
        ("max_dash = 6\nmax_dash_mm = 7", "max_dash is given twice"),
    ],
)
def test_a_wrong_key_or_value_is_named(referee, tmp_path, line, said):
    (path := tmp_path / "house.toml").write_text(line)
    status, _, warning = referee("rules", "--rules", path)
    assert (status, "house.toml" in warning, said in warning) == (2, True, True), warning


def test_a_flag_wins_over_the_file(referee, tmp_path):
    (path := tmp_path / "house.toml").write_text("max_dash = 6\nmax_dashes = 3\nwrecks_block = true")
    _, printed, _ = referee("rules", "--rules", path, "--max-dash", "1/4in", "--no-wrecks-block")
    assert {'max_dash = "6.35 mm"', "max_dashes = 3", "wrecks_block = false"} <= set(printed.splitlines())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--max-dash", "far"], '--max-dash "far" is not a length'),
        (["--min-tank", "9", "--max-tank", "8"], "must be less than max_tank"),
        (["--rules", "nowhere.toml"], "nowhere.toml"),
    ],
)
def test_wrong_rules_stop_a_command_before_its_work(referee, words, said):
    status, _, warning = referee("scan", "photo.jpg", *words)
    assert (status, said in warning) == (2, True)


def test_the_manual_lists_every_rule_and_its_example_is_valid(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "house-rules.md").read_text(encoding="utf-8")
    assert [rule.key for rule in RULES if f"| `{rule.key}` |" not in manual] == []
    (path := tmp_path / "example.toml").write_text(manual.split("```toml")[1].split("```")[0])
    assert rules_with(given_rules(path)).max_dash_mm == 6.5
