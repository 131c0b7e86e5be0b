-- The people of a course. Only the host's routes show any of it.
CREATE TABLE roster (
    player  INTEGER PRIMARY KEY REFERENCES players,
    name    TEXT NOT NULL,
    ids     TEXT NOT NULL,                -- JSON: what tells the person apart, such as a student number
    cells   TEXT NOT NULL,                -- JSON: the person's row, as [[heading, value], ...]
    dropped INTEGER NOT NULL              -- a dropped person is kept, so as to come back as the same player
) STRICT;

ALTER TABLE contests ADD COLUMN roster_only INTEGER NOT NULL DEFAULT 0;
