"""How a run was made."""

from collections.abc import Iterator

from denoisebench.api.text import counted, listed
from denoisebench.report.document import Statement
from denoisebench.report.sections import wording
from denoisebench.results.manifest import Manifest, MethodRecord, SourceRecord

_TUNING = {"held-out": ", tuned on held-out data", "oracle": ", tuned on the scored data (oracle)"}


def protocol(manifest: Manifest) -> Iterator[Statement]:
    """How the run was made, in enough detail to make it again."""
    for noise in manifest.noises:
        levels = listed(map(wording.compact, noise.levels), most=12, joint="or")
        yield Statement(
            f"{_call(noise.use, noise.params)}. The {wording.level_axis(noise)} is {levels}. "
            f"The seed is {manifest.seed}, with {counted(manifest.repeats, 'draw')} for "
            f"each item and level. Every denoiser gets the same noisy data, and "
            f"{'an estimate of the noise' if noise.blind else 'the truth about the noise'}"
            ", unless its entry says otherwise.",
            lead=f"Noise {noise.name}" if len(manifest.noises) > 1 else "Noise",
        )
    yield Statement(_scoring(manifest), lead="Scoring")
    metrics = [
        f"{_call(each.name, each.params)}, {each.better} is better" for each in manifest.metrics
    ]
    yield Statement(f"{'; '.join(metrics)}. The first one ranks.", lead="Metrics")
    yield from (Statement(_source(each), lead=f"Source {each.label}") for each in manifest.sources)
    # The points of a sweep share a label, and their names give the swept values.
    entries: dict[str, list[MethodRecord]] = {}
    for method in manifest.methods:
        entries.setdefault(method.label, []).append(method)
    yield from (Statement(_denoiser(each), lead=f"Denoiser {n}") for n, each in entries.items())
    for lead, facts in (("Versions", manifest.versions), ("Machine", manifest.machine)):
        yield Statement(", ".join(f"{name} {value}" for name, value in facts.items()), lead=lead)
    yield Statement(f"{manifest.created}, after {wording.duration(manifest.seconds)}.", "Finished")


def _scoring(manifest: Manifest) -> str:
    rules = manifest.protocol
    kinds = {kind for source in manifest.sources for kind in source.kinds}
    sentences = [f"tables give the {rules.average} of per-item scores."]
    if kinds - {"signal"}:
        border = counted(rules.crop_border, "pixel")
        sentences.append(
            f"The protocol {'clips' if rules.clip_noisy else 'does not clip'} noisy images. "
            "Estimates are "
            f"{'clipped to the data range' if rules.clip_estimate else 'not clipped'} and "
            f"{'rounded to 8 bits' if rules.round_8bit else 'not rounded'}, and "
            f"{f'a border of {border}' if rules.crop_border else 'no border'} is cropped."
        )
    if "signal" in kinds:
        sentences.append("Estimates of signals are scored as they are.")
    sentences.append("A time is the median for one call, without set-up or compilation.")
    return " ".join(sentences)


def _source(source: SourceRecord) -> str:
    text = f"{_call(source.use, source.params)}, {counted(len(source.items), 'item')}"
    if source.real_noise:
        text += " with real noise, to which none is added"
    if source.estimated:
        text += ". With no clean data, its scores are estimates, and tuning may see all its items"
    return " ".join(wording.sentence(part) for part in (text, source.citation) if part)


def _denoiser(points: list[MethodRecord]) -> str:
    first = points[0]
    shared = {
        name: value
        for name, value in first.params.items()
        if all(point.params.get(name) == value for point in points)
    }
    text = _call(first.use, shared) + _TUNING.get(first.tuning, "")
    return " ".join(wording.sentence(part) for part in (text, first.citation) if part)


def _call(use: str, params: dict[str, object]) -> str:
    return f"{use} ({wording.settings(params)})" if params else use
