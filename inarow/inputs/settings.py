"""The base of every section of a config: strict about keys, relaxed about how numbers are typed."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from types import FunctionType
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from inarow.errors import InputError, suggestion
from inarow.inputs import plugins


class Settings(BaseModel):
    """Immutable settings. An unknown key, NaN or infinity is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_flags_as_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        wanted = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and wanted in (int, float, int | None, float | None):
            raise ValueError("expected a number")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any], section: str = "") -> Self:
        """Check `values`, with errors that give each faulty key in full, under `section`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            prefix = f"{section}." if section else ""
            known = [prefix + key for key in _keys(cls, values)]
            problems = (_describe(problem, prefix, known) for problem in _causes(error)[:5])
            raise InputError("\n".join(problems)) from None


def _causes(error: ValidationError) -> list[Any]:
    """Without the claim that a list is too short because a bad item of it does not count."""
    holders = {problem["loc"][:-1] for problem in error.errors()}
    return [p for p in error.errors() if not (p["type"] == "too_short" and p["loc"] in holders)]


def _keys(model: type[BaseModel], values: Mapping[str, Any]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        section = type(values[name]) if isinstance(values.get(name), Settings) else field.annotation
        if isinstance(section, type) and issubclass(section, BaseModel):
            yield from (f"{name}.{key}" for key in _keys(section, {}))


def _describe(problem: Mapping[str, Any], prefix: str, known: list[str]) -> str:
    key = prefix + ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        misplaced = [name for name in known if name.endswith(f".{problem['loc'][-1]}")]
        siblings = [name for name in known if name.rpartition(".")[0] == key.rpartition(".")[0]]
        offered = get_close_matches(key.lower(), known) or siblings
        hint = f"Did you mean {misplaced[0]!r}?" if misplaced else suggestion(key, offered)
        return f"Unknown key {key!r}. {hint}"
    if problem["type"] == "missing":
        return f"The key {key!r} is missing."
    if not key:  # a fault between keys, which its message names
        return problem["msg"].removeprefix("Value error, ") + "."
    if problem["type"] == "value_error" and isinstance(problem["input"], Mapping):  # in a section
        return f"In {key.removesuffix('.')!r}: {_clause(problem['msg'])}."
    reason = "expected keys and values" if problem["type"] == "model_type" else problem["msg"]
    return f"Bad value {problem['input']!r:.60} for {key!r}: {_clause(reason)}."


def _clause(sentence: str) -> str:
    plain = sentence.removeprefix("Value error, ").rstrip(".")
    return plain[:1].lower() + plain[1:]


def as_data(value: Any) -> Any:
    """A copy of a value from Python, with arrays as lists, and classes and functions by name."""
    if isinstance(value, type | FunctionType):
        return plugins.name_of(value)
    if isinstance(value, Mapping):
        return {as_data(key): as_data(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [*map(as_data, value)]
    return value.tolist() if hasattr(value, "tolist") else value


def flattened(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key."""
    for key, value in section.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
