"""A long native call that Ctrl-C can still interrupt."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any


def in_background(function: Callable[..., Any], *arguments: Any) -> Future:
    """Start a call on a thread that does not hold up the program's exit."""
    outcome: Future = Future()

    def call() -> None:
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=call, daemon=True).start()
    return outcome


def result_of(outcome: Future) -> Any:
    """Wait in short steps: once polars is loaded, Ctrl-C no longer ends a wait."""
    while not outcome.done():
        wait([outcome], timeout=0.1)
    return outcome.result()
