"""Keeping the metadata of files that are made of chunks: RIFF, FLAC, PNG and JPEG.

Each function takes a file as it was and as an encoder has written it again, and gives the old
file with the new samples. No library keeps the chunks that it does not know.
"""

from collections.abc import Iterator, Sequence

_FLAC_SAMPLES = (0, 3)  # the stream's description, and the seek table
_PNG_SAMPLES = (b"IHDR", b"IDAT")
_PNG_BY_TYPE = (b"tRNS", b"bKGD", b"sBIT")  # written in terms of the depth and colour type


def riff_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The name and the whole bytes of each chunk of a WAV or WebP file."""
    at = 12
    while at + 8 <= len(data):
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        chunk = data[at : at + 8 + size]
        yield chunk[:4], chunk + bytes(size % 2)  # Each is padded to an even length.
        at += 8 + size + size % 2


def spliced_wav(old: bytes, new: bytes, *, keep_format: bool) -> bytes:
    """Markers, loops, tags and broadcast data are kept, as is the map of the channels."""
    fresh = dict(riff_chunks(new))
    replaced = (b"data", b"PEAK") if keep_format else (b"data", b"PEAK", b"fmt ", b"fact")
    body = b"WAVE" + b"".join(
        fresh.get(name, b"") if name in replaced else chunk for name, chunk in riff_chunks(old)
    )
    return b"RIFF" + len(body).to_bytes(4, "little") + body


def spliced_flac(old: bytes, new: bytes) -> bytes:
    """Tags, pictures and cue sheets are kept. Players do without the seek table."""
    start = old.index(b"fLaC")  # ID3 tags may come first.
    (before, _), (after, frames) = _flac_blocks(old[start:]), _flac_blocks(new)
    blocks = [after[0], *(block for block in before if block[0] not in _FLAC_SAMPLES)]
    blocks[-1][0] |= 0x80
    return b"".join([old[: start + 4], *blocks, frames])


def _flac_blocks(data: bytes) -> tuple[list[bytearray], bytes]:
    """The blocks of metadata, with none marked as the last, and what follows them."""
    blocks, at, is_last = [], 4, False
    while not is_last:
        block = bytearray(data[at : at + 4 + int.from_bytes(data[at + 1 : at + 4], "big")])
        is_last, block[0] = block[0] >= 0x80, block[0] & 0x7F
        blocks.append(block)
        at += len(block)
    return blocks, data[at:]


def png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The name and the whole bytes of each chunk of a PNG file."""
    at, name = 8, b""
    while name != b"IEND" and at < len(data):
        size, name = 12 + int.from_bytes(data[at : at + 4], "big"), data[at + 4 : at + 8]
        yield name, data[at : at + size]
        at += size


def spliced_png(old: bytes, new: bytes) -> tuple[bytes, list[str]]:
    """Also gives the chunks that were left out, as a wider type of pixel would make them wrong."""
    is_same_type = old[24:26] == new[24:26] or old[25] == new[25] == 3
    fresh = {
        kind: [chunk for name, chunk in png_chunks(new) if name == kind] for kind in _PNG_SAMPLES
    }
    chunks, lost = [old[:8]], []
    for name, chunk in png_chunks(old):
        if name in _PNG_SAMPLES:
            chunks += fresh.pop(name, [])
        elif is_same_type or name not in _PNG_BY_TYPE:
            chunks.append(chunk)
        elif name != b"tRNS":  # The transparent colour has become an alpha channel.
            lost.append(name.decode())
    end = 8 + sum(len(chunk) for _, chunk in png_chunks(old))
    return b"".join([*chunks, old[end:]]), lost


def spliced_jpeg(segments: Sequence[tuple[str, bytes]], new: bytes) -> bytes:
    """Put the old file's application segments and comments, as Pillow lists them, in the new."""
    start = 4 + int.from_bytes(new[4:6], "big") if new[2:4] == b"\xff\xe0" else 2
    kept = [
        bytes([0xFF, 0xFE if name == "COM" else 0xE0 + int(name[3:])])
        + (len(data) + 2).to_bytes(2, "big")
        + data
        for name, data in segments
        # These describe the old encoding, and the pictures that followed it.
        if not data.startswith((b"Adobe\0", b"MPF\0"))
    ]
    return b"".join([new[:2], *kept, new[start:]])
