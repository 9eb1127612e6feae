"""Arrays by name, as weights and training state are kept. Names nest like paths."""

from collections import defaultdict
from typing import Any, TypeAlias

from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """`arrays` with each name put under `prefix/`, so that several sets can share a file."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nested`: only the arrays under `prefix/`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def numbered(prefix: str, arrays: Arrays) -> list[Arrays]:
    """The sets of arrays under `prefix/0/`, `prefix/1/` and so on, in one pass."""
    sets: defaultdict[int, Arrays] = defaultdict(dict)
    for name, array in unnested(prefix, arrays).items():
        number, _, rest = name.partition("/")
        sets[int(number)][rest] = array
    return [sets[number] for number in sorted(sets)]
