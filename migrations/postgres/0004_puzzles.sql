CREATE TABLE puzzle_results (
    player   BIGINT NOT NULL REFERENCES players,
    puzzle   TEXT COLLATE "C" NOT NULL,
    solved   BOOLEAN NOT NULL,
    rating   BIGINT,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (player, puzzle)
);
