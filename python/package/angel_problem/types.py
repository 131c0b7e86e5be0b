"""Names for the plain values that the package takes and gives."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

Side: TypeAlias = Literal["angel", "devil"]

Cell: TypeAlias = tuple[int, ...]
"""`(x, y)`, or `(x, y, z)` in space. North is `+y`."""

CellLike: TypeAlias = Sequence[int]

Rules: TypeAlias = str | dict[str, Any]
"""A preset's name, or the fields that differ from the defaults, such as `{"power": 1, "escape": 9}`."""

Setup: TypeAlias = str | dict[str, Any]
"""Where a game starts: `"a3,0b4,0r5"`, or `{"angel": (3, 0), "blocked": [(4, 0)], "rounds_left": 5}`."""
