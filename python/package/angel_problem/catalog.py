"""What there is to play, and whom to play against."""

from dataclasses import dataclass
from typing import Any

from . import _native
from ._native import HouseBot
from .types import Rules, Side


@dataclass(frozen=True)
class Preset:
    """Rules with a name. `winner` wins them with best play, if that is known."""

    name: str
    description: str
    rules: dict[str, Any]
    winner: Side | None


@dataclass(frozen=True)
class BotInfo:
    """A house bot's label. `preset` shows it best, and `guarantee` says under which rules it always wins."""

    name: str
    side: Side
    description: str
    preset: str
    guarantee: str | None


def presets() -> dict[str, Preset]:
    """Every preset, by name."""
    return {
        each["name"]: Preset(each["name"], each["description"], each["rules"], each["winner"])
        for each in _native.presets()
    }


def house_bots(rules: Rules | None = None) -> dict[str, BotInfo]:
    """Every house bot by name, or those that can play `rules`."""
    return {
        each["name"]: BotInfo(each["name"], each["side"], each["description"], each["preset"], each["guarantee"])
        for each in _native.house_bots(rules)
    }


def house(name: str, seed: int | None = None) -> HouseBot:
    """One of the server's own bots. Without a seed, it draws one."""
    return HouseBot(name, seed)
