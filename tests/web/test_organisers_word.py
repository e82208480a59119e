"""At a desk's table the organiser's word beats the players', and no photo lands in the wrong round."""

import pytest

from calibration.simulator.film import BLOCKED, FIRST_KILL, MAP, WON, Take
from referee.web.desk.seated import ASK_TO_SWAP, DECIDED, ENDED
from tests.batch.games import open_wins
from tests.web.asking import done
from tests.web.organising import Organiser

GAME = "Round 1/Table 1"


def pair(client):
    client.do("players", text="Ann\nBo")
    client.do("pair", after=client.now["round"])
    return client


@pytest.fixture
def client(shoebox, monkeypatch):
    """Ann leads Bo by two tanks to one."""
    monkeypatch.setattr("referee.web.game.read_ahead", shoebox.see)
    shoebox.add(GAME, *open_wins()[:3])
    return pair(Organiser(shoebox.root))


def table(client, action, **said):
    return client.post(f"/table/1/api/{action}", json=said)


def calls(client, kind):
    return [call for call in client.get("/table/1/api/state").json()["game"]["calls"] if call["kind"] == kind]


@pytest.mark.parametrize("is_typed", [False, True])
def test_once_time_is_called_nothing_from_the_table_changes_the_result(client, referee, film, same_as_score, is_typed):
    done(table(client, "end-game", winner="filled"))
    done(table(client, "undo"))
    if is_typed:
        referee("correct", client.desk.folder / GAME, "--winner", "time")
    else:
        client.do("time", at_the_tables=True)
    shot, client = calls(client, "shot")[0], Organiser(client.desk.folder)
    assert client.post("/table/1/api/photo", content=film.photo(Take(WON))).json()["error"] == ENDED
    refused = [
        *(table(client, action) for action in ("undo", "redo", "swap")),
        table(client, "take-back", key=calls(client, "word")[0]["key"]),
        table(client, "end-game", winner="filled"),
        table(client, "overrule", photo=shot["photo"], turn=shot["turn"], verdict="missed"),
    ]
    assert {answer.status_code for answer in refused} == {400}
    assert same_as_score(client) == {"Ann": "1", "Bo": "0"}
    client.do("take-back", GAME, key=calls(client, "word")[0]["key"])
    done(table(client, "end-game", winner="time"))
    done(table(client, "undo"))
    assert client.results() == {GAME: "Playing"}


def test_a_call_that_the_organiser_overruled_stays_so_and_the_others_are_still_the_players(client):
    first, second = ({"photo": shot["photo"], "turn": shot["turn"]} for shot in calls(client, "shot"))
    client.do("overrule", GAME, **first, verdict="missed")
    refused = [
        *(table(client, "overrule", **first, verdict=verdict) for verdict in ("destroyed", "none")),
        table(client, "tank", at_mm=[50, 260], value="destroyed"),
        table(client, "take-back", key=calls(client, "word")[0]["key"]),
    ]
    assert [answer.json().get("error") for answer in refused] == [DECIDED] * 4
    assert table(client, "undo").status_code == 400
    done(table(client, "overrule", **second, verdict="blocked"))


@pytest.mark.parametrize("named", ["filled", "draw"])
def test_a_winner_that_a_table_names_against_the_score_goes_to_check(client, named):
    done(table(client, "end-game", winner="open"))
    assert client.kinds() == []
    done(table(client, "end-game", winner=named))
    assert pair(client).kinds() == ["against"]
    client.do("end-game", GAME, winner=named)
    assert client.kinds() == []
    client.do("undo")
    client.do("accept", GAME, key=client.now["queue"][0]["key"])
    assert client.kinds() == [] and client.points() == {"Ann": 1, "Bo": 0}


@pytest.mark.parametrize("way", ["tank", "overrule", "swap"])
def test_a_table_that_changes_who_wins_goes_to_check(client, way):
    if way == "tank":
        for at_mm in ([50, 30], [150, 30]):
            done(table(client, "tank", at_mm=at_mm, value="destroyed"))
    elif way == "overrule":
        shot = calls(client, "shot")[0]
        done(table(client, "overrule", photo=shot["photo"], turn=shot["turn"], verdict="missed"))
    else:
        done(table(client, "swap"))
    client.do("time", at_the_tables=True)
    client = Organiser(pair(client).desk.folder)
    assert client.points()["Ann"] < 1 and client.kinds() == ["swapped" if way == "swap" else "changed"]
    client.do("accept", GAME, key=client.now["queue"][0]["key"])
    assert client.kinds() == []


