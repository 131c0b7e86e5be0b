"""What both environments are: a game that is played through a window."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._native import IllegalMove, Position, Window
from ..types import Rules, Setup, Side

Action: TypeAlias = int | np.integer[Any]

RENDER_MODES = ["ansi", "human"]
OTHER: dict[Side, Side] = {"angel": "devil", "devil": "angel"}


class Episode:
    """A position in which an illegal action loses, as it does in PettingZoo's own board games."""

    def __init__(self, rules: Rules, radius: int | None, setup: Setup | None, render_mode: str | None) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"render_mode is {render_mode!r}, but must be one of {RENDER_MODES} or None")
        self.render_mode = render_mode
        self.window = Window(rules, radius)
        self.start = Position(rules, setup=setup)
        self.restart()

    def restart(self) -> None:
        self.position = self.start.copy()
        self.illegal: IllegalMove | None = None

    def act(self, action: Action) -> None:
        try:
            self.position.play(self.window.cell(self.position, action))
        except IllegalMove as fault:
            self.illegal = fault

    def turn(self) -> Side | None:
        return None if self.illegal else self.position.turn

    def mask(self, side: Side) -> NDArray[np.int8]:
        """1 for each legal action, of which a side that is not to move has none."""
        if side != self.turn():
            return np.zeros(self.window.actions, np.int8)
        return self.window.mask(self.position)

    def reward(self, side: Side) -> float:
        """1 for the winner and -1 for the loser, and 0 until there is one."""
        if self.illegal:
            return -1.0 if side == self.position.turn else 1.0
        if self.position.winner is None:
            return 0.0
        return 1.0 if side == self.position.winner else -1.0

    def ending(self) -> dict[str, Any]:
        """The `info` of the last step."""
        if self.illegal:
            return {"reason": "illegal", "fault": str(self.illegal)}
        return {"reason": self.position.reason}

    def planes_space(self) -> spaces.Box[np.float32]:
        return spaces.Box(0.0, 1.0, self.window.shape, np.float32)

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.position, end="\n\n")
        return str(self.position) if self.render_mode == "ansi" else None
