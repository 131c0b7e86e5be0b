"""One side against an opponent, for Gymnasium. Importing this module registers `Angel-v0`."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .._native import BadRules, HouseBot, Position, Window
from ..types import CellLike, Rules, Setup, Side
from .episode import OTHER, RENDER_MODES, Action, Episode

Planes: TypeAlias = NDArray[np.float32]
Opponent: TypeAlias = Callable[[Position], CellLike]


class GymEnv(gymnasium.Env[Planes, Action]):
    """A step is one ply of the learner's, and then any of the opponent's."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012 (Gymnasium declares it so)

    def __init__(
        self,
        rules: Rules = "classic",
        side: Side = "angel",
        opponent: str | HouseBot | Opponent | None = None,
        radius: int | None = None,
        setup: Setup | None = None,
        render_mode: str | None = None,
    ) -> None:
        if side not in OTHER:
            raise ValueError(f'side is {side!r}, but must be "angel" or "devil"')
        self._episode = Episode(rules, radius, setup, render_mode)
        self.side = side
        self.opponent = opponent or f"random-{OTHER[side]}"
        self.render_mode = render_mode
        self.observation_space = self._episode.planes_space()
        self.action_space = spaces.Discrete[np.int64](self.window.actions)
        self._choose = self._new_opponent(seed=0)

    @property
    def position(self) -> Position:
        """The game so far. Copy it before you play on it."""
        return self._episode.position

    @property
    def window(self) -> Window:
        return self._episode.window

    def _new_opponent(self, seed: int) -> Opponent:
        opponent = HouseBot(self.opponent, seed) if isinstance(self.opponent, str) else self.opponent
        if isinstance(opponent, HouseBot):
            if opponent.side == self.side:
                raise ValueError(f"{opponent.name} plays the {opponent.side}, which is the learner's side")
            opponent.check(self._episode.start)
            return opponent.choose
        if not callable(opponent):
            raise TypeError(f"opponent must be a house bot, its name, or a function of a position, not {opponent!r}")
        return opponent

    def action_masks(self) -> NDArray[np.int8]:
        """1 for each legal action. sb3-contrib's MaskablePPO looks for a method of this name."""
        return self._episode.mask(self.side)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Planes, dict[str, Any]]:
        """A house bot that was given by name gets a new seed for each episode, drawn from the environment's."""
        super().reset(seed=seed)
        self._episode.restart()
        self._choose = self._new_opponent(seed=int(self.np_random.integers(2**63)))
        self._let_opponent_play()
        if self._episode.turn() is None:
            raise BadRules(f"under these rules the game ended before the {self.side}'s first ply")
        return self.window.planes(self.position), {"action_mask": self.action_masks()}

    def step(self, action: Action) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.turn() != self.side:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        episode.act(action)
        self._let_opponent_play()
        info = {"action_mask": self.action_masks()}
        is_over = episode.turn() is None
        if is_over:
            info |= episode.ending()
        return self.window.planes(self.position), episode.reward(self.side), is_over, False, info

    def _let_opponent_play(self) -> None:
        while self._episode.turn() == OTHER[self.side]:
            self.position.play(self._choose(self.position.copy()))
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self._episode.render()


def make(**arguments: Any) -> GymEnv:
    """Through the registry, so that the environment has a `spec` from which it can be made again."""
    return cast(GymEnv, gymnasium.make("Angel-v0", **arguments).unwrapped)


gymnasium.register("Angel-v0", entry_point=f"{__name__}:GymEnv")