def test_an_overrule_that_leaves_the_winner_is_not_asked_about(client):
    shot = calls(client, "shot")[1]
    done(table(client, "overrule", photo=shot["photo"], turn=shot["turn"], verdict="blocked"))
    client.do("time", at_the_tables=True)
    assert client.kinds() == []


def test_a_table_cannot_swap_its_names_after_the_organisers_word(client):
    shot = calls(client, "shot")[1]
    client.do("overrule", GAME, photo=shot["photo"], turn=shot["turn"], verdict="blocked")
    assert table(client, "swap").json()["error"] == ASK_TO_SWAP
    client.do("undo")
    client.name(GAME, "Bo", "Ann")
    assert table(client, "swap").json()["error"] == ASK_TO_SWAP


def test_a_typed_result_shows_on_the_desk_though_no_phone_looks_at_the_table(client, referee):
    referee("correct", client.desk.folder / GAME, "--winner", "filled")
    assert client.results() == {GAME: "Bo wins"}


def test_a_tap_on_the_winner_follows_the_names_at_the_table(client):
    done(table(client, "swap"))
    client.do("result", round=1, table=1, winner="Ann")
    assert client.points() == {"Ann": 1, "Bo": 0}


def test_a_game_that_is_put_back_does_not_count_beside_a_tapped_result(client, same_as_score):
    client.do("time", at_the_tables=True)
    pair(client).do("move", GAME, photos=(photos := [f"{GAME}/{n}.jpg" for n in range(3)]), to="out")
    client.do("result", round=1, table=1, winner="Bo")
    client.do("put-back", photo=photos[0])
    assert same_as_score(client) == {"Bo": "1", "Ann": "0"}
    client.do("result", round=1, table=1)
    assert client.points() == {"Ann": 1, "Bo": 0}


def test_a_cancelled_round_counts_for_nobody_and_can_be_put_back(client, same_as_score, shoebox):
    client.do("time", at_the_tables=True)
    client.do("cancel", round=1)
    assert client.now["games"] == client.now["tables"] == [] and len([*shoebox.root.rglob("*.jpg")]) == 3
    assert Organiser(shoebox.root).points() == {"Ann": 0, "Bo": 0}
    client.do("undo")
    assert client.points() == {"Ann": 1, "Bo": 0}
    client.do("redo")
    assert pair(client).now["round"] == 1 and client.now["games"] == []


def test_the_last_rounds_photo_is_not_the_next_rounds_map(tmp_path, film):
    def send(step):
        return client.post("/table/1/api/photo", content=film.photo(Take(step)))

    client = pair(Organiser(tmp_path))
    done(send(MAP))
    done(send(FIRST_KILL))
    client = Organiser(pair(client).desk.folder)
    assert "has ended" in send(WON).json()["error"]
    client.do("result", round=2, table=1, drawn=True)
    pair(client)
    done(send(WON))  # two rounds late, so there is nothing to compare it with
    assert "this round's" in client.get("/table/1/api/state").json()["question"] and len(client.now["games"]) == 1
    done(table(client, "answer", yes=True))
    assert "whose" in client.kinds()


def test_a_sheet_that_is_held_up_is_its_tables_game_and_can_be_taken_back(tmp_path, film):
    client = pair(Organiser(tmp_path))
    assert client.post("/api/rounds/1/tables/1/sheet", content=b"no picture").status_code == 422
    game = client.post("/api/rounds/1/tables/1/sheet", content=film.photo(Take(BLOCKED))).json()["game"]
    assert [(line["id"], line["score"]) for line in client.now["games"]] == [(game, "Ann 2, Bo 1")]
    client.do("undo")
    assert client.now["games"] == [] and not client.now["has_round_begun"]
    (client := Organiser(tmp_path)).do("redo")
    assert [line["score"] for line in client.now["games"]] == ["Ann 2, Bo 1"]
    client.do("undo")
    assert client.now["games"] == []
