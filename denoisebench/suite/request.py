"""What a section asks for, as plain data, so that resolving it need not wait for pydantic."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from denoisebench.components.component import Target


class TuningRequest(NamedTuple):
    """The fields of a `TuningSection`."""

    mode: Literal["held-out", "oracle"]
    per_item: bool
    ranges: Mapping[str, tuple[float, float]]
    choices: dict[str, Sequence[Any]]
    data: "Request | None"
    defaults: bool
    draws: int | None
    metric: str | None


class Request(NamedTuple):
    """The fields of any kind of `EntrySection` that bear on its entries."""

    use: Target
    params: dict[str, Any]
    label: str | None
    sweep: Mapping[str, Sequence[Any]] = {}
    optional: bool = False
    tune: TuningRequest | None = None
    train: "Request | None" = None
    stabilise: bool = False
    per_level: Mapping[float, Mapping[str, Any]] = {}

    @classmethod
    def of(cls, section: Any) -> "Request":
        """That of an `EntrySection`."""
        fields = {name: value for name, value in section if name in cls._fields}
        if train := fields.get("train"):
            fields["train"] = cls.of(train)
        if tune := fields.get("tune"):
            fields["tune"] = TuningRequest(**dict(tune))._replace(
                data=tune.data and cls.of(tune.data)
            )
        return cls(**fields)
