-- An older server would look for tokens where there are none any more.
UPDATE angel_installation SET oldest_version = 2;

CREATE TABLE devices (
    token_hash BYTEA PRIMARY KEY,
    player     BIGINT NOT NULL REFERENCES players,
    label      TEXT NOT NULL,
    used_at    BIGINT
);
CREATE INDEX devices_by_player ON devices (player);
INSERT INTO devices SELECT token_hash, number, '', NULL FROM players WHERE token_hash IS NOT NULL;

ALTER TABLE players
    DROP COLUMN token_hash,
    ADD COLUMN password_hash TEXT,
    ADD COLUMN name_locked BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE matches
    ADD COLUMN lingers BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN rematch_of TEXT,
    ADD COLUMN abort_cause TEXT;

ALTER TABLE ratings ADD COLUMN changes TEXT NOT NULL DEFAULT '[]';

CREATE TABLE remarks (
    match  BIGINT NOT NULL REFERENCES matches ON DELETE CASCADE,
    side   TEXT NOT NULL,
    phrase TEXT NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (match, side, phrase)
);
