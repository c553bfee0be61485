"""What every table of a typed file shares: forgiving keys, numbers and choices."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)


def as_choice(text: Any) -> Any:
    """Forgive case, spaces and dashes in a value picked from a list."""
    return re.sub(r"[\s-]+", "_", text.strip().lower()) if isinstance(text, str) else text


def spelt(table: Iterable[str], key: str) -> str:
    """Return a key as a typed table has it, or as it is if the table lacks it."""
    return next((name for name in table if as_choice(name) == key), key)


def as_list(value: Any) -> Any:
    """Take a lone value for a list of one."""
    return value if isinstance(value, list) else [value]


def name_or_file(value: Any) -> str:
    """Tell a name picked from a list from a file, which has a dot in it."""
    return "<name>" if isinstance(value, str) and "." not in value else "<file>"


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", value.strip()):
        return value.replace(",", "")
    return value


CHOICE = BeforeValidator(as_choice)
Number = Annotated[float, BeforeValidator(_as_number), Field(allow_inf_nan=False)]
Amount = Annotated[Number, Field(ge=0)]
Positive = Annotated[Amount, Field(gt=0)]


class TomlTable(BaseModel):
    """A TOML table that refuses unknown keys, and forgives their case, spaces and dashes."""

    # A job uses few of the tables, and building all of their validators would slow its start.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        plain: dict[str, Any] = {}
        known = cls.model_fields
        for key, item in value.items():
            name = as_choice(key) if key not in known and as_choice(key) in known else key
            if name in plain:
                raise ValueError(f"{name} is given twice, in two spellings")
            plain[name] = item
        return plain
