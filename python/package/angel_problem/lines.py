"""Playing as a program that `angel bot`, `angel arena` or `angel tournament` has started."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from ._native import Position
from .types import CellLike


def are_expected() -> bool:
    """Whether `angel` started this program, and is about to ask for plies on its standard input."""
    return os.environ.get("ANGEL_LINES") == "1"


def answer(choose: Callable[[Position, int], CellLike]) -> None:
    """Plays one game. What `choose` prints goes to the error output, since the standard one carries the plies."""
    position = None
    for line in sys.stdin:
        turn = json.loads(line)
        if position is None:
            position = Position(turn["rules"], setup=turn.get("setup"))
        for ply in turn["new_plies"]:
            position.play(ply["at"])
        with redirect_stdout(sys.stderr):
            cell = choose(position.copy(), turn["time_ms"])
        print(json.dumps([int(coordinate) for coordinate in cell]), flush=True)
