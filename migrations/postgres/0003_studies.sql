ALTER TABLE matches ADD COLUMN setup TEXT;

CREATE TABLE studies (
    id       TEXT COLLATE "C" PRIMARY KEY,
    owner    BIGINT NOT NULL REFERENCES players,
    title    TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX studies_by_owner ON studies (owner, saved_at);
