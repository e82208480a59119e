import socket
import ssl

import pytest
from cryptography import x509

from referee.model.errors import BadRequest
from referee.web import guard
from referee.web.certificate import self_signed
from referee.web.guard import Access
from referee.web.network import listening


@pytest.fixture
def client(connect, tmp_path):
    return connect(tmp_path)


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "example.test@localhost", "[", ""])
def test_a_foreign_host_is_refused(client, host):
    assert client.get("/api/state", headers={"host": host}).status_code == 403


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://localhost:9000", "https://localhost:8765"])
def test_a_foreign_origin_is_refused(client, origin):
    assert client.post("/api/new-game", headers={"origin": origin}).status_code == 403


def test_its_own_origin_is_not(client):
    assert client.post("/api/new-game", headers={"origin": "http://localhost:8765"}).status_code == 200


def test_another_site_can_link_to_the_page_but_not_embed_the_camera(client):
    def status(path, destination):
        return client.get(path, headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": destination}).status_code

    assert (status("/", "document"), status("/api/preview", "image")) == (200, 403)
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_with_a_token_every_request_needs_it(connect, tmp_path):
    client = connect(tmp_path, Access(token="sesame"))
    for path in (
        "/",
        "/static/main.js",
        "/api/state",
        "/api/phones",
        "/?token=wrong",
        "/?token=é",
        "/nowhere",
    ):
        assert client.get(path).status_code == 401
    assert client.post("/api/undo").status_code == 401
    assert "HttpOnly" in client.get("/?token=sesame").headers["set-cookie"]
    assert client.get("/api/state").status_code == 200


def test_the_size_limit_is_stated_and_holds_without_a_declared_length(client):
    too_much = b" " * (guard.FRAMES.most_bytes + 1)
    for content in (too_much, iter([too_much])):
        answer = client.post("/api/frame?camera=a", content=content)
        assert (answer.status_code, answer.json()["error"]) == (413, "That is too large: the limit is 8 MB.")


def test_photos_are_limited_in_rate_and_the_allowance_comes_back(client, monkeypatch):
    class Clock:
        now_s = 0.0

        def monotonic(self):
            return self.now_s

    monkeypatch.setattr(guard, "time", clock := Clock())
    statuses = [client.post("/api/photo", content=b"x").status_code for _ in range(guard.PHOTOS.burst + 1)]
    assert statuses == [422] * guard.PHOTOS.burst + [429]
    assert client.get("/api/state").status_code == 200
    clock.now_s += 1 / guard.PHOTOS.per_s
    assert client.post("/api/photo", content=b"x").status_code == 422


@pytest.mark.parametrize("path", ["/static/..%2Fapp.py", "/static/nothing.js", "/api/page/0", "/api/card/0", "/docs"])
def test_only_the_pages_own_files_are_served(client, path):
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("action", "content"),
    [
        ("tank", b"{"),
        ("tank", b'{"at_mm": [1e99, 0], "value": "open"}'),
        ("name", b"\xff"),
        ("frame", b""),
        ("undo", b""),
    ],
)
def test_nonsense_gets_a_reason(client, action, content):
    answer = client.post(f"/api/{action}", content=content)
    assert answer.status_code == 400 and answer.json()["error"]


def test_a_busy_port_is_an_error_only_if_it_was_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BadRequest, match="--port"):
            listening("127.0.0.1", port)
        with listening("127.0.0.1", None, port) as other:
            assert other.getsockname()[1] != port


def test_the_certificate_names_this_computer_and_loads(tmp_path):
    pem, _ = self_signed(["localhost", "127.0.0.1"])
    (tmp_path / "key.pem").write_bytes(pem)
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(tmp_path / "key.pem")
    names = x509.load_pem_x509_certificate(pem).extensions.get_extension_for_class(x509.SubjectAlternativeName)
    assert [str(name.value) for name in names.value] == ["127.0.0.1", "localhost"]


def test_a_starter_map_is_not_under_the_policy_that_blanks_safaris_viewer(client):
    answer = client.get("/maps/A4/meadow.pdf")
    assert answer.content.startswith(b"%PDF") and answer.headers["content-security-policy"] == "frame-ancestors 'none'"


def test_a_connection_sends_each_part_of_an_answer_at_once():
    with listening("127.0.0.1", 0) as port, socket.create_connection(port.getsockname()), port.accept()[0] as served:
        assert served.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
