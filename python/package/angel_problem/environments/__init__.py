"""Environments for reinforcement learning. PettingZoo and Gymnasium are imported only when one is made."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from .._native import HouseBot, Position
from ..types import CellLike, Rules, Setup, Side

if TYPE_CHECKING:
    from .aec import AecEnv
    from .gym import GymEnv


def env(
    rules: Rules = "classic",
    *,
    radius: int | None = None,
    setup: Setup | None = None,
    render_mode: str | None = None,
) -> "AecEnv":
    """A PettingZoo AEC environment, whose agents are "angel" and "devil". Both see and act through a Window."""
    require("pettingzoo")
    from .aec import AecEnv

    return AecEnv(rules, radius=radius, setup=setup, render_mode=render_mode)


def gym_env(
    rules: Rules = "classic",
    side: Side = "angel",
    opponent: str | HouseBot | Callable[[Position], CellLike] | None = None,
    *,
    radius: int | None = None,
    setup: Setup | None = None,
    render_mode: str | None = None,
) -> "GymEnv":
    """A Gymnasium environment for one side.

    `opponent` is a house bot, its name, or a function from a position to a cell. By default it plays at random.
    """
    require("gymnasium")
    from .gym import make

    return make(rules=rules, side=side, opponent=opponent, radius=radius, setup=setup, render_mode=render_mode)


def require(module: str) -> None:
    if find_spec(module) is None:
        raise ModuleNotFoundError(f"this environment needs {module}: pip install {module}", name=module)
