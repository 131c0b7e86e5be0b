from angel_problem import Cell, Position, run


def choose(position: Position, time_ms: int) -> Cell:
    # The angel flies as far out as she can, and the devil blocks where she is heading.
    return max(position.options(), key=lambda cell: sum(c * c for c in cell))


run(choose, name="ada")
