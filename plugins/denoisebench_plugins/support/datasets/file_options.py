"""The options that the sources `files`, `pairs` and `noisy` share, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, TypeAlias

from pydantic import FiniteFloat, NonNegativeInt, PositiveInt

from denoisebench import Dataset, InputError
from denoisebench_plugins.support.formats.data_file import FileLayout, ReadOptions

Size: TypeAlias = (
    PositiveInt | tuple[PositiveInt, PositiveInt] | tuple[PositiveInt, PositiveInt, PositiveInt]
)


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read files, and how to cut them into items.

    Args:
        layout: What arrays hold, where a file does not say: a `signal` in each column or row, an
            `image`, a `stack` of frames, or a `volume`.
        data_range: `[low, high]`, the least and greatest possible value in the file's units, such
            as `[0, 4095]` for 12 bits in a 16-bit file. By default, the range of an image's depth,
            0 to 1 for a float image, and −1 to 1 for sound. Images and volumes are scaled from it
            to 0 to 1. Signals keep their units, and need it for PSNR.
        gray: Convert colour to gray (BT.601), rounded to the file's depth.
        crop: Keep only this many central samples; a side, `[height, width]` or, for a volume,
            `[slices, height, width]`.
        window: Cut each file into items of this size, with no overlap, dropping what is left over.
        column: A table's column, a channel or an archive's array, by name or by number from 1;
            or a list of them. By default, a table's only column of numbers, and elsewhere all but
            axes, masks and settings.
        missing: Whether to `refuse` a signal with missing values, or `skip` them and close the gap.
            A sample that any file of an item lacks is skipped in all.
        delimiter: The character between cells, or `tab` or `space`; by default, detected.
        decimal: The decimal mark, `point` or `comma`; by default, detected.
        header: The line that names the columns, or 0 for none; by default, detected.
        encoding: The encoding of text files that have no byte-order mark.
    """

    layout: FileLayout | None = None
    data_range: tuple[FiniteFloat, FiniteFloat] | None = None
    gray: bool = False
    crop: Size | None = None
    window: Size | None = None
    column: str | int | list[str | int] | None = None
    missing: Literal["refuse", "skip"] = "refuse"
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    header: NonNegativeInt | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.data_range and self.data_range[0] >= self.data_range[1]:
            raise InputError(f"data_range: expected [low, high], not {list(self.data_range)}")

    @property
    def reading(self) -> ReadOptions:
        """Those that a format's reader takes."""
        columns = [self.column] if isinstance(self.column, str | int) else self.column or []
        return ReadOptions(
            columns=columns,
            missing=self.missing,
            delimiter=self.delimiter,
            decimal=self.decimal,
            header=self.header,
            encoding=self.encoding,
            layout=self.layout,
        )


def with_file_options(source: Callable[..., Dataset]) -> Callable[..., Dataset]:
    """Make each field of a source's first argument, its `FileOptions`, a parameter of the source.

    Suites are checked against a signature and `describe` prints a docstring, so both gain them.
    The source's docstring must end with its own `Args`.
    """
    shared = inspect.signature(FileOptions).parameters
    _, *own = inspect.signature(source).parameters.values()

    @wraps(source)
    def flattened(**params: Any) -> Dataset:
        options = FileOptions(**{name: params.pop(name) for name in shared if name in params})
        return source(options, **params)

    flattened.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    _, _, shared_args = (inspect.getdoc(FileOptions) or "").partition("Args:")
    flattened.__doc__ = (inspect.getdoc(source) or "") + shared_args
    return flattened
