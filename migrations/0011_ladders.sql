-- Ladders. Their results are tallied here as they come, so their matches can be deleted.

ALTER TABLE contests ADD COLUMN rest_ms INTEGER;
ALTER TABLE contests ADD COLUMN tallied INTEGER NOT NULL DEFAULT 0;     -- counts the changes to its tallies
ALTER TABLE contests ADD COLUMN fitted INTEGER NOT NULL DEFAULT 0;      -- how many of them its ratings follow from
CREATE INDEX unfitted ON contests (id) WHERE fitted < tallied;

ALTER TABLE entrants ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;     -- whether only the host may enter it again

-- A first version has no row until it is paired or labelled.
CREATE TABLE ladder_versions (
    contest TEXT NOT NULL REFERENCES contests,
    entrant INTEGER NOT NULL,
    version INTEGER NOT NULL,
    label   TEXT NOT NULL DEFAULT '',
    free_at INTEGER,                      -- when it may be paired again; none until it has been paired

    -- The last fit.
    rating  INTEGER NOT NULL DEFAULT 0,
    low     INTEGER NOT NULL DEFAULT 0,
    high    INTEGER NOT NULL DEFAULT 0,
    won     INTEGER NOT NULL DEFAULT 0,
    drawn   INTEGER NOT NULL DEFAULT 0,
    lost    INTEGER NOT NULL DEFAULT 0,
    charted INTEGER NOT NULL DEFAULT 0,   -- how many results it had at its last point in the history
    PRIMARY KEY (contest, entrant, version)
) STRICT, WITHOUT ROWID;

-- The pairings that are not tallied yet. Of the others, `pairings` keeps only the latest.
CREATE TABLE ladder_open_pairings (
    contest        TEXT NOT NULL REFERENCES contests,
    round          INTEGER NOT NULL,
    number         INTEGER NOT NULL,
    first_version  INTEGER NOT NULL,
    second_version INTEGER NOT NULL,
    PRIMARY KEY (contest, round, number)
) STRICT, WITHOUT ROWID;

-- All results between two versions, as the entrant with the lower number sees them.
CREATE TABLE ladder_tallies (
    contest          TEXT NOT NULL REFERENCES contests,
    entrant          INTEGER NOT NULL,
    version          INTEGER NOT NULL,
    opponent         INTEGER NOT NULL,
    opponent_version INTEGER NOT NULL,
    won              INTEGER NOT NULL,
    drawn            INTEGER NOT NULL,
    lost             INTEGER NOT NULL,
    PRIMARY KEY (contest, entrant, version, opponent, opponent_version)
) STRICT, WITHOUT ROWID;

CREATE TABLE ladder_history (
    contest TEXT NOT NULL REFERENCES contests,
    entrant INTEGER NOT NULL,
    version INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    results INTEGER NOT NULL,
    rating  INTEGER NOT NULL,
    low     INTEGER NOT NULL,
    high    INTEGER NOT NULL,
    PRIMARY KEY (contest, entrant, version, at)
) STRICT, WITHOUT ROWID;

-- The leaderboard's ratings.

-- Stands for the players, the plies and the winner, so that a game which is played again is not rated again.
ALTER TABLE rated_matches ADD COLUMN fingerprint INTEGER;
CREATE UNIQUE INDEX rated_once ON rated_matches (fingerprint) WHERE fingerprint IS NOT NULL;

-- A recount leaves out the matches that were resigned at once.
DELETE FROM rated_matches WHERE (SELECT reason = 'resigned' AND plies < 2 FROM matches WHERE number = match);

-- A rating that has diverged starts again.
UPDATE ratings SET rating = 1500, deviation = 350, volatility = 0.06 WHERE deviation > 1000 OR abs(rating - 1500) > 5000;
UPDATE ratings SET provisional = deviation > 110 AND won + lost < 50;

CREATE TRIGGER count_first_rating AFTER INSERT ON ratings
BEGIN
    INSERT INTO rated_presets VALUES (new.preset, new.won) ON CONFLICT DO UPDATE SET matches = matches + new.won;
END;

CREATE TRIGGER count_rated_win AFTER UPDATE OF won ON ratings WHEN new.won <> old.won
BEGIN
    UPDATE rated_presets SET matches = matches + new.won - old.won WHERE preset = new.preset;
END;
