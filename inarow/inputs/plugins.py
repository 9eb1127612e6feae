"""Imports a user's own code, named as `py:module:name`."""

import importlib
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

from inarow.errors import InputError

PREFIX = "py:"


def import_named(text: str, prefix: str = PREFIX) -> Any:
    """The object `name` in `module`, which is installed or lies in the working folder."""
    module_name, _, name = text.removeprefix(prefix).partition(":")
    if not all(part.isidentifier() for part in [*module_name.split("."), name]):
        raise InputError(f"{text!r} should read {prefix}module:name, as in {prefix}my_agent:act.")
    if str(Path.cwd()) not in sys.path:  # console scripts leave it out
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"Cannot import {text}: {error}.") from error
    if not hasattr(module, name):
        raise InputError(f"Cannot load {text}: {module_name} has no {name!r}.")
    return getattr(module, name)


def files_of(text: str) -> list[Path]:
    """Where the module in text such as `py:module:name` may lie. This imports nothing."""
    if len(parts := text.strip().split(":")) != 3:
        return []
    module = Path(*parts[1].split("."))
    places = f"{module}.py", module / "__init__.py"
    return [Path(folder, place) for folder in ["", *sys.path] for place in places]


def name_of(code: type | FunctionType) -> str:
    """The text by which `import_named` finds this class or function."""
    module, name = code.__module__, code.__qualname__
    if getattr(sys.modules.get(module), name, None) is not code:
        raise InputError(
            f"A config stores {name} by its name, as py:module:name. "
            "Define it at the top level of a module, a script or a notebook."
        )
    return f"{PREFIX}{module}:{name}"
