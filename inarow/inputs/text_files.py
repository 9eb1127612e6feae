"""A user's text file, within limits that are checked before it can fill the memory."""

from pathlib import Path

from inarow.errors import InputError

MAX_BYTES, MAX_LINES, MAX_LINE_LENGTH = 250_000_000, 1_000_000, 100_000


def read_text(path: Path, max_bytes: int) -> str:
    """UTF-8, with or without a BOM, and with any line endings."""
    too_long = InputError(f"{path} has more than {max_bytes:,} bytes, the limit.")
    try:
        if path.stat().st_size > max_bytes:
            raise too_long
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > max_bytes:  # a pipe has no size
        raise too_long
    return text


def read_lines(path: Path) -> list[str]:
    text = read_text(path, MAX_BYTES)
    lines = text.removesuffix("\n").split("\n", MAX_LINES) if text else []
    if len(lines) > MAX_LINES:
        raise InputError(f"{path} has more than {MAX_LINES:,} lines, the limit.")
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE_LENGTH:
            limit = f"{MAX_LINE_LENGTH:,} characters, the limit"
            raise InputError(f"{path}, line {number}: it has more than {limit}.")
    return lines
