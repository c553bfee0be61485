"""Checking a parsed TOML file against its model, with faults put in plain words."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from siteanalysis.errors import InputError, did_you_mean
from siteanalysis.schema.toml_table import as_choice

_Model = TypeVar("_Model", bound=BaseModel)
_SHOULD_BE = {
    "bool_parsing": "it should be true or false",
    "bool_type": "it should be true or false",
    "date_from_datetime_parsing": "it should be a date, as 2027-05-15",
    "list_type": "it should be a list; for tables, write the heading as [[name]]",
    "float_parsing": "it should be a plain number, with no unit",
    "float_type": "it should be a number",
    "model_type": "it should be a table, or for a layer a path in quotes",
    "path_type": "it should be a path in quotes",
    "string_type": "it should be text in quotes",
}


def validated(model: type[_Model], data: dict[str, Any], path: Path) -> _Model:
    """Check a parsed file against its model, and name every fault in one message."""
    try:
        return model.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        faults = [_explain(model, data, fault) for fault in error.errors()]
        listed = faults[0] if len(faults) == 1 else "".join(f"\n  {fault}" for fault in faults)
        raise InputError(f"{path}: {listed}") from None


def sound_part(model: type[_Model], data: dict[str, Any], path: Path) -> tuple[_Model, list[str]]:
    """Return a file without the keys that are at fault, and the faults."""
    faults: list[str] = []
    data = {
        as_choice(key) if as_choice(key) in model.model_fields else key: v
        for key, v in data.items()
    }
    while True:
        try:
            return model.model_validate(data, context={"folder": path.parent}), faults
        except ValidationError as error:
            errors = error.errors()
        # Faults that come of leaving keys out are not the file's.
        faults = faults or [_explain(model, data, fault) for fault in errors]
        rest = _without(data, errors[0]["loc"])
        data = {} if rest == data else rest


def _without(data: dict[str, Any], location: tuple[int | str, ...]) -> dict[str, Any]:
    """Leave out a key of a table, or else the table, or else everything."""
    table = data.get(str(location[0])) if location else None
    if isinstance(table, dict) and location[1:]:
        rest = {k: v for k, v in table.items() if as_choice(k) != as_choice(location[1])}
        if len(rest) < len(table):
            return data | {str(location[0]): rest}
    return {key: value for key, value in data.items() if location and key != location[0]}


def _place(data: Any, location: tuple[int | str, ...]) -> str:
    """Write where a value is, naming the items of a list as the file does."""
    words = ""
    for key in location:
        if isinstance(key, str):
            words += "" if key[:1] in "<[" else f".{key}"
            data = data.get(key) if isinstance(data, dict) else data
        elif isinstance(data, list) and key < len(data):
            data = data[key]
            name = data.get("name") if isinstance(data, dict) else None
            words += f"[{name or key + 1}]"
    return words.removeprefix(".")


def _explain(model: type[BaseModel], data: Any, fault: ErrorDetails) -> str:
    keys = [key for key in fault["loc"] if isinstance(key, str) and key[:1] not in "<["]
    name = _place(data, fault["loc"])
    if fault["type"] == "extra_forbidden":
        return f"unknown key '{name}'.{_nearest_key(model, keys)}"
    if fault["type"] == "missing":
        missing = "missing a value" if isinstance(fault["loc"][-1], int) else "missing"
        return f"'{name}' is {missing}. Add it."
    reason = _SHOULD_BE.get(fault["type"], fault["msg"])
    reason = reason.removeprefix("Value error, ").replace("Input should", "it should")
    if fault["type"] == "value_error" and isinstance(fault["input"], dict):
        return f"'{name}': {reason}."
    given = json.dumps(fault["input"], default=str, ensure_ascii=False)[:80]
    return f"'{name}' is {given}, but {reason}."


def _known_keys(annotation: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (*above, name)
            yield from _known_keys(field.annotation, (*above, name))
    for part in get_args(annotation):
        yield from _known_keys(part, above)


def _nearest_key(model: type[BaseModel], keys: list[str]) -> str:
    known = list(_known_keys(model))
    siblings = [key[-1] for key in known if list(key[:-1]) == keys[:-1]]
    homes = [key[0] for key in known if len(key) == 2 and key[1] == keys[-1]]
    if homes:
        return f" It belongs under [{homes[0]}]."
    return did_you_mean(keys[-1], siblings) or f" The keys here are: {', '.join(siblings)}."
