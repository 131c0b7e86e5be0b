CREATE TABLE roster (
    player  BIGINT PRIMARY KEY REFERENCES players,
    name    TEXT NOT NULL,
    ids     TEXT NOT NULL,
    cells   TEXT NOT NULL,
    dropped BOOLEAN NOT NULL
);

ALTER TABLE contests ADD COLUMN roster_only BOOLEAN NOT NULL DEFAULT FALSE;
