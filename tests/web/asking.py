"""What the tests of the routes share."""


def game_of(client):
    return client.get("/api/state").json()["game"]


def shots(client):
    return [call for call in game_of(client)["calls"] if call["kind"] == "shot"]


def verdicts(client):
    return [shot["verdict"] for shot in shots(client)]


def tank_states(client):
    return sorted(tank["state"] for tank in game_of(client)["board"]["tanks"])


def done(answer):
    assert answer.status_code == 200, answer.text
    return answer.json()["said"]


def overrule(client, shot, verdict, tank=None):
    said = {"photo": shot["photo"], "turn": shot["turn"], "verdict": verdict, "tank": tank}
    done(client.post("/api/overrule", json=said))
