"""Finding an item's output among the files that its authors released, by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product, takewhile
from pathlib import Path, PurePosixPath

from denoisebench_plugins.support.formats.reading import READERS

_ROLES = {"real", "noisy", "noise", "input"}
"""Words that mark a file as the noisy one of a pair, and which an output's name may lack."""
_POLYU_FIELDS = 6

_Words = tuple[str, ...]


class NamedOutputs:
    """An output has its item's name, between any words that all outputs begin or end with."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._words = {file: _words(name) for name, file in files.items()}
        self._exact: dict[_Words, list[Path]] = defaultdict(list)
        self._loose: dict[_Words, list[Path]] = defaultdict(list)
        bare = {file: _without_roles(words) for file, words in self._words.items()}
        before = _shared_start(list(bare.values()))
        after = _shared_start([words[::-1] for words in bare.values()])
        for file, words in bare.items():
            self._exact[self._words[file]].append(file)
            for core in set(_cores(words, before, after)):
                self._loose[core].append(file)

    def of(self, item: str) -> list[Path]:
        """The files that may be its output."""
        words = _words(item)
        return self._exact.get(words) or self._loose.get(_without_roles(words), [])

    def mentioning(self, item: str) -> list[Path]:
        """The files that have its name anywhere in theirs."""
        wanted = " ".join(_without_roles(_words(item)))
        return [
            file for file, words in self._words.items() if f" {wanted} " in f" {' '.join(words)} "
        ]


def polyu_name(stem: str) -> str:
    """The item that a file of PolyU holds. Its authors' names also give the exposure."""
    camera, _aperture, _shutter, iso, scene, *_, crop = stem.lower().split("_")
    return f"{camera}_iso{iso}_{scene}_{crop}"


def _words(name: str) -> _Words:
    suffix = PurePosixPath(name).suffix
    stem = name.removesuffix(suffix) if suffix.lower() in READERS else name
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", stem).casefold()))


def _without_roles(words: _Words) -> _Words:
    return tuple(word for word in words if word not in _ROLES)


def _shared_start(names: Sequence[_Words]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


def _cores(words: _Words, before: int, after: int) -> Iterator[_Words]:
    """What is left without some shared words. A number is never cut off: a_1 is not a's output."""
    for start, end in product(range(before + 1), range(len(words) - after, len(words) + 1)):
        neighbours = words[:start][-1:] + words[end:][:1]
        if start < end and not any(word.isdigit() for word in neighbours):
            yield words[start:end]
            if end - start >= _POLYU_FIELDS:
                yield _words(polyu_name("_".join(words[start:end])))
