-- Ladders, and the leaderboard's ratings. SQLite's 0011_ladders.sql explains the columns.

ALTER TABLE contests ADD COLUMN rest_ms BIGINT;
ALTER TABLE contests ADD COLUMN tallied BIGINT NOT NULL DEFAULT 0;
ALTER TABLE contests ADD COLUMN fitted BIGINT NOT NULL DEFAULT 0;
CREATE INDEX unfitted ON contests (id) WHERE fitted < tallied;

ALTER TABLE entrants ADD COLUMN removed BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE ladder_versions (
    contest TEXT COLLATE "C" NOT NULL REFERENCES contests,
    entrant BIGINT NOT NULL,
    version BIGINT NOT NULL,
    label   TEXT NOT NULL DEFAULT '',
    free_at BIGINT,

    rating  BIGINT NOT NULL DEFAULT 0,
    low     BIGINT NOT NULL DEFAULT 0,
    high    BIGINT NOT NULL DEFAULT 0,
    won     BIGINT NOT NULL DEFAULT 0,
    drawn   BIGINT NOT NULL DEFAULT 0,
    lost    BIGINT NOT NULL DEFAULT 0,
    charted BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (contest, entrant, version)
);

CREATE TABLE ladder_open_pairings (
    contest        TEXT COLLATE "C" NOT NULL REFERENCES contests,
    round          BIGINT NOT NULL,
    number         BIGINT NOT NULL,
    first_version  BIGINT NOT NULL,
    second_version BIGINT NOT NULL,
    PRIMARY KEY (contest, round, number)
);

CREATE TABLE ladder_tallies (
    contest          TEXT COLLATE "C" NOT NULL REFERENCES contests,
    entrant          BIGINT NOT NULL,
    version          BIGINT NOT NULL,
    opponent         BIGINT NOT NULL,
    opponent_version BIGINT NOT NULL,
    won              BIGINT NOT NULL,
    drawn            BIGINT NOT NULL,
    lost             BIGINT NOT NULL,
    PRIMARY KEY (contest, entrant, version, opponent, opponent_version)
);

CREATE TABLE ladder_history (
    contest TEXT COLLATE "C" NOT NULL REFERENCES contests,
    entrant BIGINT NOT NULL,
    version BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    results BIGINT NOT NULL,
    rating  BIGINT NOT NULL,
    low     BIGINT NOT NULL,
    high    BIGINT NOT NULL,
    PRIMARY KEY (contest, entrant, version, at)
);

ALTER TABLE rated_matches ADD COLUMN fingerprint BIGINT;
CREATE UNIQUE INDEX rated_once ON rated_matches (fingerprint) WHERE fingerprint IS NOT NULL;

DELETE FROM rated_matches WHERE (SELECT reason = 'resigned' AND plies < 2 FROM matches WHERE number = match);

UPDATE ratings SET rating = 1500, deviation = 350, volatility = 0.06 WHERE deviation > 1000 OR abs(rating - 1500) > 5000;
UPDATE ratings SET provisional = deviation > 110 AND won + lost < 50;

CREATE FUNCTION after_rating() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rated_presets VALUES (new.preset, new.won - coalesce(old.won, 0))
    ON CONFLICT (preset) DO UPDATE SET matches = rated_presets.matches + excluded.matches;
    RETURN NULL;
END $$;
CREATE TRIGGER count_first_rating AFTER INSERT ON ratings FOR EACH ROW EXECUTE FUNCTION after_rating();
CREATE TRIGGER count_rated_win AFTER UPDATE OF won ON ratings FOR EACH ROW WHEN (new.won <> old.won)
EXECUTE FUNCTION after_rating();
