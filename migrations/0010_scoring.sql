-- A contest keeps the scoring that it was created with.
ALTER TABLE contests ADD COLUMN scoring TEXT NOT NULL DEFAULT 'length';

-- The ids of the matches that the contest has paused and not yet resumed, as a JSON list.
ALTER TABLE contests ADD COLUMN paused_matches TEXT NOT NULL DEFAULT '[]';
UPDATE contests SET paused_matches = (
    SELECT json_group_array(id) FROM matches WHERE contest = contests.id AND status = 'playing' AND NOT imported
) WHERE stage = 'paused';

-- The host's correction: first, second, draw or neither.
ALTER TABLE pairings ADD COLUMN ruling TEXT;

-- How near the angel came to escaping, in a contest's match that has ended.
ALTER TABLE matches ADD COLUMN nearness INTEGER;
