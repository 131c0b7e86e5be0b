"""Matches from a server or a file, and tables of them."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._native import Record
from .types import Side

if TYPE_CHECKING:
    import pandas

TIMES = ["created_at", "started_at", "ended_at"]
SUMMARY = ["match", "status", "preset", "plies", "given", "private", "imported", *TIMES]
RULES = ["power", "blocks", "hits", "first", "rounds", "escape", "dimensions"]
MATCH_COLUMNS = ["match", "angel", "devil", "winner", "reason", *SUMMARY[1:], *RULES]
MATCH_COLUMNS += ["angel_kind", "devil_kind", "contest", "setup"]
TIMING = ["elapsed_ms", "spent_ms", "angel_ms", "devil_ms"]
PLY_COLUMNS = ["match", "ply", "side", "player", "x", "y", "z", "given", *TIMING]


class History(list[Record]):
    """A list of records, which can also be a table or a file."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each match."""
        import pandas

        table = pandas.DataFrame([match_row(record) for record in self], columns=MATCH_COLUMNS)
        for column in TIMES:
            table[column] = pandas.to_datetime(table[column], utc=True, format="ISO8601")
        return table.astype({"escape": "Int64"})

    def plies_to_pandas(self) -> "pandas.DataFrame":
        """A row for each ply."""
        import pandas

        table = pandas.DataFrame([row for record in self for row in ply_rows(record)], columns=PLY_COLUMNS)
        return table.astype(dict.fromkeys(["z", *TIMING], "Int64"))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes JSON Lines, which `read_history`, `angel replay` and `angel-server import` read."""
        lines = [json.dumps(record.to_dict(), ensure_ascii=False, separators=(",", ":")) + "\n" for record in self]
        Path(path).write_text("".join(lines), encoding="utf-8", newline="\n")


def match_row(record: Record) -> dict[str, Any]:
    data = record.to_dict()
    rules = data["rules"]
    return {
        **{name: data[name] for name in SUMMARY},
        **{name: rules[name] for name in RULES},
        "angel": record.angel,
        "devil": record.devil,
        "winner": record.winner,
        "reason": record.reason,
        "plies": len(data["moves"]),
        "angel_kind": rules["angel"],
        # Every value can be grouped by, which a dict could not.
        "devil_kind": rules["devil"] if isinstance(rules["devil"], str) else f"planes:{rules['devil']['planes']}",
        "contest": data["contest"]["id"] if "contest" in data else None,
        "setup": record.position(0).setup,
    }


def ply_rows(record: Record) -> Iterator[dict[str, Any]]:
    data = record.to_dict()
    position = record.position(0)
    for ply, cell in enumerate(data["moves"]):
        yield {
            "match": data["match"],
            "ply": ply,
            "side": position.turn,
            "player": record.angel if position.turn == "angel" else record.devil,
            **dict(zip("xyz", cell, strict=False)),
            "given": ply < data["given"],
            **(data["times"][ply] if data["times"] else {}),
        }
        position.play(cell)


def read_history(path: str | PathLike[str]) -> History:
    """The records in a file: anything that `angel verify` reads. The first bad one raises BadRecord."""
    return History(_native.read_records(Path(path).read_bytes(), str(path)))


def history(
    server: str | None = None,
    *,
    player: str | None = None,
    opponent: str | None = None,
    side: Side | None = None,
    preset: str | None = None,
    status: str | None = None,
    winner: Side | None = None,
    reason: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    contest: str | None = None,
    name: str | None = None,
    token: str | None = None,
    join_code: str | None = None,
) -> History:
    """A server's matches that fit every filter, oldest first.

    `opponent` and `side` go with `player`. Your own `name` or `token` adds your private matches.
    """
    filters = {
        "player": player,
        "opponent": opponent,
        "side": side,
        "preset": preset,
        "status": status,
        "winner": winner,
        "reason": reason,
        "since": since,
        "until": until,
        "contest": contest,
    }
    query = [(key, filter_text(value)) for key, value in filters.items() if value is not None]
    remote = {"server": server, "name": name, "token": token, "join_code": join_code}
    return History(_native.read_records(_native.export(remote, query), "the server's export"))


def filter_text(value: str | date) -> str:
    if isinstance(value, datetime):
        # A time with no zone is a local one, as it is elsewhere in Python.
        return datetime.fromtimestamp(value.timestamp()).astimezone().isoformat()
    return str(value)


def fetch_record(link: str, *, server: str | None = None, join_code: str | None = None) -> Record:
    """One match, by its id or by the link to its page."""
    return _native.fetch_record({"server": server, "name": None, "token": None, "join_code": join_code}, link)
