"""What the sections of a suite are built from."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)


def _number(value: Any) -> Any:
    """Keep 25 an integer, so that tables show a level as it was typed."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str) and "," in value:
        raise ValueError(f"{value!r} is not a number; write a list as [1, 2], a decimal as 0.5")
    if type(value) not in (int, float) or not abs(value) < 1e150:
        raise ValueError(f"expected a finite number, not {value!r}")
    return value


def as_list(value: Any) -> Any:
    """One value stands for a list of it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, list | tuple | range) else [value]


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


Number = Annotated[int | float, PlainValidator(_number), WithJsonSchema({"type": "number"})]
Levels = Annotated[
    list[Number],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=list[float] | float),
]
Text = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=list[str] | str)]


class BaseSection(BaseModel):
    """A mapping in a suite. It takes no keys but its fields."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, serialize_by_alias=True
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        """Take keys in any letter case, and a key with no value as not given."""
        if not isinstance(value, Mapping):
            return value
        keys = [str(key).lower() for key in value]
        if len(set(keys)) < len(keys):
            raise ValueError(f"{max(keys, key=keys.count)!r} is given twice")
        given = zip(keys, value.values(), strict=True)
        return {key: inner for key, inner in given if inner is not None}
