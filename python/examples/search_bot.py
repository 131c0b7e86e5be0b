"""A tree search: alpha-beta, ever deeper until its time is up. `choose` plays either side.

With `angel-server` running, this plays one match on each side against the server's own bots:

python3 search_bot.py
"""

import math
import time

from angel_problem import Cell, Position, run

WIN = 1_000_000
MOST_SECONDS = 0.5


class OutOfTime(Exception):
    pass


def estimate(position: Position) -> float:
    """How well the angel stands: she likes to be far out, with room to move."""
    return 2 * max(map(abs, position.angel)) + len(position.options())


def candidates(position: Position) -> list[Cell]:
    """The outermost cells are the likeliest to be best, and trying those first prunes the most."""
    return sorted(position.options(), key=lambda cell: -sum(c * c for c in cell))


def search(position: Position, depth: int, alpha: float, beta: float, deadline: float) -> float:
    """The value for the angel. The sides need not alternate, so each node asks whose turn it is."""
    if position.winner:
        # A win is better the sooner it comes.
        return WIN + depth if position.winner == "angel" else -WIN - depth
    if depth == 0:
        return estimate(position)
    is_angel = position.turn == "angel"
    for cell in candidates(position):
        if time.monotonic() > deadline:
            raise OutOfTime
        position.play(cell)
        value = search(position, depth - 1, alpha, beta, deadline)
        position.undo()
        if is_angel:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_angel else beta


def best_at_depth(position: Position, depth: int, deadline: float = math.inf) -> Cell:
    def value(cell: Cell) -> float:
        if time.monotonic() > deadline:
            raise OutOfTime
        return search(position.after(cell), depth - 1, -math.inf, math.inf, deadline)

    best = max if position.turn == "angel" else min
    return best(candidates(position), key=value)


def choose(position: Position, time_ms: int) -> Cell:
    deadline = time.monotonic() + min(MOST_SECONDS, time_ms / 1000 / 20)
    plies_left = position.rounds_left * (position.rules["blocks"] + 1)
    best = candidates(position)[0]
    try:
        for depth in range(1, plies_left + 1):
            best = best_at_depth(position, depth, deadline)
    except OutOfTime:
        pass
    return best


def main() -> None:
    for opponent in ["house:level-1-devil", "house:level-1-angel"]:
        run(choose, rules="sprint", opponent=opponent, games=1)


if __name__ == "__main__":
    main()
