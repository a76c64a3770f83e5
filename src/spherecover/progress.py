"""Progress bars for long stages. They show only inside ``show_progress``, on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from rich.console import Console, RenderableType
from rich.progress import Progress

BRIEF = 0.3  # seconds

_bars: ContextVar[Progress | None] = ContextVar("bars", default=None)


class _LastingBars(Progress):
    """Brief stages would flicker, and threads at the same stage would show it twice."""

    def get_renderables(self) -> Iterator[RenderableType]:
        lasting = {task.description: task for task in self.tasks if (task.elapsed or 0) >= BRIEF}
        yield self.make_tasks_table(lasting.values())


@contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Draw the stages that run inside this block on standard error."""
    if not enabled or _bars.get() is not None:
        yield
        return
    console = Console(stderr=True)
    with _LastingBars(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        token = _bars.set(bars)
        try:
            yield
        finally:
            _bars.reset(token)


@contextmanager
def stage(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Name a stage of work, and yield the function that advances its bar."""
    bars = _bars.get()
    if bars is None:
        yield lambda amount: None
        return
    task = bars.add_task(description, total=total)
    try:
        yield partial(bars.advance, task)
    finally:
        bars.remove_task(task)


def announce(message: str) -> None:
    """Say one line on standard error, if progress is being shown."""
    bars = _bars.get()
    if bars is not None:
        bars.console.print(message, markup=False, highlight=False)
