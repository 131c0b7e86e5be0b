-- Fills the one ladder with 200 entrants, who have played ?1 matches among them. The matches have no plies.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -400000;
BEGIN;

WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 200)
INSERT INTO players (number, id, name, name_key, bot)
SELECT 1000 + n, printf('00000000-0000-4000-8000-%012d', n), 'p' || n, 'p' || n, 1 FROM counter;
INSERT INTO entrants (contest, number, angel, devil)
SELECT c.id, p.number - 1000, p.number, p.number FROM contests c, players p WHERE p.number > 1000;
INSERT INTO ladder_versions (contest, entrant, version, free_at) SELECT contest, number, 1, 0 FROM entrants;

-- Everyone meets everyone in turn. The higher number is 5 points stronger.
CREATE TEMP TABLE played (n INTEGER PRIMARY KEY, first, second, first_won);
WITH RECURSIVE counter (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < ?1 / 2),
     pairs AS (SELECT n, 1 + n % 200 AS one, 1 + (n + 1 + n / 200 % 199) % 200 AS other FROM counter)
INSERT INTO played SELECT n, min(one, other), max(one, other), abs(random() % 1000) < 500 - 2.4 * abs(one - other) FROM pairs;

INSERT INTO matches (number, id, rules, clock, given, private, imported, created_at, angel, devil,
                     contest, round, pairing, leg, seek, seed, pace_ms, status, plies, ended_at, winner, reason)
SELECT 2 * n + leg, printf('%08x-0000-4000-8000-%012d', n, leg), rules, clock, 0, 0, 0, n,
       1000 + iif(leg = 1, first, second), 1000 + iif(leg = 1, second, first),
       id, 1 + n / 20, 1 + n % 20, leg, 0, 0, 0, 'ended', 0, n, iif(first_won = (leg = 1), 'angel', 'devil'), 'resigned'
FROM played CROSS JOIN contests CROSS JOIN (SELECT 1 AS leg UNION ALL SELECT 2);

INSERT INTO pairings (contest, round, number, first, second)
SELECT id, 1 + n / 20, 1 + n % 20, first, second FROM played, contests ORDER BY n DESC LIMIT 20;
INSERT INTO ladder_tallies
SELECT id, first, 1, second, 1, sum(first_won), 0, sum(NOT first_won) FROM played, contests GROUP BY first, second;
UPDATE contests SET tallied = 1;

COMMIT;
PRAGMA journal_mode = WAL;
