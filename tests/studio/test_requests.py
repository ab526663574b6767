import http.client
import json
import mimetypes
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import pytest

from figureground.media.images import encode_png
from figureground.studio import uploads
from figureground.studio.commands import quote_for_powershell
from figureground.studio.documents import Export, Shelf
from figureground.studio.server import serving


@pytest.fixture(scope="module")
def ask(address):
    def ask(method, path, body=None, with_token=True, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body = json.dumps(body)
            named["Content-Type"] = "application/json"
        with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
            connection.request(method, urlsplit(address).path[:-1] * with_token + path, body, named)
            reply = connection.getresponse()
            return reply.status, reply.read()

    assert address.startswith("http://127.0.0.1:")
    return ask


def opened(ask, name, content):
    """The document's path, and its record."""
    path = (
        "/api/documents/"
        + json.loads(ask("POST", f"/api/documents?name={name}", content)[1])["key"]
    )
    return path, json.loads(ask("GET", path)[1])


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
    assert ask("GET", "/api/documents")[0] == 200
    assert ask("GET", "/api/documents", **headers)[0] == 403


@pytest.mark.parametrize("path", ["/", "/api/documents", "/guess/api/documents", "/main.js"])
def test_nothing_is_answered_without_the_token(ask, path):
    assert ask("GET", path, with_token=False)[0] == 403


def test_no_file_is_read_that_was_not_opened(ask, take):
    document, record = opened(ask, "a.mp4", take.read_bytes())
    plate = str(take.with_name("take_back.png"))
    for changes, status in [
        ({"plate": {"key": str(take.parent), "name": "take_back.png"}}, 400),
        ({"plate": {"key": "0" * 16, "name": plate}}, 404),
        ({"background": "colour", "colour": plate}, 400),
    ]:
        wanted = {"settings": record["settings"] | changes, "view": {}}
        assert ask("POST", f"{document}/picture", wanted)[0] == status
    assert ask("GET", f"{document}/files/..")[0] == 400
    assert ask("DELETE", "/api/documents/..")[0] == 400
    assert ask("GET", "/../app.py")[0] == 404
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{take}\n#EXT-X-ENDLIST\n"
    assert ask("POST", "/api/documents?name=a.m3u8", playlist)[0] == 422


def test_a_name_is_no_path_and_a_bad_upload_leaves_nothing(ask, scene):
    assert opened(ask, "../../a.png", encode_png(scene.room))[1]["name"] == "a.png"
    before = ask("GET", "/api/documents")[1]
    status, body = ask("POST", "/api/documents?name=holiday.jpg", b"junk")
    assert status == 422 and json.loads(body)["detail"].startswith("holiday.jpg: is not an image")
    assert ask("POST", "/api/documents?name=..", b"junk")[0] == 422
    assert ask("GET", "/api/documents")[1] == before
    assert not any(Path(json.loads(before)["folder"]).glob(".incoming*"))


def test_an_upload_over_the_limit_is_refused(ask, monkeypatch):
    path = "/api/documents?name=a.png"
    assert ask("POST", path, Content_Length=str(10**10))[0] == 413
    monkeypatch.setattr(uploads, "_MOST_IMAGE_BYTES", 10)
    assert ask("POST", path, iter([b"in chunks, ", b"unstated"]))[0] == 413


def test_scripts_are_scripts_whatever_the_system_says(address, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with urlopen(address + "main.js") as reply:
        assert reply.headers.get_content_type() == "text/javascript"


def test_a_real_person_is_clicked_away_by_the_shipped_networks(ask, real_frame):
    frame, truth = real_frame("two_at_a_webcam", 48)
    document, record = opened(ask, "two.png", encode_png(frame))
    clicked = {"settings": record["settings"], "place": {"x": 450, "y": 550}}
    settings = json.loads(ask("POST", f"{document}/person", clicked)[1])
    rgba = ask("POST", f"{document}/picture", {"settings": settings, "view": {}})[1]
    alpha = np.frombuffer(rgba, np.uint8).reshape(*truth.shape, 4)[..., 3]
    assert not alpha[:, :700].any() and alpha[:, 850:][truth[:, 850:] == 255].mean() > 240


def test_a_second_command_opens_its_file_in_the_running_studio(tmp_path, take):
    with serving(tmp_path) as first, serving(tmp_path, take) as second:
        assert second.was_running and second.address.startswith(f"{first.address}?document=")
        with urlopen(f"{first.address}api/documents") as reply:
            assert [one["name"] for one in json.load(reply)["documents"]] == ["take.mp4"]


def test_what_a_crash_leaves_is_cleared_and_a_damaged_record_is_spared(tmp_path, take):
    with serving(tmp_path, take):
        (document,) = Shelf(tmp_path)
    with document.editing() as record:
        record.exports.append(Export(key="1" * 16, name="a.webm", holds=""))
    document.place_for("1" * 16, "a.webm").touch()
    with serving(tmp_path):
        assert document.read().exports[0].state == "failed"
        assert {path.name for path in document.files()} == {"take.mp4", "take_back.png"}
    (document.folder / "document.json").write_text('{"version": 2}')
    with serving(tmp_path) as served, urlopen(f"{served.address}api/documents") as reply:
        assert json.load(reply)["documents"][0]["name"] == "take.mp4"
        assert len(document.files()) == 2


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and permissions")
def test_the_folder_is_private_and_ctrl_c_is_no_error(tmp_path):
    line = [sys.executable, "-m", "figureground", "studio", "--no-browser", "--folder", tmp_path]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as studio:
        assert studio.stderr.readline().startswith("The studio is at http://127.0.0.1:")
        studio.send_signal(signal.SIGINT)
        assert studio.stderr.read() == "" and studio.wait() == 0
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o700]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("--plate", "--plate"),
        ("take_1.mp4", "take_1.mp4"),
        ("10,20@1.5", "'10,20@1.5'"),
        ("#00b140", "'#00b140'"),
        ("$(calc) & it's\u2019.mp4", "'$(calc) & it''s\u2019\u2019.mp4'"),
    ],
)
def test_words_stay_text_in_powershell(word, quoted):
    assert quote_for_powershell(word) == quoted
