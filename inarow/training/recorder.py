"""Evaluates a run when that is due, and keeps its folder up to date."""

import time
from dataclasses import replace

from inarow.storage.checkpoint import Checkpoint, all_finite
from inarow.storage.files import read_arrays, read_header, write_arrays
from inarow.storage.run import Run
from inarow.training.dashboard import Dashboard
from inarow.training.monitor import Monitor, Row, best_row, proof_times
from inarow.training.openings_plot import openings_plot
from inarow.training.trainer import Trainer

_RESUME_KIND = "resume file"
_PICTURES_PER_RUN = 5


class Recorder:
    def __init__(self, run: Run, trainer: Trainer, monitor: Monitor) -> None:
        """Bring `trainer` and the folder back to the last complete save, if there was one."""
        self._run, self._trainer, self._monitor = run, trainer, monitor
        self._config = trainer.config
        recorded_step = -1
        if run.resume_file.exists():
            saved = read_header(run.resume_file, _RESUME_KIND)
            trainer.load_state(saved["trainer"], read_arrays(run.resume_file))
            recorded_step = saved["recorded_step"]
        run.forget_after(recorded_step)
        self.history = run.metrics()
        self._dashboard = Dashboard(run.path, recorded_step + 1)
        if not self.history:
            self._dashboard.show_settings(self._config.plain())

    @property
    def is_due(self) -> bool:
        return self._passed_multiple_of(self._config.eval.every)

    @property
    def stopped_by_proof(self) -> bool:
        return self._config.eval.stop_when_proven and bool(self.history[-1].get("audit/proven"))

    def evaluate(self) -> Row:
        """Measure the learner as it is now. This changes nothing, so it is safe to interrupt."""
        trainer, started = self._trainer, time.perf_counter()
        if not all_finite(trainer.learner.weights()):
            raise trainer.diverged("its weights are no longer finite")
        row: Row = {"step": trainer.step, "games": trainer.games, "seconds": trainer.seconds}
        row |= {f"train/{name}": mean for name, mean in trainer.mean_metrics().items()}
        row |= self._monitor.measure(trainer.player, trainer.step)
        row |= proof_times([*self.history, row])
        if self.history:
            steps, seconds = (row[clock] - self.history[-1][clock] for clock in ("step", "seconds"))
            row["time/steps_per_second"] = steps / seconds
            self._draw_openings()
        return row | {"time/evaluation_seconds": time.perf_counter() - started}

    def record(self, row: Row) -> None:
        """Log an evaluation, and save the checkpoint that it measured."""
        self.history.append(row)
        self._trainer.clear_metrics()
        checkpoint, weights = self._checkpoint(), self._trainer.learner.weights()
        replace(checkpoint, path=self._run.checkpoint_at(checkpoint.step)).write(weights)
        if best_row(self.history) is row:
            exact = self._monitor.auditor is not None
            replace(checkpoint, path=self._run.best, picked_by_solver=exact).write(weights)
        self._run.append_metrics(row)
        self._dashboard.show_metrics(row)
        self.save()
        for old in self._run.checkpoints()[::-1][self._config.eval.keep_checkpoints :]:
            old.unlink()

    def save(self) -> None:
        """Write the last checkpoint, and then all that resuming needs."""
        self._checkpoint().write(self._trainer.learner.weights())
        plain, arrays = self._trainer.state()
        header = {"trainer": plain, "recorded_step": self._recorded_step}
        write_arrays(self._run.resume_file, _RESUME_KIND, header, arrays)

    def close(self) -> None:
        self._dashboard.close()

    @property
    def _recorded_step(self) -> int:
        return self.history[-1]["step"] if self.history else -1

    def _passed_multiple_of(self, steps: int) -> bool:
        """Whether that has happened since the last evaluation; the run's end counts as one."""
        now, before = self._trainer.step, self._recorded_step
        return now // steps > before // steps or (self._trainer.finished and now > before)

    def _draw_openings(self) -> None:
        auditor, config, trainer = self._monitor.auditor, self._config, self._trainer
        if auditor and self._passed_multiple_of(max(1, config.steps // _PICTURES_PER_RUN)):
            figure = openings_plot(config.game, trainer.player, auditor.solver)
            self._dashboard.show_openings(figure, trainer.step)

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
            stopped_by_solver=bool(self.history) and self.stopped_by_proof,
        )
