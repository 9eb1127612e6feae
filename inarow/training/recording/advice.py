"""What to tell someone whose run ends without a proof."""

from inarow.evaluation.judges.choice import judge_of
from inarow.evaluation.metrics import Row, matches_in, mean_rate
from inarow.evaluation.wording import command_line, counted, percent
from inarow.game.text.loading import dump_game
from inarow.storage.config import Config
from inarow.storage.run import Run


def advice(config: Config, run: Run, best: Row, last: Row) -> tuple[str, ...]:
    """Nothing if the best checkpoint is proven, or if nothing was found against it."""
    if best.get("audit/proven"):
        return ()
    audited = bool(config.eval.audit_positions) and judge_of(config.game).is_exact
    wrong_rules, stronger = _wrong_rules(best), _way_to_a_stronger_player(config, run, last)
    if not (audited or mean_rate(best, "loss", "random")):
        return (*wrong_rules, stronger) if wrong_rules else ()
    if not audited or best.get("audit/refuted"):
        sign = "the audit found a way to outplay it" if audited else "it loses games to random"
        return f"This player is weak: {sign}.{_record(best)}", *wrong_rules, stronger
    if "audit/refuted" not in last:
        doubt = f"{config.game} is too large for this run to solve, so nothing is proven."
    elif "audit/refuted" in best:
        budget = f"eval.audit_positions={config.eval.audit_positions}"
        doubt = f"It is neither proven nor refuted within {budget}."
    else:
        doubt = "It is not proven: this checkpoint was not audited."
    audit = f"To try with larger budgets: {command_line('inarow', 'audit', run.path)}"
    return doubt + _record(best), *wrong_rules, stronger, audit


def _wrong_rules(row: Row) -> list[str]:
    missing, wrong = row.get("patterns/missing", 0), row.get("patterns/wrong", 0)
    if not (missing or wrong):
        return []
    found = counted(row["patterns/found"], "pattern")
    return [f"It has not found the game's rules: {found}, {wrong:,} wrong, {missing:,} missing."]


def _record(row: Row) -> str:
    """Its results against the opponent that it loses to most."""
    if not (opponents := [opponent for opponent, _ in matches_in(row)]):
        return ""
    hardest = max(reversed(opponents), key=lambda name: mean_rate(row, "loss", name))
    won, lost = (percent(mean_rate(row, result, hardest)) for result in ("win", "loss"))
    return f" Against {hardest} it wins {won} and loses {lost} of its games."


def _way_to_a_stronger_player(config: Config, run: Run, last: Row) -> str:
    if "patterns/found" in last:
        longer = command_line("inarow", "train", "--resume", run.path, f"steps={5 * config.steps}")
        return f"For a stronger player, raise steps: {longer}"
    game = dump_game(config.game)
    named = game if isinstance(game, str) else "YOUR_GAME.yaml"
    return f"For a stronger player, try the recipe for any game: inarow train auto game={named}"
