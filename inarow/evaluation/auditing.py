"""`inarow audit`: loads a player, has the game's judge audit it, and keeps the files."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inarow.agents.players.protocol import ActionKind, BasePlayer, IllegalMoves
from inarow.certificates.listing import list_replies
from inarow.certificates.writing import write_certificate
from inarow.errors import InputError, keeping, notify
from inarow.evaluation.audit.answers import AnswerFile
from inarow.evaluation.audit.ledger import ChangedAnswersError, Ledger
from inarow.evaluation.audit.mistakes import write_mistakes
from inarow.evaluation.audit.result import Audit
from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.labels import labels_in, training_of
from inarow.evaluation.players import load, threads_for
from inarow.evaluation.wording import Status, silent
from inarow.game.arrays import RESULTS_BY_NAME
from inarow.game.board import Board
from inarow.game.playout import moves_of
from inarow.game.text.loading import GameLike, dump_game
from inarow.game.text.notation import parse_position
from inarow.inputs.defaults import BUDGET, MAX_NODES, TOLERANCE
from inarow.loading.input_files import input_files
from inarow.loading.source import PlayerLike, game_for, resolve
from inarow.outputs import make_way_for


def audit(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    start: str | None = None,
    positions: str | os.PathLike[str] | None = None,
    count: bool = False,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    sample: int | None = None,
    max_nodes: int = MAX_NODES,
    max_calls: int | None = None,
    answers: str | os.PathLike[str] | None = None,
    mistakes: str | os.PathLike[str] | None = None,
    certificate: str | os.PathLike[str] | None = None,
    force: bool = False,
    seed: int = 0,
    learner: str | None = None,
    actions: ActionKind | None = None,
    illegal_moves: IllegalMoves = "lose",
    threads: int | None = None,
    status: Status = silent,
) -> Audit:
    """Prove or refute, for each seat, that `player` gets the game's value against any opponent.

    Args:
        player: Player text, the path of a checkpoint or run, a training result, a player, or a
            function from observations and masks to moves.
        game: By default a checkpoint's own game, and otherwise 3x3.
        start: A position from which to audit, in place of the empty board.
        positions: A file of positions to measure accuracy on, in place of the game's own.
        count: Go on past the first failure, to count the end positions of all of them.
        tolerance: A proof also follows every move scored within this of the player's best.
        budget: The most positions that the player scores for one seat's verdict.
        sample: The most positions to measure accuracy on. By default 6,000, as in a run, or
            all of a file.
        max_nodes: The solver's budget for one position.
        max_calls: The most positions that the player is asked about in all, up to a million.
        answers: A file that keeps the player's answers. A later audit uses them if a sample still
            agrees, but asks again for all that a proof or a refuting line rests on.
        mistakes: A file to write accuracy's wrong moves to, which `positions` reads back.
        certificate: A file to write its strategy in each proven seat to, for `inarow check`.
        force: Replace those two files if they exist.
        learner: `py:module:name`, to permit importing the code of a checkpoint's own learner.
        actions: "columns" if a player of your own answers by column and does not say so itself.
        illegal_moves: "lose" makes one forfeit its game, and "raise" makes it an error.
        threads: For networks and searches of ours; by default all cores. It changes no result.
        status: Told what is being done, for a progress display.

    >>> as_o = audit(lambda observations, masks: masks.argmax(axis=1), "3x3").o
    >>> as_o.verdict, len(as_o.line)
    ('refuted', 5)
    """
    source = resolve(player)
    chosen = game_for([source], game)
    answers_file = Path(answers).expanduser() if answers else None
    mistakes_file = Path(mistakes).expanduser() if mistakes else None
    inputs = input_files([source], learner, game, positions)
    certificate_file = Path(certificate).expanduser() if certificate else None
    if certificate_file and (max_calls is not None or not chosen.fits_one_word):
        raise InputError(
            "An audit's certificate needs a board of at most 64 cells, and no limit on calls."
        )
    taken = [*inputs, *filter(None, [answers_file])]
    for output in filter(None, [mistakes_file, certificate_file]):
        make_way_for([output], force=force, inputs=taken)
        taken.append(output)
    if answers_file:  # which is only added to
        make_way_for([answers_file], force=True, inputs=inputs)
    loaded = load(source, chosen, seed, learner, actions, illegal_moves)
    judge = judge_of(
        chosen,
        start=None if start is None else parse_position(chosen, start),
        positions=None if positions is None else Path(positions).expanduser(),
        sample=sample,
        max_nodes=max_nodes,
        seed=seed,
    )
    if max_calls is not None or answers_file:
        step = {"step": source.checkpoint.step} if source.checkpoint else {}
        whose = {"player": source.name, "game": dump_game(chosen)} | step
        file = AnswerFile(answers_file, whose) if answers_file else None
        loaded = Ledger(loaded, chosen, max_calls, file)
    limits: dict[str, Any] = {"tolerance": tolerance, "budget": budget, "count": count}
    with threads_for([loaded], threads):
        try:
            found = judge.audit(loaded, status=status, **limits)
        except ChangedAnswersError:
            found = judge.audit(loaded, status=status, **limits)
    found = replace(found, **labels_in(training_of(source)))
    with keeping(lambda: found):
        if mistakes_file:
            write_mistakes(mistakes_file, chosen, found.accuracy_report.mistakes)
        if certificate_file:
            with threads_for([loaded], threads):
                _certify(certificate_file, judge.start, loaded, found, status)
    return found


def _certify(file: Path, start: Board, player: BasePlayer, found: Audit, status: Status) -> None:
    """The player is asked again, with nothing merged but transpositions."""
    choose = partial(moves_of, start.game, player.act)
    claims = [
        list_replies(start, seat, RESULTS_BY_NAME[audited.value], choose, status)
        for seat, audited in found.seats.items()
        if audited.verdict == "proven" and audited.value
    ]
    if claims:
        status("writing the certificate")
        write_certificate(file, start, claims)
    else:
        notify(f"No seat is proven, so nothing was written to {file}.")
