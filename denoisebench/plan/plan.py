"""The plan: a suite with its sources opened and every remaining check made."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from denoisebench.api.columns import REAL_NOISE
from denoisebench.api.errors import InputError, Unavailable, did_you_mean
from denoisebench.api.kinds import Kind
from denoisebench.evaluation.sample import Protocol
from denoisebench.plan.scenario import Scenario
from denoisebench.plan.sources import Source, unscored
from denoisebench.processes.hosts import Hosts
from denoisebench.suite.contents import Contents, Spot, locate
from denoisebench.suite.crop import Crop
from denoisebench.suite.entry import Entry
from denoisebench.suite.load import Noise, Suite
from denoisebench.suite.problems import Problems
from denoisebench.suite.report import FigureSection

MAX_CASES = 2_000_000
MAX_PREVIEWS = 4


@dataclass(frozen=True)
class Plan:
    """A suite that is ready to run: its sources are open, and its cases can be listed."""

    suite: Suite
    sources: list[Source]
    denoisers: list[Entry]
    side_sources: dict[Entry, Source]
    """The sources that denoisers name to learn from or to be tuned on."""
    left_out: list[tuple[Kind, str, str]]

    @cached_property
    def scenarios(self) -> list[Scenario]:
        """Each source under each noise, in the order of the results."""
        settings, noises = self.suite.settings, self.suite.noises
        rules = settings.protocol.model_dump(exclude={"average"})
        is_all_blind = bool(noises) and all(noise.section.blind for noise in noises)
        scenarios = []
        for source in self.sources:
            own = _noises_on(source, self.suite)
            if source.has_real_noise or not own:
                scenarios.append(Scenario(source, None, 1, Protocol(is_all_blind, **rules)))
                continue
            for noise in own:
                protocol = Protocol(noise.section.blind, **rules)
                scenarios.append(Scenario(source, noise, settings.repeats, protocol))
        return scenarios

    @property
    def entries(self) -> list[Entry]:
        """Those that run in workers: the denoisers, the noises and the metrics."""
        return [*self.denoisers, *(noise.entry for noise in self.suite.noises), *self.suite.metrics]

    @cached_property
    def swept(self) -> list[str]:
        """The columns that swept parameters get in the results."""
        entries = [*(source.entry for source in self.sources), *self.entries]
        return list({column: None for entry in entries for column in entry.columns})

    @cached_property
    def contents(self) -> Contents:
        """All that the suite's `report` can name."""
        return Contents(
            [scenario.contents for scenario in self.scenarios],
            {name for each in self.denoisers for name in (each.name, each.label)},
            {each.denoiser for each in self.suite.settings.expect},
            [metric.name for metric in self.suite.metrics],
            [(kind, label) for kind, label, _ in self.left_out],
        )

    @cached_property
    def shown(self) -> dict[Spot, Crop | None]:
        """The samples that the report shows, each with a box around all its crops, if any."""
        scenarios = self.contents.scenarios
        unasked = (locate(FigureSection(), [scenario]) for scenario in scenarios[:MAX_PREVIEWS])
        boxes: dict[Spot, Crop | None] = dict.fromkeys(filter(None, unasked))
        for figure in self.suite.settings.report.figures:
            if spot := locate(figure, scenarios):
                box, crop = boxes.get(spot), figure.crop
                boxes[spot] = box.around(crop) if box and crop else box or crop
        return boxes

    @property
    def size(self) -> int:
        """The number of cases."""
        return sum(scenario.size for scenario in self.scenarios) * len(self.denoisers)


def make_plan(suite: Suite, hosts: Hosts | None = None) -> Plan:
    """Open a suite's sources and check them, refusing with every problem that there is."""
    problems, left_out = Problems(), list(suite.left_out)

    def opened(entry: Entry, purpose: str, kind: Kind, owner: Entry) -> Source | None:
        with problems.at(entry.location):
            try:
                source = Source(entry, suite.folder, suite.settings.seed, purpose, hosts)
                if purpose == "score":
                    _check_size(suite, [*sources, source])
                    source.summaries  # noqa: B018 - loading every item finds the bad ones
                return source
            except Unavailable as error:
                if not owner.optional:
                    raise
                left_out.append((kind, owner.name, str(error)))
        return None

    sources: list[Source] = []
    for entry in suite.sources:
        sources += filter(None, [opened(entry, "score", "source", entry)])
    side_sources: dict[Entry, Source] = {}
    denoisers = []
    for denoiser in suite.denoisers:
        needs = {"train": denoiser.train, "tune": denoiser.tuning and denoiser.tuning.data}
        for purpose, needed in needs.items():
            if needed and needed not in side_sources:
                if (source := opened(needed, purpose, "denoiser", denoiser)) is None:
                    break
                side_sources[needed] = source
        else:
            denoisers.append(denoiser)

    plan = Plan(suite, sources, denoisers, side_sources, left_out)
    for scenario in plan.scenarios:
        _check_levels(scenario, problems)
    for source in sources:
        _check_border(plan, source, problems)
        _check_held_out(plan, source, problems)
    if suite.denoisers:
        _check_expectations(plan, problems)
        if sources and not problems.found:
            problems.found += plan.contents.faults(suite.settings.report)
    problems.raise_any(suite.raw)
    if not sources or (not denoisers and any(kind == "denoiser" for kind, _, _ in left_out)):
        reasons = "".join(f"\n  {label}: {reason}" for _, label, reason in left_out)
        raise Unavailable(f"nothing is left to run without the optional entries:{reasons}")
    return plan


