"""Who wins a position, and where a match was lost."""

from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._native import Position, Record
from .types import Cell, Side


@dataclass(frozen=True)
class Solution:
    """What is proved about a position. An answer may be unknown, but it is never wrong."""

    winner: Side | None
    """Who wins against any defence. None if that is not known."""
    line: list[Cell]
    """The winner's plies against stubborn ones of the loser's."""
    rounds: int | None
    """She wins within so many moves, or he holds her for at least so many."""
    for_ever: bool
    """Whether he holds her however many rounds she has."""
    cells: list[Cell]
    """The cells that her win needs, or the blocks that hold her."""
    moves: dict[Cell, Side | None]
    """If asked for: who wins after each of her moves, or after each of his blocks that may matter."""
    other_blocks: Side | None
    """Who wins after any block that is not in `moves`."""
    least_rounds: int | None
    """If asked for and found: the fewest moves in which she forces an escape."""
    stopped: str | None
    """"work" or "memory", if a limit cut the answer short."""
    method: str
    """"facts", which sees whole games; "zones", which sees a few rounds ahead; or "referee", if the game is over."""
    work: int
    certificate: dict[str, Any] | None = field(repr=False)
    """If asked for, and the method is "facts": a proof for `verify`, or as JSON for `angel verify`."""


@dataclass(frozen=True)
class Claim:
    """What a certificate proves: that `winner` wins `position`. `rounds` is as in a Solution; None is for ever."""

    position: Position
    winner: Side
    rounds: int | None


@dataclass(frozen=True)
class Mistake:
    """A ply that is proved to have thrown away a win, which `better` would have kept."""

    ply: int
    side: Side
    played: Cell
    better: Cell


@dataclass(frozen=True)
class Analysis:
    """Where a match was won and lost."""

    mistakes: list[Mistake]
    values: list[Side | None]
    """Who wins with best play before each ply, and after the last. None where that is not known."""
    details: dict[str, Any] = field(repr=False)
    """All that `angel analyze --json` gives, such as `chart`, `seal` and `forced`."""


def solve(
    position: Position,
    *,
    moves: bool = False,
    least_rounds: bool = False,
    proof: bool = False,
    work: float = 400_000_000,
    memory_mib: int = 1024,
    threads: int = 1,
) -> Solution:
    """Finds who wins a position. A core does roughly 40,000,000 units of `work` a second."""
    limits = {"work": int(work), "memory": memory_mib << 20, "threads": threads}
    question = {"limits": limits, "moves": moves, "least_rounds": least_rounds, "proof": proof}
    answer, certificate = _native.solve(position, question)
    values = answer["moves"] or {"each": [], "others": None}
    return Solution(
        winner=answer["winner"],
        line=answer["line"],
        rounds=answer["rounds"],
        for_ever=answer["for_ever"],
        cells=answer["cells"],
        moves={value["at"]: value["winner"] for value in values["each"]},
        other_blocks=values["others"],
        least_rounds=answer["least_rounds"]["rounds"] if answer["least_rounds"] else None,
        stopped=answer["stopped"],
        method=answer["method"],
        work=answer["work"],
        certificate=certificate,
    )


def verify(certificate: dict[str, Any]) -> Claim:
    """Checks a proof with none of the solver's code. A flawed one raises BadCertificate."""
    claim = _native.verify(certificate)
    return Claim(Position(claim["rules"], claim["moves"], claim.get("setup")), claim["winner"], claim["rounds"])


def analyze(game: Record | Position, *, work: float = 40_000_000) -> Analysis:
    """Values every position of a match, or of the plies that led to a position."""
    details = _native.analyze(Record.of(game) if isinstance(game, Position) else game, int(work))
    mistakes = [Mistake(each["ply"], each["side"], each["played"], each["at"]) for each in details["mistakes"]]
    values = [stretch["winner"] for stretch in details["values"] for _ in range(stretch["from"], stretch["to"] + 1)]
    return Analysis(mistakes, values, details)
