"""Which files of a folder are a report's. The page lists the others, each with its checksum."""

import re
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path

from inarow.outputs import make_way_for, write_together

PAGE = "report.html"

_ALWAYS = "players.csv pairings.csv elo.svg elo.pdf round-robin.svg round-robin.pdf"
_FOR_RUNS = (
    "configs.csv curves.csv metrics.csv elo-by-config.svg elo-by-config.pdf "
    "curves.svg curves.pdf matches.svg matches.pdf"
)
_OUR_FOOTER = b"<footer>Made by inarow "
_LISTING = re.compile(rb'<meta name="files" content="([^"]*)">')


def make_way_for_report(
    folder: Path, *, has_runs: bool, force: bool, inputs: Collection[Path] = ()
) -> None:
    """As `make_way_for`, but the files of an earlier report need no `force`."""
    earlier = _earlier_report(folder)
    files = [folder / name for name in [PAGE, *_ALWAYS.split(), *_FOR_RUNS.split() * has_runs]]
    make_way_for((file for file in files if file not in earlier), force=force, inputs=inputs)
    make_way_for(earlier, force=True, inputs=inputs)


def listing_of(files: Mapping[str, bytes]) -> str:
    return " ".join(f"{name}:{zlib.crc32(content):08x}" for name, content in files.items())


def replace_report(folder: Path, files: Mapping[str, bytes]) -> None:
    """No file of an earlier report is left, to pass for one of this."""
    contents = {folder / name: content for name, content in files.items()}
    write_together(contents, _earlier_report(folder))


def _earlier_report(folder: Path) -> list[Path]:
    """Its files, as far as they are still what it wrote."""
    page = folder / PAGE
    if not (page.is_file() and _OUR_FOOTER in (text := page.read_bytes())):
        return []
    present = [*filter(Path.is_file, (folder / name for name in f"{_ALWAYS} {_FOR_RUNS}".split()))]
    if not (listing := _LISTING.search(text)):  # a page of release 0.3, which was written last
        return [page, *(file for file in present if file.stat().st_mtime <= page.stat().st_mtime)]
    listed = listing[1].decode().split()
    return [page, *(one for one in present if listing_of({one.name: one.read_bytes()}) in listed)]
