"""YAML 1.2 as people save it, within limits that keep a hostile file harmless."""

import io
import re
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.parser import ParserError
from ruamel.yaml.scanner import ScannerError

from inarow.errors import InputError
from inarow.inputs.text_files import read_text

MAX_BYTES = 200_000
MAX_DEPTH = 10


def read_yaml(path: Path) -> dict[str, Any]:
    """The keys and values in a file."""
    return parse_mapping(read_text(path, MAX_BYTES), path)


def parse_mapping(text: str, path: Path) -> dict[str, Any]:
    """As `read_yaml`, given what the file holds."""
    data = parse_yaml(text, str(path))
    if not isinstance(data, dict):
        raise InputError(f"{path} should hold lines of 'key: value'.")
    return data


def parse_yaml(text: str, source: str) -> Any:
    """Plain data from `text`. `source` says where it came from, for errors."""
    # Tabs and no-break spaces come with pasted text, and mean nothing else in these files.
    spaced = text.expandtabs(4).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _check_limits(spaced)
        return YAML(typ="safe", pure=True).load(spaced)
    except (YAMLError, ValueError, TypeError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        line, problem = mark and mark.line + 1, getattr(error, "problem", None) or error
        if (
            isinstance(error, ParserError | ScannerError)
            and line
            and (tab := _stray_tab(text, line))
        ):
            line, problem = tab, "it is indented with a tab, and other lines with spaces"
        place = f", line {line}" if line and "\n" in text else ""
        raise InputError(f"Cannot read {source}{place}: {problem}.") from None


def to_yaml(data: Any) -> str:
    yaml, text = YAML(pure=True), io.StringIO()
    yaml.default_flow_style = None
    yaml.width = sys.maxsize  # a key that is folded over two lines cannot be read back
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(data, text)
    return text.getvalue()


def _stray_tab(text: str, line: int) -> int | None:
    """The last line up to `line` that is indented with a tab, if some are indented with spaces."""
    indents = re.findall(r"^([ \t]*(?=[^\s#])|).*$", text, re.MULTILINE)
    tabbed = [number for number, indent in enumerate(indents[:line], 1) if "\t" in indent]
    return tabbed[-1] if tabbed and any(" " in indent for indent in indents) else None


def _check_limits(text: str) -> None:
    depth = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.AliasEvent):
            raise ValueError("aliases (*name) are not supported; write the value out")
        if getattr(event, "tag", None):
            raise ValueError("tags (!name) are not supported")
        depth += isinstance(event, events.CollectionStartEvent)
        depth -= isinstance(event, events.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ValueError(f"values are nested more than {MAX_DEPTH} deep")
