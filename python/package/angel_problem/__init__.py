"""Conway's Angel Problem: the server's own referee, the house bots, the solver, and environments for training.

>>> position = Position("king")
>>> position.play((0, 3))
>>> position.turn
'angel'
>>> position.play(house("sharp-angel", seed=1).choose(position))
"""

from . import _native
from ._native import (
    BadCertificate,
    BadRecord,
    BadRules,
    HouseBot,
    IllegalMove,
    Position,
    Record,
    Refused,
    Window,
)
from .catalog import BotInfo, Preset, house, house_bots, presets
from .environments import env, gym_env
from .online import Result, run
from .records import History, fetch_record, history, read_history
from .solver import Analysis, Claim, Mistake, Solution, analyze, solve, verify
from .types import Cell, Rules, Side

__version__ = _native.VERSION

__all__ = [
    "Analysis",
    "BadCertificate",
    "BadRecord",
    "BadRules",
    "BotInfo",
    "Cell",
    "Claim",
    "History",
    "HouseBot",
    "IllegalMove",
    "Mistake",
    "Position",
    "Preset",
    "Record",
    "Refused",
    "Result",
    "Rules",
    "Side",
    "Solution",
    "Window",
    "analyze",
    "env",
    "fetch_record",
    "gym_env",
    "history",
    "house",
    "house_bots",
    "presets",
    "read_history",
    "run",
    "solve",
    "verify",
]
