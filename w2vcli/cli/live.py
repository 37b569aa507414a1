"""The progress bar and the loss curve that a terminal shows while a stage runs."""

from rich import progress as bars
from rich.console import Console, RenderableType
from rich.text import Text

from w2vcli.cli.curve import loss_curve
from w2vcli.progress import EpochEnded, Event, Note, Progress
from w2vcli.quoting import printable


class _SpeedColumn(bars.ProgressColumn):
    def render(self, task: bars.Task) -> Text:
        speed = task.finished_speed or task.speed
        if speed is None:
            return Text()
        scale, prefix = (1e6, "M") if speed >= 1e6 else (1e3, "k")
        return Text(f"{speed / scale:.1f}{prefix} {task.fields['unit']}/s")


class LiveReport(bars.Progress):
    """A report callback that draws on stderr for as long as it is entered."""

    def __init__(self) -> None:
        self._epochs: list[EpochEnded] = []
        super().__init__(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            _SpeedColumn(),
            bars.TimeRemainingColumn(),
            console=Console(stderr=True),
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
        )

    def get_renderables(self) -> list[RenderableType]:
        return [*super().get_renderables(), *self._curve()]

    def stop(self) -> None:
        self.live.stop()
        for part in self._curve():
            self.console.print(part)

    def __call__(self, event: Event) -> None:
        match event:
            case Note(text):
                self.console.print(Text(printable(text)))
            case EpochEnded():
                self._epochs.append(event)
            case Progress(stage, done, total, unit):
                if self.tasks and self.tasks[0].description != stage:
                    self.remove_task(self.task_ids[0])
                if not self.tasks:
                    self.add_task(stage, total=total, completed=done, unit=unit)
                self.update(self.task_ids[0], completed=done)

    def _curve(self) -> list[RenderableType]:
        if not self._epochs:
            return []
        last = self._epochs[-1]
        width = max(10, min(60, self.console.width - 11))
        return [
            Text(f"epoch {last.epoch}/{last.epochs}: loss {last.loss:.4f}"),
            Text(loss_curve([ended.loss for ended in self._epochs], width)),
        ]
