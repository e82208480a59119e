"""Whatever is done with a game's photos, its names and its result stay with it."""

import pytest

from referee.io import store
from referee.reading.reader import Reader
from tests.batch.games import open_wins
from tests.web.organising import Organiser

PHOTOS = [f"a/{number}.jpg" for number in range(4)]


@pytest.fixture
def client(shoebox):
    """Ann destroyed every tank in `a`, and yet Bo is its named winner."""
    shoebox.add("a", *open_wins())
    shoebox.add("other", *open_wins())
    client = Organiser(shoebox.root)
    client.name("a", "Ann", "Bo")
    client.do("end-game", "a", winner="filled")
    return client


@pytest.fixture
def halves(shoebox):
    """One game, in the folders `a` and `b`."""
    first = shoebox.add("a", *open_wins())
    (second := shoebox.root / "b").mkdir()
    for name in ("2.jpg", "3.jpg"):
        (first / name).rename(second / name)
    return shoebox.root


@pytest.mark.parametrize(
    "batches", [[PHOTOS], [[photo] for photo in PHOTOS[::-1]], [[PHOTOS[n]] for n in (1, 3, 0, 2)]]
)
def test_a_game_that_is_left_out_comes_back_whole(client, same_as_score, batches):
    for photos in batches:
        client.do("move", "a", photos=photos, to="out")
    client = Organiser(client.desk.folder)
    (left_out,) = client.now["left_out"]
    assert client.points() == {}
    client.do("put-back", photo=left_out["photo"])
    assert [(game["result"], game["photos"]) for game in client.now["games"]] == [("Bo wins", 4), ("Open wins", 4)]
    assert same_as_score(client) == {"Bo": "1", "Ann": "0"}


def test_a_named_winner_outlasts_the_last_photo_and_what_is_typed_meanwhile_outlasts_its_return(client, same_as_score):
    for photo in (PHOTOS[3], PHOTOS[2]):
        client.do("move", "a", photos=[photo], to="out")
        assert client.results()["a"] == "Bo wins"
    client.name("a", "Ann", "Bob")
    for photo in PHOTOS[2:]:
        client.do("put-back", photo=photo)
        assert client.results()["a"] == "Bob wins"
    assert same_as_score(client) == {"Bob": "1", "Ann": "0"}


def test_a_player_is_renamed_in_a_game_that_is_left_out(client):
    client.name("other", "Bo", "Cy")
    client.do("move", "a", photos=PHOTOS, to="out")
    client.do("rename", player="Bo", text="Bob")
    client.do("put-back", photo=PHOTOS[0])
    assert client.points() == {"Bob": 2, "Ann": 0, "Cy": 0}


def test_undo_puts_every_file_back_as_it_was(client, shoebox):
    def stored():
        return [(store.read_corrections(game), store.read_settings(game)) for game in shoebox.root.glob("*/")]

    before = stored(), client.results()
    for to in ("out", "new", client.id_of("other")):
        client.do("move", "a", photos=PHOTOS[3:], to=to)
        client.do("undo")
        assert (stored(), client.results()) == before


def test_joined_halves_have_the_second_ones_names_and_winner(halves, shoebox, same_as_score):
    later = [photo for photo, seen in shoebox.known.items() if seen.file == "2.jpg"]
    own, shoebox.known[later[0]] = shoebox.known[later[0]], next(iter(shoebox.known.values()))  # alone, it is a map
    client = Organiser(halves)
    client.name("b", "Ann", "Bo")
    client.do("end-game", "b", winner="filled")
    client.name("a", "Cy", "")
    join = {"photos": ["b/2.jpg", "b/3.jpg"], "to": client.id_of("a")}
    assert "Cy in a, and Ann in b" in client.ask("move", "b", **join).json()["error"]
    client.name("a", "", "")
    shoebox.known[later[0]] = own
    client.do("move", "b", **join)
    assert client.results() == {"a": "Bo wins"}
    client.do("move", "a", photos=["b/2.jpg"], to=client.id_of("a"), place=0)  # its first photo is now in `b`
    client.do("move", "a", photos=["b/2.jpg"], to=client.id_of("a"), place=2)
    client.do("move", "a", photos=["a/1.jpg"], to="out")
    assert client.results() == {"a": "Bo wins"}
    (halves / "c").mkdir()
    (halves / "c" / "0.jpg").write_bytes(b"so that it is a batch")
    client.do("look-again")
    assert same_as_score(client) == {"Bo": "1", "Ann": "0"}


def test_time_that_was_called_on_the_first_half_goes_to_check(halves):
    client = Organiser(halves)
    client.do("end-game", "a", winner="time")
    client.do("move", "b", photos=["b/2.jpg", "b/3.jpg"], to=client.id_of("a"))
    assert "went on" in client.kinds()


@pytest.mark.parametrize(("photo", "read_again"), [(3, []), (2, ["0.jpg", "1.jpg", "3.jpg"])])
def test_leaving_out_one_photo_of_a_heap_reads_at_most_its_own_game_again(shoebox, monkeypatch, photo, read_again):
    def read(reader, pile, whole=Reader.read):
        return whole(reader, pile) if pile.is_settled else reader.sorted(pile)

    shoebox.add("heap", *open_wins() * 3)
    parts = [type("Part", (), {"numbers": range(at, at + 4), "reordered": False}) for at in (0, 4, 8)]
    monkeypatch.setattr("referee.sorting.split.games_among", lambda *_: parts)
    monkeypatch.setattr(
        "referee.reading.reader.ink_map_or_none", lambda _, entry: shoebox.read.append(entry.name) or True
    )
    monkeypatch.setattr(Reader, "read", read)
    client = Organiser(shoebox.root)
    assert len(client.now["games"]) == 3
    shoebox.read.clear()
    client.do("move", "heap (0)", photos=[f"heap/{photo}.jpg"], to="out")
    assert len(client.now["games"]) == len(Organiser(shoebox.root).now["games"]) == 3
    assert shoebox.read == read_again and [game["photos"] for game in client.now["games"]] == [3, 4, 4]
