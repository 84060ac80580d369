"""Finding the column, channel or array that the option `column` names."""

from collections.abc import Mapping, Sequence

from denoisebench import InputError


def position(column: str | int, names: Sequence[str], *, noun: str) -> int:
    """Find a column by its name, in any case, or by its number from 1."""
    found = [at for at, name in enumerate(names) if name == str(column)]
    if not found:
        found = [at for at, name in enumerate(names) if name.casefold() == str(column).casefold()]
    is_number = str(column).isdecimal() and 1 <= int(column) <= len(names)
    if isinstance(column, int) and is_number and found and column - 1 not in found:
        raise InputError(
            f"{column} may be the {noun} named '{column}' or {noun} number {column}; give a name "
            f"in quotes, from {menu(dict(enumerate(names)))}"
        )
    if len(found) == 1:
        return found[0]
    if is_number:
        return int(column) - 1
    if found:
        raise InputError(f"{len(found)} {noun}s are named {column!r}; choose by number")
    raise InputError(f"there is no {noun} {column!r}; choose from {menu(dict(enumerate(names)))}")


def menu(names: Mapping[int, str]) -> str:
    """List columns by number and name for a message."""
    entries = [
        f"{at + 1} ({name!r})" if name and name != str(at + 1) else str(at + 1)
        for at, name in names.items()
    ]
    return ", ".join(entries[:12]) + (", …" if len(entries) > 12 else "")
