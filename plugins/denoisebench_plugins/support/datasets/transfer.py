"""Downloading files over HTTP: what is tried again, and why a download failed."""

import logging
import os
import socket
import ssl
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import pooch
import requests
from requests.adapters import HTTPAdapter
from requests.exceptions import ChunkedEncodingError, ProxyError
from urllib3.exceptions import InvalidHeader, ProtocolError
from urllib3.util import Retry

_TIMEOUT = (3, 10)  # seconds to connect, and of silence after that
_LONGEST_WAIT = 30


class DownloadError(Exception):
    """A file cannot be had. The message is the cause."""


class _Retry(Retry):
    """Gives up if the server asks for a long wait, where urllib3 would sleep in silence."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = super().parse_retry_after(retry_after)
        except InvalidHeader:
            return 0
        if seconds > _LONGEST_WAIT:
            raise DownloadError(f"the server is busy, and asks for a wait of {seconds:.0f} s")
        return seconds


# With no network, waiting would not help, so connecting is retried once and at once.
_RETRY = _Retry(
    total=3,
    connect=1,
    other=1,
    backoff_factor=0.5,
    status_forcelist=(408, 500, 502, 503, 504),
    raise_on_status=False,
)


def download(url: str, checksums: Mapping[str, str], folder: Path) -> None:
    """Copy these files from below `url`. Only those with the right SHA-256 are kept."""
    pooch.get_logger().setLevel(logging.WARNING)  # or it prints a line for every file
    urls = {name: f"{url}/{quote(name)}" for name in checksums}
    # urllib3 retries until the headers have come, and Pooch retries a body that is cut or wrong.
    store = pooch.Pooch(folder, url, dict(checksums), urls, retry_if_failed=2)

    def fetch(name: str) -> None:
        if (folder / name).exists() and not os.access(folder / name, os.R_OK):
            (folder / name).unlink()
        store.fetch(name, downloader=_save)

    first, *rest = checksums
    try:
        fetch(first)  # alone, so that having no network is found out once
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(fetch, rest))
    except ChunkedEncodingError as error:
        raise DownloadError(_cause(error)) from error
    except OSError as error:
        raise DownloadError(f"cannot write to {folder}: {error.strerror or error}") from error
    except ValueError as error:
        raise DownloadError("the server sent a file with the wrong SHA256 checksum") from error


def _save(url: str, draft: str, _: object) -> None:
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            response = session.get(url, timeout=_TIMEOUT)
            response.raise_for_status()
    except ChunkedEncodingError:
        raise
    except (OSError, ValueError) as error:  # Pooch would retry these too, even a 404.
        raise DownloadError(_cause(error)) from error
    Path(draft).unlink()  # Only its owner may read Pooch's draft. A new file follows the umask.
    Path(draft).write_bytes(response.content)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return "the server answered 429, as it limits downloads; wait a few minutes"
        return f"the server answered {response.status_code} {response.reason}"
    *_, root = chain = list(_chain(error))
    detail = getattr(root, "strerror", None) or str(root)
    if isinstance(error, ProxyError):
        return f"the proxy failed: {detail}; check HTTPS_PROXY and HTTP_PROXY"
    match root:
        case ssl.SSLCertVerificationError():
            return (
                f"the server's certificate is not trusted: {root.verify_message}; "
                "REQUESTS_CA_BUNDLE can name a file of authorities to trust"
            )
        case socket.gaierror():
            return f"DNS cannot find the server: {detail}; is there a network?"
        case TimeoutError():
            return "the server timed out"
    if any(isinstance(each, ProtocolError) for each in chain):
        return "the connection kept dropping"
    return f"cannot reach the server: {detail}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error, and each that it wraps. urllib3 passes some as arguments, with no `from`."""
    while error is not None:
        yield error
        wrapped = (each for each in error.args if isinstance(each, BaseException))
        error = error.__cause__ or next(wrapped, error.__context__)
