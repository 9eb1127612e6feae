"""A user's file of lines, within limits that are checked before it can fill the memory."""

from pathlib import Path

from inarow.errors import InputError

MAX_BYTES, MAX_LINES, MAX_LINE_LENGTH = 250_000_000, 1_000_000, 100_000


def read_lines(path: Path) -> list[str]:
    lines = list[str]()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} has more than {MAX_BYTES:,} bytes, the limit.")
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                lines.append(line.removesuffix("\n"))
                if len(lines) > MAX_LINES:
                    raise InputError(f"{path} has more than {MAX_LINES:,} lines, the limit.")
                if len(lines[-1]) > MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {len(lines)}: it has more than {MAX_LINE_LENGTH:,} "
                        "characters, the limit."
                    )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    return lines
