"""`denoisebench denoise`: denoise one of the user's files."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from denoisebench import FloatArray


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise click.BadParameter(f"expected a finite number of at least 0, not {value}")
    return value


def _settings(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    params = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"expected NAME=VALUE, not {text!r}")
        if name in ("sigma", "noise", "data_range", "model", "train", "rng"):
            raise click.BadParameter(f"{name} is not a parameter of the denoiser")
        try:
            params[name] = json.loads(value)
        except ValueError:
            params[name] = value
    return params


@click.command()
@click.argument("source", metavar="IN", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--use",
    metavar="NAME",
    help="The denoiser; by default bm3d for images, wavelet for WAV and tv for other signals.",
)
@click.option(
    "--with",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_settings,
    help="Set one of the denoiser's parameters. May be repeated.",
)
@click.option(
    "--sigma",
    type=float,
    callback=_finite,
    help="The noise level, where 8- and 16-bit images run from 0 to 1; by default, estimated.",
)
@click.option("--sigma255", type=float, callback=_finite, help="The same, in 255ths.")
@click.option("--force", is_flag=True, help="Overwrite OUT if it exists.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    help="A column, channel or array to denoise, by name or by number from 1. May be repeated.",
)
@click.option(
    "--missing",
    type=click.Choice(["refuse", "skip"]),
    default="refuse",
    help="Refuse a signal with missing values, or skip them and leave them missing.",
)
@click.option("--delimiter", help="The character between a table's cells, or tab or space.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="A table's decimal mark.")
@click.option("--header", type=click.IntRange(0), help="The line that names the columns, or 0.")
@click.option("--encoding", default="utf-8", show_default=True, help="A table's text encoding.")
def denoise(
    source: Path,
    target: Path,
    *,
    use: str | None,
    params: Mapping[str, Any],
    sigma: float | None,
    sigma255: float | None,
    force: bool,
    **reading: Any,
) -> None:
    """Denoise one image, recording, table or array.

    OUT keeps the depth of IN, and its alpha, sampling rate, header and other columns.
    """
    from denoisebench import InputError
    from denoisebench_plugins.support.formats.document import Options
    from denoisebench_plugins.support.formats.reading import read

    if sigma255 is not None:
        if sigma is not None:
            raise InputError("give only one of --sigma and --sigma255")
        sigma = sigma255 / 255
    if target.exists() and not force:
        raise InputError(f"{target} exists; pass --force to overwrite it")
    document = read(source, Options(**reading))
    if target.suffix.lower() not in document.suffixes:
        endings = ", ".join(document.suffixes)
        raise InputError(f"{target}: to keep the format and depth of {source}, end it in {endings}")

    destination = target.absolute()  # The denoiser may change the working folder.
    try:
        # Written beside its target and then moved, so that a failure leaves no half of a file.
        with TemporaryDirectory(dir=destination.parent, prefix=".denoise-") as scratch:
            estimates = {}
            for name, values in document.parts.items():
                method = use or _default(values, source)
                estimates[name], used = _apply(method, params, values, sigma, document.value_range)
                click.echo(f"Denoised {name} with {method} at {used}.")
            document.write(estimates, Path(scratch, target.name))
            Path(scratch, target.name).replace(destination)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None
    click.echo(f"Wrote {target}.")


def _default(values: "FloatArray", source: Path) -> str:
    if values.ndim > 1:
        return "bm3d"
    return "wavelet" if source.suffix.lower() == ".wav" else "tv"


def _apply(
    method: str,
    params: Mapping[str, Any],
    values: "FloatArray",
    sigma: float | None,
    value_range: tuple[float, float] | None,
) -> tuple["FloatArray", str]:
    """Denoise values that are in a file's own units, and say which σ was used."""
    import numpy as np

    import denoisebench

    offset, scale = _image_scale(values, value_range) if values.ndim > 1 else (0.0, 1.0)
    # σ is in the file's own units, unless its depth gives it a scale.
    unit = 1.0 if value_range else scale
    present = ~np.isnan(values) if values.ndim == 1 else np.s_[:]
    y = (values[present] - offset) / scale
    # Gray saved as colour has the same noise thrice, which a colour method would take for detail.
    is_gray = y.ndim == 3 and bool((y == y[..., :1]).all())
    y = y[..., 0] if is_gray else y

    if sigma is not None and sigma > 1 and value_range and y.ndim > 1:
        raise denoisebench.InputError(f"images run from 0 to 1; did you mean --sigma255 {sigma:g}?")
    noise = (
        denoisebench.estimate_noise(y) if sigma is None else denoisebench.NoiseModel(sigma / unit)
    )
    data_range = value_range if y.ndim == 1 else (0.0, 1.0)
    try:
        estimate = denoisebench.denoise(method, y, noise=noise, data_range=data_range, **params)
    except denoisebench.Skip as reason:
        raise denoisebench.InputError(f"{method} does not apply: {reason}") from None

    result = values.copy()
    result[present] = (estimate[..., None] if is_gray else estimate) * scale + offset
    gray_levels = f" ({255 * noise.sigma:.3g}/255)" if value_range and y.ndim > 1 else ""
    kind = "" if noise.is_white_gaussian else f", for {noise.kind} noise"
    return (
        result,
        f"{'an estimated ' * (sigma is None)}σ of {noise.sigma * unit:.4g}{gray_levels}{kind}",
    )


def _image_scale(
    values: "FloatArray", value_range: tuple[float, float] | None
) -> tuple[float, float]:
    """The offset and scale that bring an image to the range of 0 to 1, which denoisers expect."""
    if value_range:
        return 0.0, value_range[1]
    low, high = float(values.min()), float(values.max())
    is_on_scale = low == high or (low > -2 and 0.1 < high < 3)  # noise overshoots the range
    return (0.0, 1.0) if is_on_scale else (low, high - low)
