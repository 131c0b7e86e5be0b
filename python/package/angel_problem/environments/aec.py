"""Both sides, for PettingZoo."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from .._native import Position, Window
from ..types import Rules, Setup, Side
from .episode import OTHER, RENDER_MODES, Action, Episode


class AecEnv(AECEnv):  # type: ignore[misc]  # PettingZoo declares no types.
    """The agents need not alternate: the devil takes a step for each block of his turn."""

    metadata: ClassVar = {"name": "angel_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}

    def __init__(self, rules: Rules, *, radius: int | None, setup: Setup | None, render_mode: str | None) -> None:
        super().__init__()
        self._episode = Episode(rules, radius, setup, render_mode)
        self.render_mode = render_mode
        self.possible_agents: list[Side] = ["angel", "devil"]
        # Each agent has spaces of its own, so that they can be seeded apart.
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete[np.int64](self.window.actions) for agent in self.possible_agents}
        self._begin()

    @property
    def position(self) -> Position:
        """The game so far. Copy it before you play on it."""
        return self._episode.position

    @property
    def window(self) -> Window:
        return self._episode.window

    def _new_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.window.actions,), np.int8)
        return spaces.Dict({"observation": self._episode.planes_space(), "action_mask": mask})

    def observation_space(self, agent: Side) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: Side) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The game has no chance in it, so the seed changes nothing."""
        self._begin()
        if self.render_mode == "human":
            self.render()

    def _begin(self) -> None:
        self._episode.restart()
        self.agents = self.possible_agents.copy()
        self.agent_selection: Side = self.position.turn or "angel"
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[Side, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: Side) -> dict[str, NDArray[Any]]:
        return {"observation": self.window.planes(self.position), "action_mask": self._episode.mask(agent)}

    def step(self, action: Action | None) -> None:
        if not self.agents:
            raise RuntimeError("the game is over; call reset()")
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"the {self.agent_selection} is to move, so the action cannot be None")
        self._episode.act(action)
        turn = self._episode.turn()
        if turn is None:
            self._end()
        else:
            self.agent_selection = turn
        if self.render_mode == "human":
            self.render()

    def _end(self) -> None:
        for agent in self.agents:
            self.rewards[agent] = self._episode.reward(agent)
            self.terminations[agent] = True
            self.infos[agent] = self._episode.ending()
        self._accumulate_rewards()
        self.agent_selection = OTHER[self.agent_selection]

    def render(self) -> str | None:
        return self._episode.render()

    def close(self) -> None:
        """It holds nothing that needs closing."""
