"""What every player is, from `random` to a trained network."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import (
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    get_args,
    runtime_checkable,
)

import numpy as np
from numpy.typing import NDArray

from inarow.errors import InputError, suggestion
from inarow.game.arrays import FORFEIT, Actions, Masks, Observations, Probabilities, Scores
from inarow.game.moves import best_moves
from inarow.game.tree.equivalence import Equivalence

#: Expected results from -1 to 1, unnormalised log probabilities, or any other numbers.
ScoreKind: TypeAlias = Literal["value", "logit", "score"]
#: What a player's masks, moves and scores stand for. Columns need gravity.
ActionKind: TypeAlias = Literal["cells", "columns"]
#: What a move that its mask rules out does: it loses that game, or it is an error.
IllegalMoves: TypeAlias = Literal["lose", "raise"]
Method = TypeVar("Method", bound=Callable[..., Any])


@runtime_checkable
class Player(Protocol):
    """Chooses a move for each position of a batch, with no memory between calls.

    It may also have `scores(observations, masks)`, a float for each cell of which the highest is
    best, so that a proof covers its near-ties too. One that samples may have
    `probabilities(observations, masks)`, the chance of each cell, so that an audit can work out its
    exploitability. With `actions = "columns"`, its masks and all its answers are by column, as in
    PettingZoo's Connect Four.
    """

    @property
    def deterministic(self) -> bool:
        """Whether a position always gets the same move."""

    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        """Legal moves (n,) for int8 grids (n, rows, columns, 2) and int8 masks (n, cells).

        All randomness comes from `rng`, or from the player's own seed if it is None.
        """


class Search(Protocol):
    """The search behind a player's moves, as another thread sees it."""

    seconds: float | None  #: the limit for one move
    depth_reached: int  #: the plies that the current or latest move has looked ahead
    guessed: bool  #: whether the latest move should have been exact, but time ran out

    def stop(self) -> None:
        """Make the `act` in progress return the best that it has found."""


class Assessment(NamedTuple):
    """A player's moves, and what it made of their positions."""

    moves: Actions
    policies: NDArray[np.floating]  #: a search's shares of visits, or else the chances of moves
    values: NDArray[np.float32]  #: for the side to move; NaN where it has no estimate


def by_cell_or_column(method: Method) -> Method:
    """Lets a method of a player take masks of columns too, and then answer by column."""

    @wraps(method)
    def either(self: Any, observations: Observations, masks: Masks, *args: Any, **more: Any) -> Any:
        _, rows, columns, _ = np.shape(observations)
        if rows == 1 or np.shape(masks)[1] != columns:
            return method(self, observations, masks, *args, **more)
        landing = rows - 1 - np.sum(observations, axis=(1, 3), dtype=int)[:, None]
        grids = (np.arange(rows)[:, None] == landing) & np.asarray(masks, bool)[:, None]
        cells = grids.reshape(-1, rows * columns).view(np.int8)
        answer = method(self, observations, cells, *args, **more)
        if answer.ndim == 1:
            return answer % columns
        return np.take_along_axis(answer.reshape(grids.shape), landing, axis=1)[:, 0]

    return cast(Method, either)


class BasePlayer(ABC):
    """A `Player` that says what else it offers. `as_player` makes one of any other."""

    deterministic = False
    is_human = False
    score_kind: ScoreKind | None = None  #: None if it has no `scores`
    plays_best_score = False  #: whether `act` is certain to play the best of `scores`
    gives_probabilities = False
    may_forfeit = False  #: whether `act` may answer FORFEIT
    answers_singly = False  #: whether a batch takes as long as its positions one by one
    #: Whether several threads may ask it at once, each with an `rng`, and get the same moves.
    is_thread_safe = False
    ignores_rng = False  #: whether it is likely to repeat its moves, though not `deterministic`

    @property
    def equivalence(self) -> Equivalence | None:
        """The positions whose scores are equal by construction, up to rounding."""
        return None

    @property
    def search(self) -> Search | None:
        return None

    @abstractmethod
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        """As `Player.act`."""

    def scores(self, observations: Observations, masks: Masks) -> Scores:
        """A float for each cell, (n, cells); higher is better."""
        raise NotImplementedError

    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        """The chance that `act` plays each cell."""
        raise NotImplementedError

    def assess(
        self, observations: Observations, masks: Masks, rng: np.random.Generator
    ) -> Assessment:
        moves = np.asarray(self.act(observations, masks, rng))
        policies = (
            self.probabilities(observations, masks)
            if self.gives_probabilities
            else np.equal.outer(moves, np.arange(masks.shape[1]))
        )
        return Assessment(moves, policies, self.position_values(observations, masks))

    def position_values(self, observations: Observations, masks: Masks) -> NDArray[np.float32]:
        """As in an `Assessment`, with no search."""
        return np.full(len(masks), np.nan, np.float32)


