import errno
import hashlib
import os
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from denoisebench import InputError, Unavailable
from denoisebench_plugins.sources.standard_sets import bsd68, cbsd68, set12, train400
from denoisebench_plugins.support.datasets import transfer
from denoisebench_plugins.support.datasets.downloads import Archive

FILES = {"a.png": b"first", "b.png": b"second", "c.png": b"third", "é #1?%41.png": b"fourth"}


@pytest.fixture
def archive():
    archive = Archive("toy", "owner/toy")
    vars(archive)["checksums"] = {
        name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()
    }
    return archive


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        data = self.server.files.get(unquote(self.path.rpartition("/")[2]))
        match self.server.faults.pop(0) if self.server.faults else None:
            case None:
                self.answer(200 if data else 404, data or b"")
            case "cut":
                self.answer(200, data[:2], {"Content-Length": len(data)})
            case "silent":
                self.rfile.read()
            case "dropped":
                pass
            case (status, wait):
                self.answer(status, b"", {"Retry-After": wait})
            case status:
                self.answer(status, b"")

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, which are noted and not taken."""
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    return waits


@pytest.fixture
def mirror(monkeypatch, waits):
    """A local server: its `files`, the `faults` of its next answers, and the paths `asked` for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.asked = dict(FILES), [], []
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


def test_file_names_are_quoted(archive, mirror):
    assert archive.fetch({"d": "é #1?%41.png"})["d"].read_bytes() == b"fourth"


@pytest.mark.parametrize("fault", [503, 502, "dropped", "cut", (429, "soon")])
def test_a_passing_fault_is_retried(archive, mirror, fault):
    mirror.faults = [fault, fault]
    assert archive.fetch({"a": "a.png"})["a"].read_bytes() == b"first"
    assert len(mirror.asked) == 3


def test_a_short_wait_is_taken_as_asked(archive, mirror, waits):
    mirror.faults = [(429, 7)]
    assert archive.fetch({"a": "a.png"})["a"].read_bytes() == b"first"
    assert waits == [7]


@pytest.mark.parametrize(
    ("fault", "attempts", "cause"),
    [
        (503, 4, "503 Service Unavailable"),
        (403, 1, "403 Forbidden"),
        (429, 1, "limits downloads.*Run again"),
        ((429, 3600), 1, "wait of 3600 s.*Run again"),
        ("dropped", 4, "kept dropping"),
        ("cut", 3, "kept dropping"),
    ],
)
def test_a_lasting_fault_is_named(archive, mirror, waits, fault, attempts, cause):
    mirror.faults = [fault] * 9
    with pytest.raises(Unavailable, match=cause):
        archive.fetch({"a": "a.png"})
    assert len(mirror.asked) == attempts
    assert sum(waits) <= 3
    assert not list(archive.cache.iterdir())


def test_a_timeout_is_named(archive, mirror, monkeypatch):
    monkeypatch.setattr(transfer, "_TIMEOUT", 0.02)
    mirror.faults = ["silent"] * 9
    with pytest.raises(Unavailable, match="timed out"):
        archive.fetch({"a": "a.png"})


def test_an_unknown_host_is_named(archive, mirror, monkeypatch):
    def look_up(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with pytest.raises(Unavailable, match="DNS cannot find the server"):
        archive.fetch({"a": "a.png"})


@pytest.mark.parametrize(
    ("variable", "cause"), [("http_proxy", "the proxy failed"), ("DENOISEBENCH_MIRROR", "reach")]
)
def test_a_dead_proxy_is_told_from_a_dead_server(archive, mirror, monkeypatch, variable, cause):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        if variable == "http_proxy":
            monkeypatch.setenv("no_proxy", "elsewhere.invalid")
        with pytest.raises(Unavailable, match=cause):
            archive.fetch({"a": "a.png"})


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_a_bad_certificate_is_named_and_can_be_trusted(archive, mirror, monkeypatch, tmp_path):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    mirror.socket = context.wrap_socket(mirror.socket, server_side=True)
    monkeypatch.setenv("DENOISEBENCH_MIRROR", f"https://127.0.0.1:{mirror.server_port}")
    with pytest.raises(Unavailable, match=r"certificate is not trusted: self.signed"):
        archive.fetch({"a": "a.png"})
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
    assert archive.fetch({"a": "a.png"})["a"].read_bytes() == b"first"


def test_a_full_disk_is_named(archive, mirror, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", write)
    with pytest.raises(Unavailable, match=r"cannot write to .*toy: No space left"):
        archive.fetch({"a": "a.png"})
    assert not list(archive.cache.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs a umask")
def test_those_who_share_the_cache_can_read_it(archive, mirror):
    usual = os.umask(0o007)
    try:
        file = archive.fetch({"a": "a.png"})["a"]
    finally:
        os.umask(usual)
    modes = [path.stat().st_mode & 0o777 for path in (file, *file.parents[:2])]
    assert modes == [0o660, 0o770, 0o770]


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
