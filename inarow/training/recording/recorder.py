"""Evaluates a run when that is due, and keeps its folder up to date."""

import math
from contextlib import suppress
from dataclasses import replace

from inarow.errors import notify
from inarow.evaluation.metrics import Row
from inarow.evaluation.ratings.curves import proof_rows
from inarow.evaluation.report.patterns_plot import patterns_plot
from inarow.kernels.clock import working_seconds
from inarow.storage.checkpoint import Checkpoint, has_diverged, is_whole, readable
from inarow.storage.files import write_arrays
from inarow.storage.run import Run
from inarow.training.recording.dashboard import Dashboard
from inarow.training.recording.monitor import Monitor
from inarow.training.recording.openings_plot import openings_plot
from inarow.training.recording.proof_times import proof_times
from inarow.training.recording.saves import RESUME_KIND, Save
from inarow.training.trainer import Trainer

_PICTURES_PER_RUN = 5


class Recorder:
    def __init__(self, run: Run, trainer: Trainer, monitor: Monitor, save: Save | None) -> None:
        """Bring the folder back to `save`, which `trainer` has loaded."""
        self._run, self._trainer, self._monitor = run, trainer, monitor
        self._config, self._merit = trainer.config, monitor.judge.merit
        self.history = list(save.history) if save else []
        self.best: Row | None = None  #: the evaluation of the best checkpoint
        self._drawn_patterns: tuple[tuple[int, ...], ...] = ()
        run.write_metrics(self.history)
        run.drop_checkpoints_after(self._recorded_step)
        if save:
            self._repair(save)
        self._dashboard = Dashboard(run.path, self._recorded_step + 1)
        if not self.history:
            self._dashboard.show_settings(self._config)

    @property
    def is_due(self) -> bool:
        return self._is_main_evaluation or self._is_early_evaluation

    @property
    def stopped_by_proof(self) -> bool:
        return bool(self.history) and self._stops(self.history[-1])

    def evaluate(self) -> Row:
        """Measure the learner as it is now. This changes no weight, so it is safe to interrupt."""
        trainer, started = self._trainer, working_seconds()
        if has_diverged(trainer.learner.weights(), dict(self._config.learner)):
            raise trainer.diverged("its weights are no longer finite")
        trainer.label_its_play()
        row: Row = {"step": trainer.step, "games": trainer.games, "seconds": trainer.seconds}
        if trainer.exploiter and trainer.exploiter.positions is not None:
            row["exploiter/positions"] = trainer.exploiter.positions
        row |= {f"train/{name}": mean for name, mean in trainer.mean_metrics().items()}
        row |= trainer.review.metrics if trainer.review else {}
        row |= self._monitor.measure(trainer, self._run, self.history)
        row |= proof_times([*self.history, row])
        if self.history:
            steps, seconds = (row[clock] - self.history[-1][clock] for clock in ("step", "seconds"))
            row |= {"time/steps_per_second": steps / seconds, "time/threads": trainer.threads}
            self._draw_openings(row)
        if self._is_main_evaluation:  # patterns come and go at first, and drawing is slow
            self._draw_patterns()
        row["time/evaluation_seconds"] = working_seconds() - started
        evaluating = sum(each["time/evaluation_seconds"] for each in [*self.history, row])
        return row | {"time/total_seconds": trainer.seconds + evaluating}

    def record(self, row: Row) -> None:
        """Log an evaluation, and save the checkpoint that it measured."""
        self.history.append(row)
        self._trainer.clear_metrics()
        checkpoint, weights = self._checkpoint(), self._trainer.learner.weights()
        replace(checkpoint, path=self._run.checkpoint_at(checkpoint.step)).write(weights)
        if not self.best or self._merit(row) > self._merit(self.best):
            self.best = row
            self._as_best(checkpoint).write(weights)
        self._run.append_metrics(row)
        self._dashboard.show_metrics(row)
        self.save()
        for old in self._run.checkpoints()[::-1][self._config.eval.keep_checkpoints :]:
            with suppress(PermissionError):  # on Windows, while it is being read: next time
                old.unlink()

    def save(self) -> None:
        """Write the last checkpoint, and then all that resuming needs."""
        checkpoint = self._checkpoint()
        checkpoint.write(self._trainer.learner.weights())
        plain, arrays = self._trainer.state()
        main_rows = filter(None, [self.best, *proof_rows(self.history), *self.history[-1:]])
        header = {
            "trainer": plain,
            "recorded_step": self._recorded_step,
            "checkpoint": checkpoint.header(),
            "main_rows": [row for _, row in sorted({r["step"]: r for r in main_rows}.items())],
        }
        write_arrays(self._run.resume_file, RESUME_KIND, header, arrays)

    def close(self) -> None:
        self._dashboard.close()

    @property
    def _recorded_step(self) -> int:
        return self.history[-1]["step"] if self.history else -1

    @property
    def _is_main_evaluation(self) -> bool:
        trainer = self._trainer
        has_news = trainer.review is not None and trainer.step > self._recorded_step
        return has_news or self._passed_multiple_of(self._config.eval.every)

    @property
    def _is_early_evaluation(self) -> bool:
        """They fall at the same steps for every seed: `every`, divided again and again by √2."""
        settings, steps = self._config.eval, (self._trainer.step, self._recorded_step)
        now, before = (math.ceil(2 * math.log2(settings.every / max(step, 0.5))) for step in steps)
        return settings.early and 0 < now < before

    def _passed_multiple_of(self, steps: int) -> bool:
        """Whether that has happened since the last evaluation; the run's end counts as one."""
        now, before = self._trainer.step, self._recorded_step
        return now // steps > before // steps or (self._trainer.finished and now > before)

    def _stops(self, row: Row) -> bool:
        return self._config.eval.stop_when_proven and bool(row.get("audit/proven"))

    def _draw_openings(self, row: Row) -> None:
        exact, config, trainer = self._monitor.exact, self._config, self._trainer
        every = max(1, config.steps // _PICTURES_PER_RUN)
        if exact and (self._passed_multiple_of(every) or self._stops(row)):
            figure = openings_plot(config.game, trainer.player, exact.solver)
            self._dashboard.show_picture("openings", figure, trainer.step)

    def _draw_patterns(self) -> None:
        rules = self._trainer.learner.found_rules
        if rules and rules.patterns != self._drawn_patterns:
            figure = patterns_plot(self._config.game.shape, rules.patterns)
            self._dashboard.show_picture("patterns", figure, self._trainer.step)
            self._drawn_patterns = rules.patterns

    def _repair(self, save: Save) -> None:
        """Write `last` again, and make `best` the best of the checkpoints that are whole."""
        run = self._run
        if save.lost_metrics:
            notify(f"The end of {run.path / 'metrics.jsonl'} was lost. Its main rows are back.")
        last = replace(self._checkpoint(), version=save.checkpoint.version)
        last.write(self._trainer.learner.weights())
        found = [*readable([run.best, *run.checkpoints(), run.last])]
        by_merit = sorted(self.history, key=self._merit, reverse=True)
        kept = ((row, one) for row in by_merit for one in found if one.step == row["step"])
        self.best, checkpoint = next((pair for pair in kept if is_whole(pair[1])), (None, None))
        if checkpoint and checkpoint.path != run.best:
            self._as_best(checkpoint).write(checkpoint.weights())
            notify(f"{run.best} is now the checkpoint of step {checkpoint.step:,}, the best left.")

    def _as_best(self, checkpoint: Checkpoint) -> Checkpoint:
        return replace(checkpoint, path=self._run.best, picked_by_solver=bool(self._monitor.exact))

    def _checkpoint(self) -> Checkpoint:
        trainer, config = self._trainer, self._config
        return Checkpoint(
            path=self._run.last,
            game=config.game,
            learner=config.learner.name,
            step=trainer.step,
            games=trainer.games,
            seconds=trainer.seconds,
            knowledge=trainer.knowledge,
            help=trainer.help,
            config=config.plain(),
            stopped_by_solver=self.stopped_by_proof,
            parent=trainer.parent,
            exploiter_positions=trainer.exploiter.positions if trainer.exploiter else None,
        )