def _noises_on(source: Source, suite: Suite) -> list[Noise]:
    label = source.entry.label
    return [noise for noise in suite.noises if label in (noise.section.sources or [label])]


def _check_size(suite: Suite, sources: list[Source]) -> None:
    samples = 0
    for source in sources:
        levels = sum(len(noise.section.levels) for noise in _noises_on(source, suite))
        samples += len(source.names) * (levels * suite.settings.repeats or 1)
    size = samples * max(len(suite.denoisers), 1)
    if size > MAX_CASES:
        raise InputError(f"the suite reaches {size:,} cases, past the limit of {MAX_CASES:,}")


def _check_levels(scenario: Scenario, problems: Problems) -> None:
    noise = scenario.noise
    with problems.at((*noise.entry.location, noise.section.scale) if noise else ("noise",)):
        for item in scenario.source.summaries.values():
            scenario.sigma(max(scenario.levels), item)


def _check_border(plan: Plan, source: Source, problems: Problems) -> None:
    border = plan.suite.settings.protocol.crop_border
    images = (item for item in source.summaries.values() if item.layout != "signal")
    planes = (item.shape[1:] if item.layout == "volume" else item.shape[:2] for item in images)
    if any(min(plane) <= 2 * border for plane in planes):
        message = f"a border of {border} leaves nothing of an image in {source.name}"
        problems.add(("protocol", "crop_border"), message)


def _check_held_out(plan: Plan, scored: Source, problems: Problems) -> None:
    for entry, source in plan.side_sources.items():
        with problems.at(entry.location):
            first = next(unscored(source, source.names, scored))
            if source.purpose == "train" and first.clean is None:
                raise InputError(f"{source.name} has no clean data to learn from")
            if source.purpose == "tune" and scored.has_real_noise and first.noisy is None:
                raise InputError(f"{scored.name} has real noise, so it can only be tuned on pairs")
    for denoiser in plan.denoisers:
        is_folded = denoiser.tuning and denoiser.mode == "held-out" and denoiser.tuning.data is None
        if not is_folded or scored.is_synthetic or not scored.has_clean:
            continue
        if len({scored.summaries[name].sha256 for name in scored.names_for(denoiser)}) == 1:
            problems.add(
                (*denoiser.location, "tune"),
                f"{scored.name} has one distinct item to tune on, so none can be held out; "
                "name other data, as in `tune: {data: samples}`, or use `tune: oracle`",
            )


def _check_expectations(plan: Plan, problems: Problems) -> None:
    """A misspelt name would otherwise pass as "not checked"."""
    suite = plan.suite
    noises_on = Counter(scenario.source.name for scenario in plan.scenarios)
    known = {
        "source": {entry.name for entry in suite.sources},
        "noise": {REAL_NOISE, *(noise.entry.name for noise in suite.noises)},
        "denoiser": {denoiser.name for denoiser in suite.denoisers},
        "metric": {entry.name for entry in suite.metrics},
    }
    has_several = len(suite.sources) + sum(kind == "source" for kind, *_ in suite.left_out) > 1
    absent = tuple(label for _, label, _ in suite.left_out)
    for index, entry in enumerate(suite.settings.expect):
        if entry.source is None and has_several:
            problems.add(("expect", index), "'source' is needed, as the suite has several")
        if entry.noise is None and any(
            n > 1 for name, n in noises_on.items() if entry.source in (None, name)
        ):
            problems.add(("expect", index), "'noise' is needed, as the source gets several")
        for key, names in known.items():
            name = getattr(entry, key)
            is_free = key == "denoiser" and entry.check == "none"
            if name and name not in names and not name.startswith(absent) and not is_free:
                message = f"the suite has no {key} {name!r}; {did_you_mean(name, names)}"
                problems.add(("expect", index, key), message)
