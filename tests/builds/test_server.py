import http.client
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from trace_ui.builds.server import serve

NAVIGATE = {"Sec-Fetch-Mode": "navigate", "Accept": "text/html"}


@pytest.fixture
def site(tmp_path):
    root = tmp_path / "site"
    (root / "docs").mkdir(parents=True)
    files = {
        "index.html": "home",
        "docs/index.html": "docs",
        "about.html": "about",
        "é b.txt": "odd",
        "a.mp4": "0123456789",
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    (tmp_path / "site-secret.txt").write_text("secret")
    return root


@pytest.fixture
def get(site):
    with serve(site) as url, closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:

        def request(path, headers=None, method="GET"):
            connection.request(method, path, headers=headers or {})
            response = connection.getresponse()
            response.text = response.read().decode()
            response.client_port = connection.sock and connection.sock.getsockname()[1]
            return response

        yield request


@pytest.mark.parametrize(
    ("path", "headers", "status", "text"),
    [
        ("/", {}, 200, "home"),
        ("/?bug=a", {}, 200, "home"),
        ("/docs/", {}, 200, "docs"),
        ("/%C3%A9%20b.txt", {}, 200, "odd"),
        ("/about", NAVIGATE, 200, "about"),
        ("/settings/profile", NAVIGATE, 200, "home"),
        ("/settings/", NAVIGATE, 200, "home"),
        ("/users/jane.doe", NAVIGATE, 200, "home"),
        ("/typo.html", NAVIGATE, 404, ""),
        ("/missing.js", {}, 404, ""),
        ("/api/items", {"Sec-Fetch-Mode": "cors", "Accept": "text/html"}, 404, ""),
        ("/%00", {}, 404, ""),
        ("/" + "a" * 5000, {}, 404, ""),
        ("/", {"Host": "other.example"}, 403, ""),
    ],
    ids=lambda value: str(value)[:24],
)
def test_answers(get, path, headers, status, text):
    response = get(path, headers)
    assert (response.status, response.text) == (status, text)


def test_a_folder_redirects_to_its_slash_and_keeps_the_query(get):
    assert get("/docs?a=1").headers["Location"] == "./docs/?a=1"


@pytest.mark.parametrize(
    "path", ["/../site-secret.txt", "/%2e%2e/site-secret.txt", "/..%2fsite-secret.txt", "/..%5csite-secret.txt"]
)
def test_nothing_outside_the_folder_is_served(get, path):
    assert get(path).status == 404


def test_a_link_is_followed_only_within_the_folder(get, site):
    (site / "inside.html").symlink_to(site / "about.html")
    (site / "outside.txt").symlink_to(site.parent / "site-secret.txt")
    (site / "up").symlink_to(site.parent, target_is_directory=True)
    assert get("/inside.html").text == "about"
    assert [get(path).status for path in ("/outside.txt", "/up/site-secret.txt")] == [404, 404]
    assert get(f"/{site.parent.as_posix()}/site-secret.txt").status == 404


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.js", "text/javascript; charset=utf-8"),
        ("a.MJS", "text/javascript; charset=utf-8"),
        ("a.css", "text/css; charset=utf-8"),
        ("a.svg", "image/svg+xml"),
        ("a.wasm", "application/wasm"),
        ("a.json.gz", "application/gzip"),
        ("a.woff2", "font/woff2"),
        ("a.webm", "video/webm"),
    ],
)
def test_types(get, site, name, kind):
    (site / name).touch()
    assert get(f"/{name}").headers["Content-Type"] == kind


@pytest.mark.parametrize(
    ("asked", "status", "text", "given"),
    [
        ("bytes=2-4", 206, "234", "bytes 2-4/10"),
        ("bytes=7-", 206, "789", "bytes 7-9/10"),
        ("bytes=-2", 206, "89", "bytes 8-9/10"),
        ("bytes=8-99", 206, "89", "bytes 8-9/10"),
        ("bytes=10-", 416, "", "bytes */10"),
        ("bytes=0-1,4-5", 200, "0123456789", None),
    ],
)
def test_ranges(get, asked, status, text, given):
    response = get("/a.mp4", {"Range": asked})
    assert (response.status, response.text, response.headers["Content-Range"]) == (status, text, given)


def test_one_connection_serves_many_requests(get):
    responses = [get("/"), get("/missing.js"), get("/a.mp4", method="HEAD"), get("/about.html")]
    assert {response.client_port for response in responses} == {responses[0].client_port} != {None}
    assert responses[-1].text == "about"


def test_it_listens_on_loopback_and_closes_open_connections(site):
    with serve(site) as url:
        address = urlsplit(url)
        idle = socket.create_connection((address.hostname, address.port), timeout=10)
        idle.sendall(b"HEAD / HTTP/1.1\r\n\r\n")
        assert idle.recv(1000).startswith(b"HTTP/1.1 200")
    assert address.hostname == "127.0.0.1"
    with idle:
        assert idle.recv(1) == b""
