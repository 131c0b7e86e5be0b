-- Five more presets are new. Older matches with their rules get their names, and so do those matches' tallies.
-- Matches that have ended stay unrated.

CREATE TEMP TABLE renamed AS
WITH presets (name, angel, dimensions, even_power, listed_power, blocks, rounds) AS (
    VALUES ('fool-trapped', 'northbound', 2, '2', '[2,2]', 3, 30), ('far-wall', 'northbound', 2, '2', '[2,2]', 1, 10932),
           ('lax-fool-trapped', 'never_south', 2, '1', '[1,1]', 1, 108), ('outward-trapped', 'outward', 2, '1', '[1,1]', 2, 20),
           ('highway', 'free', 3, '13', '[13,13,13]', 3, 120)
)
-- The rules are matched as text, so that a damaged row cannot stop the upgrade.
SELECT m.number, p.name, m.angel, m.devil, CASE WHEN NOT m.private THEN m.winner END AS winner
FROM presets p
CROSS JOIN unnest(ARRAY[p.even_power, p.listed_power]) AS written (power)
JOIN matches m ON m.rules = format(
    '{"power":%s,"blocks":%s,"hits":1,"first":"devil","rounds":%s,"escape":null,"dimensions":%s,"angel":"%s","devil":"free"}',
    written.power, p.blocks, p.rounds, p.dimensions, p.angel
)
WHERE m.preset IS NULL;

UPDATE matches SET preset = renamed.name FROM renamed WHERE renamed.number = matches.number;

WITH results (player, name, side, winner) AS (
    SELECT angel, name, 'angel', winner FROM renamed WHERE winner IS NOT NULL
    UNION ALL
    SELECT devil, name, 'devil', winner FROM renamed WHERE winner IS NOT NULL
)
INSERT INTO tallies (player, preset, side, won, lost)
SELECT player, name, side, sum((winner = side)::INT), sum((winner <> side)::INT) FROM results GROUP BY player, name, side
UNION ALL
SELECT player, '', side, -sum((winner = side)::INT), -sum((winner <> side)::INT) FROM results GROUP BY player, side
ON CONFLICT (player, preset, side) DO UPDATE SET won = tallies.won + excluded.won, lost = tallies.lost + excluded.lost;

DELETE FROM tallies WHERE won + lost = 0;
DROP TABLE renamed;
