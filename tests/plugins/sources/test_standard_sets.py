import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from denoisebench import InputError, Unavailable
from denoisebench_plugins.sources.standard_sets import bsd68, cbsd68, set12, train400
from denoisebench_plugins.support.datasets.downloads import Archive

FILES = {"a.png": b"first", "b.png": b"second", "c.png": b"third"}


@pytest.fixture
def archive():
    archive = Archive("toy", "owner/toy")
    vars(archive)["checksums"] = {
        name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()
    }
    return archive


@pytest.fixture
def mirror(monkeypatch):
    """A local server, with the `files` that it holds and the paths that it was `asked` for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            data = server.files.get(self.path.rpartition("/")[2])
            self.send_response(200 if data else 404)
            self.end_headers()
            self.wfile.write(data or b"")

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = dict(FILES), []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("DENOISEBENCH_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DENOISEBENCH_OFFLINE")
        yield server
        server.shutdown()


def test_only_the_items_asked_for_are_downloaded_and_only_once(archive, mirror):
    for _ in range(2):
        paths = archive.fetch({"a": "a.png", "c": "c.png"})
        assert [path.read_bytes() for path in paths.values()] == [b"first", b"third"]
    assert mirror.asked == ["/owner/toy/a.png", "/owner/toy/c.png"]


def test_a_damaged_cache_is_mended(archive, mirror):
    archive.fetch({"a": "a.png"})["a"].write_bytes(b"fir")
    assert archive.fetch({"a": "a.png"})["a"].read_bytes() == b"first"


def test_the_data_folder_comes_first(archive, mirror, tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/a.png").write_bytes(b"first")
    monkeypatch.setenv("DENOISEBENCH_DATA", str(tmp_path))
    assert archive.fetch({"a": "a.png"}) == {"a": tmp_path / "toy/a.png"}
    assert mirror.asked == []


@pytest.mark.parametrize(("served", "cause"), [(b"other", "SHA256"), (None, "404")])
def test_a_bad_download_is_not_kept(archive, mirror, served, cause):
    mirror.files["b.png"] = served
    with pytest.raises(Unavailable, match=f"toy lacks b .*{cause}"):
        archive.fetch({"a": "a.png", "b": "b.png"})
    assert [path.name for path in archive.cache.iterdir()] == ["a.png"]


def test_a_failing_server_is_asked_once(mirror):
    with pytest.raises(Unavailable, match="400 in all"):
        train400()
    assert len(mirror.asked) == 1


def test_offline_says_what_is_missing_and_how_to_supply_it(mirror, monkeypatch):
    monkeypatch.setenv("DENOISEBENCH_OFFLINE", "1")
    with pytest.raises(Unavailable, match=r"cameraman, peppers .*01.png, 03.png.*BENCH_DATA"):
        set12(items=["cameraman", "Peppers"])
    assert mirror.asked == []


def test_a_stand_in_is_never_scored(tmp_path, monkeypatch):
    (tmp_path / "set12").mkdir()
    (tmp_path / "set12/01.png").write_bytes(b"some other picture")
    monkeypatch.setenv("DENOISEBENCH_DATA", str(tmp_path))
    with pytest.raises(Unavailable, match=r"wrong checksum for 01\.png"):
        set12(items=["cameraman"])


def test_a_misspelt_item_is_an_error_even_with_no_data():
    with pytest.raises(InputError, match="choose from cameraman") as caught:
        set12(items=["camerman"])
    assert not isinstance(caught.value, Unavailable)


def test_the_real_sets(data_folder):
    assert [len(source().names) for source in (set12, bsd68, cbsd68)] == [12, 68, 68]
    assert cbsd68(items=[101085]).load("101085").shape == (481, 321, 3)
    crops = train400()
    (overlapping,) = crops.score_only
    assert (crops.load(overlapping)[:, 74:] == set12().load("starfish")[72:252, :106]).all()
