-- What went wrong with a program that resigned because it failed.
ALTER TABLE matches ADD COLUMN failure TEXT;