class FalliblePlayer(BasePlayer):
    """One whose moves may be illegal. Those are errors, unless it `may_forfeit`."""

    def forfeiting(self) -> "FalliblePlayer":
        twin = copy.copy(self)
        twin.may_forfeit = True
        return twin


def forfeit_if_illegal(moves: Actions, masks: Masks) -> Actions:
    within = moves.astype(np.int64).clip(0, masks.shape[1] - 1)
    return np.where(
        (moves == within) & (masks[np.arange(len(masks)), within] != 0), within, FORFEIT
    )


def checked_by_cell(what: str, given: Any, masks: Masks) -> NDArray[Any]:
    """A player's scores or probabilities as an array, which must have the shape of the masks."""
    if (array := np.asarray(given)).shape != masks.shape:
        raise InputError(f"A player's {what} have shape {array.shape}, not {masks.shape}.")
    return array


class ScoringPlayer(BasePlayer):
    """Plays its best-scored legal move, ties going to the lowest cell."""

    deterministic = plays_best_score = True

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return best_moves(self.scores(observations, masks), masks)


def as_player(own: Any, actions: ActionKind | None = None) -> BasePlayer:
    """A user's player, or function of observations and masks, with what it offers spelled out.

    `actions` is for a user's player that does not say whether it answers by cell or by column.
    """
    if isinstance(own, BasePlayer):
        return own
    return _ColumnPlayer(own) if answers_by_column(own, actions) else _OwnPlayer(own)


def answers_by_column(own: Any, actions: ActionKind | None) -> bool:
    if actions not in (None, *(kinds := get_args(ActionKind))):
        raise InputError(f"actions cannot be {actions!r}. {suggestion(str(actions), kinds)}")
    declared = getattr(own, "actions", None)  # on a user's object, that name may mean anything
    return (declared if isinstance(declared, str) else actions) == "columns"


class _OwnPlayer(FalliblePlayer):
    def __init__(self, own: Any) -> None:
        self._own, self._is_function = own, callable(own) and not hasattr(own, "act")
        if not (self._is_function or isinstance(own, Player)):
            raise InputError(
                f"{own!r} is not a player. It must be a function of (observations, masks), "
                "or a player with `act(observations, masks, rng=None)` and `deterministic`."
            )
        self.deterministic = getattr(own, "deterministic", True)
        self.gives_probabilities = hasattr(own, "probabilities")
        if hasattr(own, "scores"):
            self.score_kind = getattr(own, "score_kind", "score")

    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        return self._ask(observations, masks, rng)

    def _ask(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None
    ) -> Actions:
        own, asked = self._own, (observations, masks)
        moves = np.asarray(own(*asked) if self._is_function else own.act(*asked, rng))
        are_actions = moves.shape == masks.shape[:1] and moves.dtype.kind in "iu"  # or it raises
        return forfeit_if_illegal(moves, masks) if self.may_forfeit and are_actions else moves

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        return self._own.scores(observations, masks)

    @by_cell_or_column
    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        return self._own.probabilities(observations, masks)


class _ColumnPlayer(_OwnPlayer):
    @by_cell_or_column
    def act(
        self, observations: Observations, masks: Masks, rng: np.random.Generator | None = None
    ) -> Actions:
        grids = masks.reshape(observations.shape[:3])
        columns = self._ask(observations, _open_columns(grids), rng)
        if columns.shape != masks.shape[:1] or columns.dtype.kind not in "iu":
            raise InputError(f"Expected {len(masks)} whole-number columns, not {columns!r:.60}.")
        chosen = grids * (np.arange(observations.shape[2]) == columns[:, None, None])
        legal = chosen.any(axis=(1, 2))
        if not (self.may_forfeit or legal.all()):
            raise InputError(
                f"A player chose column {columns[~legal][0]}, which its mask rules out."
            )
        return np.where(legal, chosen.reshape(masks.shape).argmax(axis=1), FORFEIT)

    @by_cell_or_column
    def scores(self, observations: Observations, masks: Masks) -> Scores:
        grids = masks.reshape(observations.shape[:3])
        by_column = self._own.scores(observations, _open_columns(grids))
        return np.tile(by_column, observations.shape[1])

    @by_cell_or_column
    def probabilities(self, observations: Observations, masks: Masks) -> Probabilities:
        columns = _open_columns(masks.reshape(observations.shape[:3]))
        given = self._own.probabilities(observations, columns)
        by_column = checked_by_cell("probabilities", given, columns)
        return np.tile(by_column, observations.shape[1]) * masks


def _open_columns(grids: Masks) -> Masks:
    open_cells = grids.sum(axis=1, dtype=np.int8)
    if (open_cells > 1).any():
        raise InputError("A player that answers by column needs a game with gravity.")
    return open_cells
