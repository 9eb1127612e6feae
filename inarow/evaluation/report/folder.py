"""Which files of a folder are a report's. The page ends in a list of them, with checksums."""

import zlib
from collections.abc import Collection, Mapping
from pathlib import Path

from inarow.outputs import make_way_for, write_together

PAGE = "report.html"

_ALWAYS = "players.csv players.tex pairings.csv elo.svg elo.pdf round-robin.svg round-robin.pdf"
_FOR_RUNS = (
    "configs.csv configs.tex curves.csv metrics.csv elo-by-config.svg elo-by-config.pdf "
    "curves.svg curves.pdf matches.svg matches.pdf"
)
_LISTING = b"<!-- files: "


def make_way_for_report(
    folder: Path, *, has_runs: bool, force: bool, inputs: Collection[Path] = ()
) -> None:
    """As `make_way_for`, but the files of an earlier report need no `force`."""
    earlier = _earlier_report(folder)
    files = _files_of(folder, has_runs=has_runs)
    make_way_for((file for file in files if file not in earlier), force=force, inputs=inputs)
    make_way_for(earlier, force=True, inputs=inputs)


def replace_report(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file of an earlier report is left, to pass for one of this."""
    contents = {folder / name: content for name, content in files.items()}
    entries = b" ".join(_entry(name, content) for name, content in files.items())
    contents[folder / PAGE] += _LISTING + entries + b" -->"
    write_together(contents, _earlier_report(folder))


def _earlier_report(folder: Path) -> list[Path]:
    """Its files, as far as they are still what it wrote."""
    if not (folder / PAGE).is_file():
        return []
    page, has_listing, listing = (folder / PAGE).read_bytes().partition(_LISTING)
    if not has_listing:
        return _unlisted_report(folder, page)
    files = filter(Path.is_file, _files_of(folder, has_runs=True))
    present = {file: file.read_bytes() for file in files} | {folder / PAGE: page}
    entries = listing.split()
    return [file for file, content in present.items() if _entry(file.name, content) in entries]


def _unlisted_report(folder: Path, page: bytes) -> list[Path]:
    """One of release 0.3 or before, which wrote its page last, and no LaTeX."""
    if b"<footer>Made by inarow " not in page:
        return []
    written = (folder / PAGE).stat().st_mtime
    files = _files_of(folder, has_runs=b"<h2>Learning</h2>" in page)
    files = [file for file in files if file.suffix != ".tex"]
    return [file for file in files if file.is_file() and file.stat().st_mtime <= written]


def _files_of(folder: Path, *, has_runs: bool) -> list[Path]:
    return [folder / name for name in [PAGE, *_ALWAYS.split(), *_FOR_RUNS.split() * has_runs]]


def _entry(name: str, content: bytes) -> bytes:
    return f"{name}:{zlib.crc32(content):08x}".encode()
