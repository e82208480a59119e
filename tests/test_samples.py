import cv2
import numpy as np
import pytest

import referee
from referee.runtime import networks
from tests import samples
from tests.samples import answers_in


@pytest.mark.parametrize("folder", [samples.SCANS, samples.FOLDER], ids=["five a side", "two a side"])
@pytest.mark.parametrize("game", ["webcam", "phone"])
def test_a_sample_game_is_ruled_as_it_was_played(game, folder):
    record, answers = samples.match(game, folder).record(), answers_in(folder)[game]
    assert record.all_read
    assert record.outcome.winner == answers["winner"]
    for photo, answer in zip(record.photos[1:], answers["turns"], strict=True):
        (turn,) = photo.turns
        assert (turn.side, turn.shot and turn.shot.verdict) == (answer["side"], answer["verdict"])
        assert sorted({flag.kind for flag in turn.flags}) == answer["flags"]
        assert len(turn.moves) == len(answer["dashes_mm"])
        for lengths in answer["dashes_mm"]:
            assert any(move.dashes_mm == pytest.approx(lengths, abs=1) for move in turn.moves)


def test_the_sample_dispute_is_settled_by_pixel_or_by_number():
    answer, photo = answers_in(samples.SCANS)["dispute.jpg"], samples.SCANS / "dispute.jpg"
    record = referee.judge(photo, at=answer["at_px"])
    (turn,) = record.turns
    assert (turn.side, turn.shot.verdict) == (answer["side"], answer["verdict"])
    assert referee.judge(photo, shot=turn.number).to_json() == record.to_json()


def test_the_same_photos_give_the_same_record_one_by_one_or_together():
    match = referee.Match(name="webcam")
    for photo in samples.photos("webcam")[:4]:
        match.add(photo)
    assert match.record().photos == samples.match("webcam").record().photos[:4]


def test_arrays_are_ruled_as_their_files_are():
    (turn,) = referee.judge(samples.pixels("webcam", 0), samples.pixels("webcam", 1)).turns
    assert turn.shot.verdict == samples.ANSWERS["webcam"]["turns"][0]["verdict"]


def test_overruling_and_house_rules_touch_no_pixel(monkeypatch):
    match = samples.match("webcam")
    monkeypatch.setattr(networks, "run", None)
    monkeypatch.setattr(cv2, "remap", None)
    photo, shot = next((p, t.shot) for p in match.record().photos for t in p.turns if t.shot and t.shot.hits)
    word = referee.Correction(photo=photo.id, kind="verdict", at_px=tuple(shot.path_px[1]), value="missed")
    overruled = next(p for p in match.record(corrections=[word]).photos if p.id == photo.id).turns[0].shot
    assert (overruled.verdict, overruled.decided_by) == ("missed", "person")

    def long_dashes(record):
        return [flag for turn in record.turns for flag in turn.flags if flag.kind == "long_dash"]

    assert long_dashes(match.record())
    assert not long_dashes(match.record(referee.HouseRules(max_dash_mm=20)))


def test_a_skipped_photo_holds_two_turns():
    first, _, third = samples.photos("phone")[:3]
    verdicts = [answer["verdict"] for answer in samples.ANSWERS["phone"]["turns"][:2] if answer["verdict"]]
    assert sorted(shot.verdict for shot in referee.score([first, third]).shots) == sorted(verdicts)


def test_a_photo_from_the_other_end_of_the_table_is_ruled_alike():
    turned = np.ascontiguousarray(np.rot90(samples.pixels("webcam", 1), 2))
    (shot,) = referee.score([samples.photos("webcam")[0], turned]).shots
    upright = samples.match("webcam").record().shots[0]
    assert (shot.shooter, shot.verdict) == (upright.shooter, upright.verdict)
    assert np.allclose(shot.path_mm[0], upright.path_mm[0], atol=1)


def test_wrecks_and_a_smoking_survivor_are_read_from_a_finished_sheet():
    record = referee.score([samples.FOLDER / "finished.jpg"])
    assert record.final_sheet_only
    states = [(tank.side, tank.state) for tank in record.photos[0].tanks]
    assert sorted(states) == [*[("filled", "destroyed")] * 2, ("open", "destroyed"), ("open", "disabled")]
    assert record.outcome.winner == samples.ANSWERS["webcam"]["winner"]


def test_the_survivors_of_five_a_side_are_counted_on_the_finished_sheet():
    record = referee.score([samples.SCANS / "finished.jpg"])
    assert [tank.side for tank in record.photos[0].tanks if tank.state != "destroyed"] == ["open"] * 3
    assert record.outcome.winner == answers_in(samples.SCANS)["webcam"]["winner"]


def test_the_sample_disputes_ruling_and_edge_are_no_shots():
    shots = referee.judge(samples.SCANS / "dispute.jpg").shots
    assert len(shots) == 5
    assert all(shot.shooter for shot in shots)
