import http.client
import json
import mimetypes
from contextlib import closing
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from figureground.media.images import encode_png
from figureground.studio import uploads
from figureground.studio.server import serving


@pytest.fixture(scope="module")
def ask():
    with serving(None, 0, 1) as address:

        def ask(method, path, body=None, with_token=True, **headers):
            with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
                named = {name.replace("_", "-"): value for name, value in headers.items()}
                connection.request(
                    method, urlsplit(address).path[:-1] * with_token + path, body, named
                )
                reply = connection.getresponse()
                return reply.status, reply.read()

        assert address.startswith("http://127.0.0.1:")
        yield ask


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "studio.example"},
        {"Origin": "http://studio.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(ask, headers):
    assert ask("GET", "/api/opened")[0] == 200
    assert ask("GET", "/api/opened", **headers)[0] == 403


def test_no_file_is_read_that_was_not_opened(ask, take):
    clip = json.loads(ask("POST", "/api/open/clip?name=a.mp4", take.read_bytes())[1])["key"]
    plate = take.with_name("take_back.png")
    assert ask("GET", f"/api/preview?clip={clip}&background={plate}")[0] == 409
    assert ask("GET", f"/api/preview?clip={clip}&plate={plate}")[0] == 409
    assert ask("GET", "/../app.py")[0] == 404
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{take}\n#EXT-X-ENDLIST\n"
    assert ask("POST", "/api/open/clip?name=a.m3u8", playlist)[0] == 422


def test_a_bad_upload_is_named_and_leaves_the_last_one_open(ask, scene):
    key = json.loads(ask("POST", "/api/open/photo?name=../a.png", encode_png(scene.room))[1])["key"]
    status, body = ask("POST", "/api/open/photo?name=holiday.jpg", b"junk")
    assert status == 422 and json.loads(body)["detail"].startswith("holiday.jpg: is not an image")
    assert ask("GET", f"/api/photo?photo={key}")[0] == 200
    assert ask("POST", f"/api/mask?photo={key}", b'{"box": [0, 0, 0, 0], "strokes": []}')[0] == 422


def test_an_upload_over_the_limit_is_refused(ask, monkeypatch):
    assert ask("POST", "/api/open/photo?name=a.png", Content_Length=str(10**10))[0] == 413
    monkeypatch.setattr(uploads, "_MOST_IMAGE_BYTES", 10)
    assert ask("POST", "/api/open/photo?name=a.png", iter([b"in chunks, ", b"unstated"]))[0] == 413


@pytest.mark.parametrize("path", ["/", "/api/opened", "/guess/api/opened", "/main.js"])
def test_nothing_is_answered_without_the_token(ask, path):
    assert ask("GET", path, with_token=False)[0] == 403


def test_scripts_are_scripts_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with serving(None, 0, 1) as address, urlopen(address + "main.js") as reply:
        assert reply.headers.get_content_type() == "text/javascript"
