-- Indexes and totals, so that no frequent query grows with the history.

-- All that a search can ask of a match besides its players, contest and date. There are few kinds, so a search
-- picks the ones that fit and merges their runs of an index. It never steps over a match that it does not want.
ALTER TABLE matches ADD COLUMN kind TEXT GENERATED ALWAYS AS (
    status || ' ' || coalesce(reason, '') || ' ' || coalesce(winner, '')
    || ' ' || iif(private, 'private', '') || ' ' || iif(imported, 'imported', '')
    || ' ' || iif(invited IS NULL, '', 'reserved') || ' ' || coalesce(preset, '')
) VIRTUAL;

DROP INDEX by_date;
DROP INDEX by_status;
DROP INDEX by_angel;
DROP INDEX by_devil;
DROP INDEX by_pair;
DROP INDEX by_preset;
DROP INDEX by_winner;
DROP INDEX by_reason;
DROP INDEX by_contest;
CREATE INDEX by_kind ON matches (kind, created_at);
CREATE INDEX by_angel ON matches (angel, kind, created_at) WHERE angel IS NOT NULL;
CREATE INDEX by_devil ON matches (devil, kind, created_at) WHERE devil IS NOT NULL;
CREATE INDEX by_pair ON matches (angel, devil, kind, created_at) WHERE angel IS NOT NULL AND devil IS NOT NULL;
CREATE INDEX by_contest ON matches (contest, kind, created_at) WHERE contest IS NOT NULL;
-- Only in an exhibition does the owner have no seat.
CREATE INDEX by_exhibitor ON matches (owner, kind, created_at) WHERE private AND pace_ms > 0;

-- One row. A deleted match's number is never given again, since the journal may still name it.
CREATE TABLE totals (
    matches    INTEGER NOT NULL,
    last_match INTEGER NOT NULL
) STRICT;
INSERT INTO totals SELECT count(*), coalesce(max(number), 0) FROM matches;

CREATE TRIGGER count_match AFTER INSERT ON matches
BEGIN
    UPDATE totals SET matches = matches + 1, last_match = max(last_match, new.number);
END;

CREATE TRIGGER discount_match AFTER DELETE ON matches
BEGIN
    UPDATE totals SET matches = matches - 1;
    UPDATE tallies SET won = won - (side = old.winner), lost = lost - (side <> old.winner)
    WHERE old.winner IS NOT NULL AND NOT old.private AND player IN (old.angel, old.devil)
      AND preset = coalesce(old.preset, '') AND player = iif(side = 'angel', old.angel, old.devil);
    DELETE FROM tallies WHERE player IN (old.angel, old.devil) AND won + lost = 0;
END;

CREATE INDEX rated_by_match ON rated_matches (match);

-- A leaderboard is the start of one or two runs of this index.
ALTER TABLE ratings ADD COLUMN bot INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ratings ADD COLUMN provisional INTEGER NOT NULL DEFAULT 0;
UPDATE ratings SET bot = (SELECT bot FROM players WHERE number = player), provisional = deviation > 110;
CREATE INDEX leaders ON ratings (preset, side, bot, provisional, rating DESC, player);

CREATE TABLE rated_presets (
    preset  TEXT PRIMARY KEY,
    matches INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO rated_presets SELECT preset, sum(won) FROM ratings GROUP BY preset;

-- The order of creation, which the wall clock need not keep.
ALTER TABLE contests ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
UPDATE contests SET number = rowid;
CREATE INDEX contests_listed ON contests (stage = 'ended', created_at DESC, number DESC);
