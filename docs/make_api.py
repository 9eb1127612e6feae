"""Writes docs/api.md from the docstrings of all that inarow exports: `make api`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import inarow

PAGE = Path(__file__).with_name("api.md")


def page() -> str:
    names = sorted(inarow.__all__, key=str.lower)
    parts = [
        "# API",
        "All that `inarow` exports. `make api` writes this page from the docstrings.",
        ", ".join(f"[`{name}`](#inarow{name.lower()})" for name in names),
    ]
    for name in names:
        parts += [f"## inarow.{name}", *_described(name, getattr(inarow, name))]
    return "\n\n".join(parts) + "\n"


def _described(name: str, thing: Any) -> Iterator[str]:
    if inspect.ismodule(thing):
        yield from _paragraphs(thing)
        for member in thing.__all__:
            if callable(function := getattr(thing, member)):
                yield from _described(f"{name}.{member}", function)
    elif inspect.isclass(thing):
        if inspect.isfunction(start := vars(thing).get("__init__")) and _has_source(start):
            yield _signature(name, start)
        yield from _paragraphs(thing)
        if fields := _fields(thing):
            yield _code("\n".join(fields))
        for member, method in vars(thing).items():
            if not member.startswith("_") and inspect.isfunction(method) and method.__doc__:
                yield from _described(f"{name}.{member}", method)
            elif not member.startswith("_") and isinstance(method, property) and method.__doc__:
                yield f"`{name}.{member}`: {inspect.getdoc(method)}"
    else:
        yield _signature(name, thing)
        yield from _paragraphs(thing)


def _has_source(function: Any) -> bool:
    return "inarow" in function.__module__ and Path(function.__code__.co_filename).is_file()


def _signature(name: str, function: Any) -> str:
    """With its types as they are written, since `inspect` spells every alias out."""
    function = getattr(function, "py_func", function)
    (written,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(written, ast.FunctionDef)
    types = {
        node.arg: ast.unparse(node.annotation)
        for node in ast.walk(written.args)
        if isinstance(node, ast.arg) and node.annotation
    }
    parameters = [
        one.replace(annotation=_Verbatim(types[key]), default=_shown(one.default))
        for key, one in inspect.signature(function).parameters.items()
        if key in types
    ]
    returned = ast.unparse(written.returns) if written.returns else "None"
    line = f"{name}{inspect.Signature(parameters)}" + f" -> {returned}" * (returned != "None")
    unbroken = re.sub(r"(?<!,) | (?![*\w]+[:,] )", "\0", line)  # lines end between parameters
    lines = textwrap.fill(unbroken, 100, subsequent_indent="    ", break_on_hyphens=False)
    return _code(lines.replace("\0", " "))


class _Verbatim(str):
    __repr__ = str.__str__


def _shown(default: Any) -> Any:
    return _Verbatim(default.__name__) if inspect.isfunction(default) else default


def _fields(cls: type) -> list[str]:
    """The public attributes that a class declares, with their `#:` comments."""
    return re.findall(
        r"^    (#: .*|[a-z]\w*: .*)$", inspect.getsource(cls).split('"""', 2)[-1], re.M
    )


def _paragraphs(thing: Any) -> Iterator[str]:
    for paragraph in inspect.cleandoc(thing.__doc__).split("\n\n"):
        heading, _, body = paragraph.partition("\n")
        if heading.startswith(">>>"):
            yield _code(paragraph, "pycon")
        elif heading == "Args:":
            yield re.sub(r"^([*\w]+):", r"- `\1`:", textwrap.dedent(body), flags=re.M)
        else:
            yield f"Returns: {textwrap.dedent(body)}" if heading == "Returns:" else paragraph


def _code(text: str, language: str = "python") -> str:
    return f"```{language}\n{text}\n```"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
