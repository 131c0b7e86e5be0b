-- Each of a player's tokens. `players.token_hash`, which held the only one, stays empty.
CREATE TABLE devices (
    token_hash BLOB PRIMARY KEY,          -- SHA-256
    player     INTEGER NOT NULL REFERENCES players,
    label      TEXT NOT NULL,             -- what it calls itself
    used_at    INTEGER                    -- its last hello, to within a day
) STRICT, WITHOUT ROWID;
CREATE INDEX devices_by_player ON devices (player);
INSERT INTO devices SELECT token_hash, number, '', NULL FROM players WHERE token_hash IS NOT NULL;
UPDATE players SET token_hash = NULL WHERE token_hash IS NOT NULL;

ALTER TABLE players ADD COLUMN password_hash TEXT;                      -- Argon2id, as a PHC string
ALTER TABLE players ADD COLUMN name_locked INTEGER NOT NULL DEFAULT 0;  -- whether the host chose the name

ALTER TABLE matches ADD COLUMN lingers INTEGER NOT NULL DEFAULT 0;      -- whether a seek gives its owner grace
ALTER TABLE matches ADD COLUMN rematch_of TEXT;                         -- a match's id
ALTER TABLE matches ADD COLUMN abort_cause TEXT;                        -- JSON

-- What its latest matches did to a rating, oldest first: [[time, before, after], ...].
ALTER TABLE ratings ADD COLUMN changes TEXT NOT NULL DEFAULT '[]';

-- The phrases that the players of a match have said. Each can say each once.
CREATE TABLE remarks (
    match  INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    side   TEXT NOT NULL,
    phrase TEXT NOT NULL,
    number INTEGER NOT NULL,              -- their order within the match
    PRIMARY KEY (match, side, phrase)
) STRICT, WITHOUT ROWID;
