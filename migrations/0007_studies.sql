-- A match's set-up, in its short text. It is null for a match from the empty board.
ALTER TABLE matches ADD COLUMN setup TEXT;

-- What players have saved from the analysis board.
CREATE TABLE studies (
    id       TEXT PRIMARY KEY,
    owner    INTEGER NOT NULL REFERENCES players,
    title    TEXT NOT NULL,
    saved_at INTEGER NOT NULL,
    document TEXT NOT NULL                -- JSON
);
CREATE INDEX studies_by_owner ON studies (owner, saved_at);
