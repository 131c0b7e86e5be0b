-- Five presets are new. Older matches with their rules get their names, and so do those matches' tallies.
-- Matches that have ended stay unrated.

CREATE TEMP TABLE renamed AS
WITH presets (name, angel, escape_at, rounds) AS (
    VALUES ('sprint', 'free', 7, 8), ('guard', 'free', 8, 9), ('sidestep', 'never_south', 6, 9),
           ('vigil', 'free', 9, 11), ('duel', 'free', 9, 12)
)
SELECT m.number, p.name, m.angel, m.devil, iif(m.private, NULL, m.winner) AS winner
FROM (SELECT *, iif(json_valid(rules), rules, '{}') AS readable FROM matches WHERE preset IS NULL) m
JOIN presets p ON readable ->> 'angel' = p.angel AND readable ->> 'escape' = p.escape_at AND readable ->> 'rounds' = p.rounds
WHERE readable -> 'power' IN ('1', '[1,1]') AND readable ->> 'blocks' = 1 AND readable ->> 'hits' = 1
  AND readable ->> 'first' = 'devil' AND readable ->> 'dimensions' = 2 AND readable ->> 'devil' = 'free';

UPDATE matches SET preset = renamed.name FROM renamed WHERE renamed.number = matches.number;

WITH results (player, name, side, winner) AS (
    SELECT angel, name, 'angel', winner FROM renamed WHERE winner IS NOT NULL
    UNION ALL
    SELECT devil, name, 'devil', winner FROM renamed WHERE winner IS NOT NULL
)
INSERT INTO tallies
SELECT player, name, side, sum(winner = side), sum(winner <> side) FROM results GROUP BY player, name, side
UNION ALL
SELECT player, '', side, -sum(winner = side), -sum(winner <> side) FROM results GROUP BY player, side
ON CONFLICT DO UPDATE SET won = won + excluded.won, lost = lost + excluded.lost;

DELETE FROM tallies WHERE won + lost = 0;
DROP TABLE renamed;
