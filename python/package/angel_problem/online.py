"""Playing on a server."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native, lines
from ._native import Position
from .types import CellLike, Rules, Side


@dataclass(frozen=True)
class Result:
    """How one of the bot's matches ended. `fetch_record(result.id)` gives the whole of it."""

    id: str
    side: Side
    opponent: str | None
    winner: Side | None
    """None if the match was aborted."""
    reason: str
    plies: int

    @property
    def won(self) -> bool:
        return self.winner == self.side


def run(
    choose: Callable[[Position, int], CellLike],
    name: str | None = None,
    *,
    server: str | None = None,
    side: Side | None = None,
    rules: Rules | None = None,
    clock: dict[str, int] | None = None,
    opponent: str | None = None,
    seek: bool = True,
    games: int | None = None,
    token: str | None = None,
    join_code: str | None = None,
    quiet: bool = False,
) -> list[Result]:
    """Plays online until it is interrupted, or until `games` matches have been won or lost.

    `choose(position, time_ms)` returns a cell, and is called on this thread for each of the bot's plies. If it
    raises, or its cell is illegal, then this raises. No match is resigned, and the next run plays on.

    The bot asks for one match at a time, unless `seek` is false: against anyone, or against `opponent`, which is a
    player's name or "house:" and a bot's. It also takes challenges, but only for `side` and `rules` if those are given.
    `clock` is `{"per_move_ms": ...}` or `{"initial_ms": ..., "increment_ms": ...}`.

    `name`, `server`, `token` and `join_code` default to ANGEL_NAME, ANGEL_SERVER, ANGEL_TOKEN and ANGEL_JOIN_CODE.

    In a program that `angel` has started, as for a tournament, it plays that one game instead, and returns no results.
    """
    if not callable(choose):
        raise TypeError(f"choose must be a function of a position and a time, not {choose!r}")
    if lines.are_expected():
        lines.answer(choose)
        return []
    results: list[Result] = []

    def report(text: str, ending: dict[str, Any] | None) -> None:
        if ending:
            results.append(Result(**ending))
        if not quiet:
            print(printable(text), flush=True)

    remote = {"server": server, "name": name, "token": token, "join_code": join_code}
    wanted = {
        "side": side or "random",
        "clock": clock,
        "opponent": opponent_field(opponent),
        "games": games,
        "seek": seek,
        "script": running_script(),
    }
    _native.play_online(remote, rules, wanted, choose, report)
    return results


def opponent_field(opponent: str | None) -> dict[str, str] | None:
    if opponent is None:
        return None
    if not isinstance(opponent, str):
        raise TypeError(f'opponent must be a name, such as "ada" or "house:random-devil", not {opponent!r}')
    if opponent.startswith("house:"):
        return {"house": opponent.removeprefix("house:")}
    return {"player": opponent}


def running_script() -> dict[str, str]:
    """Its name, in the characters that a player's may have, and its file. A notebook or a prompt has no file."""
    file = getattr(sys.modules["__main__"], "__file__", None)
    if file is None:
        return {"name": "python", "owner": f"Python in {Path.cwd()}"}
    path = Path(file).resolve()
    return {"name": re.sub(r"[^\w.-]+", "-", path.stem).strip("-_.") or "python", "owner": str(path)}


def printable(text: str) -> str:
    """A server's words cannot then steer the terminal."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)
