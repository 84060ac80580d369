"""Finding the files of a data set or a network: in the data folder, in the cache, or upstream."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from denoisebench import Unavailable, cache_folder, is_offline
from denoisebench_plugins.support.datasets.choosing import listing

_UPSTREAM = "https://raw.githubusercontent.com"
DNCNN_REPOSITORY = "cszn/DnCNN/e93b27812d3ff523a3a79d19e5e50d233d7a8d0a"
FFDNET_REPOSITORY = "cszn/FFDNet/e787f46df2f374ff3591186706229cb9a0591fea"


@dataclass(frozen=True)
class Archive:
    """Files of data or weights, each pinned by its SHA-256 so that no stand-in passes for it."""

    name: str
    location: str
    """The folder's address below the upstream host."""

    @cached_property
    def checksums(self) -> dict[str, str]:
        text = (files(__package__) / f"checksums/{self.name}.txt").read_text(encoding="utf-8")
        lines = (line.split(maxsplit=1) for line in text.splitlines())
        return {file: checksum for checksum, file in lines}

    @property
    def url(self) -> str:
        return f"{(os.environ.get('DENOISEBENCH_MIRROR') or _UPSTREAM).rstrip('/')}/{self.location}"

    @property
    def cache(self) -> Path:
        return cache_folder() / "downloads-v1" / self.name

    def fetch(self, wanted: Mapping[str, str]) -> dict[str, Path]:
        """Given each item's file name, find or download its file."""
        supplied = os.environ.get("DENOISEBENCH_DATA")
        folders = [Path(supplied).expanduser() / self.name] if supplied else []
        folders.append(self.cache)
        paths = {item: self._find(file, folders) for item, file in wanted.items()}
        if missing := {item: wanted[item] for item, path in paths.items() if path is None}:
            if is_offline():
                raise self._unavailable(missing, folders, "downloads are off")
            self._download(missing, folders)
        return {item: path or self.cache / wanted[item] for item, path in paths.items()}

    def _find(self, file: str, folders: list[Path]) -> Path | None:
        for path in (folder / file for folder in folders):
            if os.access(path, os.R_OK) and path.is_file():
                with path.open("rb") as stream:
                    if hashlib.file_digest(stream, "sha256").hexdigest() == self.checksums[file]:
                        return path
        return None

    def _download(self, missing: Mapping[str, str], folders: list[Path]) -> None:
        from denoisebench_plugins.support.datasets.transfer import DownloadError, download

        checksums = {file: self.checksums[file] for file in missing.values()}
        try:
            download(self.url, checksums, self.cache)
        except DownloadError as error:
            raise self._unavailable(missing, folders, f"the download failed: {error}") from error

    def _unavailable(
        self, wanted: Mapping[str, str], folders: list[Path], reason: str
    ) -> Unavailable:
        missing = {item: file for item, file in wanted.items() if not self._find(file, folders)}
        if altered := [file for file in missing.values() if os.access(folders[0] / file, os.R_OK)]:
            reason = f"wrong checksum for {listing(altered)} in {folders[0]}, and {reason}"
        return Unavailable(
            f"{self.name} lacks {listing(missing)} ({reason}). Run again when downloads work, or "
            f"copy {listing(missing.values())} from {self.url}/ into a folder {self.name}/ and set "
            "DENOISEBENCH_DATA to the folder above that."
        )
