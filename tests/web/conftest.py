import pytest
from starlette.testclient import TestClient

from calibration.simulator.film import Film
from referee.vision.framing import Hints
from referee.web.app import make_app
from referee.web.disputes import Disputes
from referee.web.guard import Access
from referee.web.session import Session


@pytest.fixture(scope="session")
def film():
    return Film()


@pytest.fixture(scope="session")
def connect():
    """A referee on a folder, and a client that talks to it without a socket."""

    def connected(folder, access=None, rules=None):
        session = Session(folder, Hints(), rules or {})
        session.resume()
        client = TestClient(make_app(session, Disputes(Hints(), None), access or Access()), "http://localhost:8765")
        client.session = session
        return client

    return connected
