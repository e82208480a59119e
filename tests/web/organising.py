"""What the tests of the desk share."""

from starlette.testclient import TestClient

from referee.web.desk.app import desk_app
from referee.web.desk.desk import Desk
from tests.web.asking import done

NAMES = ["<b>Ann</b>", 'Bo "B"', "=1+1", "Zoë"]


class Organiser(TestClient):
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.desk = Desk(folder)
        self.desk.resume()
        super().__init__(desk_app(self.desk), "http://localhost:8765", client=("127.0.0.1", 1))

    def phone(self, scheme="http"):
        """The same desk, as another machine meets it. No socket is opened."""
        return TestClient(self.app, f"{scheme}://localhost:8765", client=("phone", 1))

    @property
    def now(self):
        self.desk.library.catch_up()
        return self.get("/api/state").json()

    def do(self, route, game=None, **said):
        return done(self.ask(route, game, **said))

    def ask(self, route, game=None, **said):
        self.desk.library.catch_up()
        return self.post(f"/api/{f'games/{self.id_of(game)}/' if game else ''}{route}", json=said)

    def id_of(self, game):
        return next(line["id"] for line in self.now["games"] if line["name"] == game)

    def points(self, period="standings"):
        return {row["player"]: row["points"] for row in self.now[period]}

    def pair(self):
        """Two tables."""
        self.do("players", text="\n".join(NAMES))
        self.do("pair", after=0)
        return self

    def name(self, game, *names):
        for side, name in zip(("open", "filled"), names, strict=True):
            self.do("name", game, side=side, name=name)

    def drop(self, files):
        drop = self.post("/api/drops").json()["drop"]
        for path, content in files:
            assert self.post(f"/api/drops/{drop}/file", params={"path": path}, content=content).status_code == 200
        return self.post(f"/api/drops/{drop}/done").json()["unused"]

    def results(self):
        return {game["name"]: game["result"] for game in self.now["games"]}

    def kinds(self):
        return [item["kind"] for item in self.now["queue"]]
