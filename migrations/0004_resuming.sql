-- Stands for the key of the seek that took the second seat, so that the seek can be sent again.
ALTER TABLE matches ADD COLUMN seek_key TEXT;
CREATE INDEX by_seek_key ON matches (seek_key) WHERE seek_key IS NOT NULL;

-- Written at a clean stop: how long the side to move had thought, when the log had so many events.
ALTER TABLE matches ADD COLUMN stopped_events INTEGER;
ALTER TABLE matches ADD COLUMN stopped_spent_ms INTEGER;
