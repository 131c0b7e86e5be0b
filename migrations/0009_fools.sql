-- Five more presets are new. Older matches with their rules get their names, and so do those matches' tallies.
-- Matches that have ended stay unrated.

CREATE TEMP TABLE renamed AS
WITH presets (name, angel, dimensions, even_power, listed_power, blocks, rounds) AS (
    VALUES ('fool-trapped', 'northbound', 2, '2', '[2,2]', 3, 30), ('far-wall', 'northbound', 2, '2', '[2,2]', 1, 10932),
           ('lax-fool-trapped', 'never_south', 2, '1', '[1,1]', 1, 108), ('outward-trapped', 'outward', 2, '1', '[1,1]', 2, 20),
           ('highway', 'free', 3, '13', '[13,13,13]', 3, 120)
)
SELECT m.number, p.name, m.angel, m.devil, iif(m.private, NULL, m.winner) AS winner
FROM (SELECT *, iif(json_valid(rules), rules, '{}') AS readable FROM matches WHERE preset IS NULL) m
JOIN presets p ON readable ->> 'angel' = p.angel AND readable ->> 'dimensions' = p.dimensions
  AND readable -> 'power' IN (p.even_power, p.listed_power)
  AND readable ->> 'blocks' = p.blocks AND readable ->> 'rounds' = p.rounds
WHERE readable ->> 'hits' = 1 AND readable ->> 'first' = 'devil' AND readable ->> 'escape' IS NULL
  AND readable ->> 'devil' = 'free';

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
