"""Numbers and names as every part of a report writes them."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.statistics import Average
from denoisebench.api.text import counted, listed, significant, spelled
from denoisebench.report.document import Cell
from denoisebench.results.manifest import Manifest, MethodRecord, MetricRecord, NoiseRecord

ABSENT = "–"
ABOUT = "≈"
"""Before a score that was estimated with no clean data."""

_ABBREVIATION = re.compile(r"(ms-)?(p?snr|[df]?ssim|[nr]*mse|mae|lpips|niqe|sure)(-y)?(?=$|[-_ ])")
"""Those that the field writes in capitals."""
_SCALES = {
    "sigma": ("σ = {}", "noise σ"),
    "sigma255": ("σ = {}", "noise σ (gray levels of 255)"),
    "variance": ("σ² = {}", "noise variance σ²"),
    "snr_db": ("SNR {} dB", "input SNR (dB)"),
    "peak": ("peak {}", "peak (photons)"),
}


def compact(value: float, digits: int = 6) -> str:
    """A number with no trailing zeros."""
    return _typeset(f"{value:.{digits}g}")


def score(value: float, unit: str, *, like: float | None = None, digits: int | None = None) -> str:
    """With `digits` decimals, or two for dB, or about four significant digits of it or `like`."""
    size = abs(value if like is None else like)
    if digits is not None:
        return _typeset(f"{value:z.{digits}f}")
    if unit == "dB":
        return _typeset(f"{value:z.2f}")
    if 0.01 <= size < 1:
        return _typeset(f"{value:z.4f}")
    if 1e-3 <= size < 1e5:
        return _typeset(f"{value:z.{max(0, 3 - math.floor(math.log10(size)))}f}")
    if like is not None or value == 0:
        return compact(value, 2)
    return _typeset(f"{value:.3e}")


def margin(value: float, unit: str) -> str:
    """A difference between scores, which is never rounded to zero."""
    if unit != "dB":
        return compact(significant(value, 2))
    return score(value, unit) if abs(value) >= 0.005 else compact(value, 1)


def estimate_cell(estimate: Average, unit: str, digits: int | None = None) -> Cell:
    """An average with its interval."""
    value, low, high = float(estimate.value), float(estimate.low), float(estimate.high)
    written = partial(score, unit=unit, digits=digits)
    if math.isnan(low):
        aside = ""
    elif math.isclose(high - value, value - low, rel_tol=1e-3, abs_tol=1e-12 * abs(low)):
        aside = "±" + written(high - value, like=value)
    else:
        aside = f"({written(low)} to {written(high)})"
    return Cell(written(value), aside)


def time_unit(seconds: float) -> tuple[float, str]:
    """A unit that suits a time, after how many of it make a second."""
    return (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")


def duration(seconds: float) -> str:
    """A time to two digits, with its unit."""
    factor, unit = time_unit(significant(seconds, 2))
    return ABSENT if math.isnan(seconds) else f"{compact(significant(seconds * factor, 2))} {unit}"


def method_name(method: MethodRecord) -> str:
    """A method's name, marked if it is an oracle."""
    name = method.display or method.name
    if method.tuning != "oracle":
        return name
    return f"{name} (oracle per item)" if method.tuned_per_item else f"{name} (oracle)"


def denoiser_name(manifest: Manifest, name: str) -> str:
    """As `method_name`, for a name that need not be one of the run's methods."""
    found = (method_name(each) for each in manifest.methods if each.name == name)
    return next(found, manifest.report.names.get(name, name))


def quoted_name(manifest: Manifest, name: str) -> str:
    """The name of a method whose scores come from elsewhere."""
    return f"{denoiser_name(manifest, name)} (quoted)"


def metric_title(metric: MetricRecord) -> str:
    """What every heading and sentence calls a metric, as in "PSNR" or "SNR gain"."""
    found = _ABBREVIATION.match(metric.name)
    title = metric.display or metric.name
    if found and not metric.display:
        title = found[0].upper() + re.sub(r"^[-_]", " ", metric.name[found.end() :])
    return f"estimated {title}" if metric.estimated else title


def metric_named(manifest: Manifest, name: str, source: str) -> MetricRecord:
    """The metric that has this column, marked if its scores on this source are estimates."""
    metric = next(each for each in manifest.metrics if each.name == name)
    estimated = any(each.estimated for each in manifest.sources if each.label == source)
    return metric.model_copy(update={"estimated": estimated})


def metric_name(metric: MetricRecord) -> str:
    """A metric's title with its unit."""
    return with_unit(metric_title(metric), metric.unit)


def with_unit(quantity: str, unit: str) -> str:
    """As in "PSNR (dB)"."""
    return f"{quantity} ({unit})" if unit else quantity


def gap_name(scores: Scores, gap: Gap) -> str:
    """As in "gap to mmse (dB)"."""
    return with_unit(f"gap to {method_name(scores.methods[gap.optimum])}", gap.unit)


def scenario_name(manifest: Manifest, source: str, noise: str) -> str:
    """A source's label, with its noise if the run has several."""
    source = next((each.display for each in manifest.sources if each.name == source), "") or source
    noise = next((each.display for each in manifest.noises if each.name == noise), "") or noise
    return f"{source}, {noise} noise" if len(manifest.noises) > 1 else source


def title(scores: Scores) -> str:
    """As `scenario_name`, for these scores."""
    return scenario_name(scores.manifest, scores.source.name, scores.noise)


def level_name(manifest: Manifest, noise: str, *levels: float) -> str:
    """As in "σ = 15 and 25"."""
    added = manifest.noise_named(noise)
    return _SCALES[added.scale][0].format(listed(map(compact, levels))) if added else "real noise"


def level_of(scores: Scores, *levels: float) -> str:
    """As `level_name`, under the noise of these scores."""
    return level_name(scores.manifest, scores.noise, *levels)


def level_axis(noise: NoiseRecord | None) -> str:
    """What the levels measure."""
    return _SCALES[noise.scale][1] if noise else "noise level"


def span(ends: Iterable[str]) -> str:
    """From one end to the other, or the one value if they read the same."""
    return " to ".join(dict.fromkeys(ends))


def counts(numbers: NDArray[np.intp], noun: str = "") -> str:
    """As in "3 items" or "2 to 9 items". Zeros are passed over."""
    least, most = int(numbers[numbers > 0].min()), int(numbers.max())
    last = counted(most, noun) if noun else f"{most:,}"
    return last if least == most else f"{least:,} to {last}"


def cited(text: str, citation: str) -> str:
    """A sentence that ends in its citation, if it has one."""
    return f"{text} ({citation.strip().rstrip('.')})." if citation else f"{text}."


def sentence(text: str) -> str:
    """Text with a full stop."""
    text = text.strip()
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def setting(value: Any, digits: int = 6) -> str:
    """A parameter's value."""
    if isinstance(value, float):
        return compact(significant(value, digits))
    return spelled(value)


def settings(params: Mapping[str, Any]) -> str:
    """As in "tau = 0.1, mode = soft"."""
    return ", ".join(f"{name} = {setting(value)}" for name, value in params.items())


def _typeset(number: str) -> str:
    number = number.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    number = number.replace("inf", "∞").replace("nan", ABSENT)
    return "−" + number[1:] if number.startswith("-") else number
