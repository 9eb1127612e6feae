"""How slow work says what it is doing."""

from collections.abc import Callable

#: Called with a few words on what is being done now.
Status = Callable[[str], None]


def silent(_doing: str) -> None:
    """A `Status` that shows nothing."""
