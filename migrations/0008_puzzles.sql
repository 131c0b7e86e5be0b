-- How each player's first try at each puzzle went. A rating is not stored: it follows from these, in their order.
CREATE TABLE puzzle_results (
    player   INTEGER NOT NULL REFERENCES players,
    puzzle   TEXT NOT NULL,
    solved   INTEGER NOT NULL,
    rating   INTEGER,                     -- the puzzle's at the time; none for a lesson, or after a hint
    tried_at INTEGER NOT NULL,
    PRIMARY KEY (player, puzzle)
) STRICT, WITHOUT ROWID;
