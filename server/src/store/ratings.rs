//! Ratings, one for each player, preset and side. They change in the commit that ends a match,
//! by a [`RatingRule`] that the store is handed.

use std::collections::HashMap;

use angel_protocol::api::RatingChange;
use angel_protocol::{BySide, Match, Player, Reason, Side, Timestamp};

use super::sql::{Connection, Row, Sql, Value, to_json};
use super::{PlayerRow, Result, Store};

/// How many matches a recount reads, and how many ratings it writes, at a time.
const BATCH: u32 = 1000;
/// How many of a rating's changes are kept. They are part of its row, so a recount's work follows the ratings.
const KEPT_CHANGES: usize = 30;

/// Which matches are rated, and what they do to the ratings.
#[derive(Clone, Copy)]
pub(crate) struct RatingRule {
    /// The rating of a player who has none yet.
    pub(crate) initial: f64,
    pub(crate) is_rated: fn(&Match) -> bool,
    /// Of the matches that have the same one, only the first is rated.
    pub(crate) fingerprint: fn(&Match) -> i64,
    /// The skills that a match changes, from those that its players had before, its winner and how it ended.
    pub(crate) rate: fn(Skills, Side, Reason) -> Skills,
}

type Skills = BySide<Option<Skill>>;

#[derive(Clone, Copy)]
pub(crate) struct Skill {
    pub(crate) rating: f64,
    pub(crate) deviation: f64,
    pub(crate) volatility: f64,
    /// Such ratings are listed after all the others.
    pub(crate) provisional: bool,
    pub(crate) won: u64,
    pub(crate) lost: u64,
}

/// One of a player's ratings.
pub(crate) struct RatingRow {
    pub(crate) preset: String,
    pub(crate) side: Side,
    pub(crate) skill: Skill,
    pub(crate) changes: Vec<RatingChange>,
}

/// How many matches a recount read, and how many ratings they gave.
pub(crate) struct Recounted {
    pub(crate) matches: u64,
    pub(crate) ratings: u64,
}

/// Runs inside the commit that ends a rated match, after its row has the outcome.
pub(super) async fn update(db: &mut Connection, rule: RatingRule, number: i64, fingerprint: i64) -> sqlx::Result<()> {
    // The row has no preset if the rules became one only in an upgrade, while the match was under way.
    let claim = Sql::new(
        "INSERT INTO rated_matches (match, fingerprint)
         SELECT number, $2 FROM matches WHERE number = $1 AND preset IS NOT NULL ON CONFLICT DO NOTHING",
    );
    if db.execute(claim.bind(number).bind(fingerprint)).await? == 0 {
        return Ok(());
    }
    let query = Sql::new(
        "SELECT m.preset, m.angel, m.devil, m.winner, m.reason, m.ended_at,
                r.side, r.rating, r.deviation, r.volatility, r.provisional, r.won, r.lost, r.changes
         FROM matches m CROSS JOIN (SELECT 'angel' AS side UNION ALL SELECT 'devil') seat
         LEFT JOIN ratings r ON r.preset = m.preset AND r.side = seat.side
                            AND r.player = CASE seat.side WHEN 'angel' THEN m.angel ELSE m.devil END
         WHERE m.number = $1",
    );
    let rows = db.rows(query.bind(number)).await?;
    let game = Game::read(rows.first().ok_or(sqlx::Error::RowNotFound)?)?;
    let mut ledger = Ledger::new(rule);
    for row in &rows {
        if let Some(side) = row.optional_word("side")? {
            ledger.entries.insert(game.key(side), Entry::read(row)?);
        }
    }
    ledger.rate(&game);
    ledger.write(db).await
}

impl Store {
    /// Works out every rating anew from the stored matches. Play goes on meanwhile: only the matches
    /// that end while it reads are left for the commit that replaces the ratings.
    pub(crate) async fn recount_ratings(&self) -> Result<Recounted> {
        let mut ledger = Ledger::new(self.shared.rating_rule);
        loop {
            let games = self.select(ledger.select_next_games(), Game::read_in_sequence).await?;
            if !ledger.rate_in_sequence(games) {
                break;
            }
        }
        self.write(move |db| {
            Box::pin(async move {
                while ledger.rate_in_sequence(db.decoded(ledger.select_next_games(), Game::read_in_sequence).await?) {}
                db.execute(Sql::new("DELETE FROM ratings")).await?;
                db.execute(Sql::new("DELETE FROM rated_presets")).await?;
                let counts = Recounted { matches: ledger.matches, ratings: ledger.entries.len() as u64 };
                ledger.write(db).await?;
                Ok(counts)
            })
        })
        .await
    }

    /// The best players of one side, banned ones aside; with `bots`, only bots or only people.
    pub(crate) async fn leaders(
        &self,
        preset: &str,
        side: Side,
        bots: Option<bool>,
        most: u32,
    ) -> Result<Vec<(Player, Skill)>> {
        let best_of = |bot: &bool| {
            format!(
                "SELECT * FROM (
                    SELECT r.player, r.bot, rating, deviation, volatility, provisional, won, lost, p.id, p.name
                    FROM ratings r JOIN players p ON p.number = r.player
                    WHERE r.preset = $1 AND r.side = $2 AND r.bot = {bot} AND NOT p.banned
                    ORDER BY r.provisional, r.rating DESC, r.player LIMIT $3
                 ) AS best"
            )
        };
        let kinds = bots.map_or(vec![false, true], |bots| vec![bots]);
        let lists: Vec<String> = kinds.iter().map(best_of).collect();
        let query = format!("{} ORDER BY provisional, rating DESC, player LIMIT $3", lists.join(" UNION ALL "));
        let leader = |row: &Row| {
            let player = Player::new(row.get("id")?, row.get::<String>("name")?, row.get("bot")?);
            Ok((player, Skill::read(row)?))
        };
        self.select(Sql::new(query).bind(preset).bind(side.to_string()).bind(most), leader).await
    }

    /// A player's ratings, the most played first.
    pub(crate) async fn ratings_of(&self, player: &PlayerRow) -> Result<Vec<RatingRow>> {
        // Naming every preset and side lets the primary key find them.
        let query = Sql::new(
            "SELECT preset, side, rating, deviation, volatility, provisional, won, lost, changes FROM ratings
             WHERE preset IN (SELECT preset FROM rated_presets) AND side IN ('angel', 'devil') AND player = $1
             ORDER BY won + lost DESC, preset, side",
        );
        let rating = |row: &Row| {
            let Entry { skill, changes } = Entry::read(row)?;
            let unpack = |(at, before, after)| RatingChange::new(Timestamp::from_unix_ms(at), before, after);
            let changes = changes.into_iter().map(unpack).collect();
            Ok(RatingRow { preset: row.get("preset")?, side: row.word("side")?, skill, changes })
        };
        self.select(query.bind(player.number), rating).await
    }

    /// The presets that have ratings, the most played first.
    pub(crate) async fn rated_presets(&self) -> Result<Vec<String>> {
        let query = Sql::new("SELECT preset FROM rated_presets ORDER BY matches DESC, preset");
        self.select(query, |row| row.get("preset")).await
    }
}

/// Some ratings in memory. A match's end and a recount both go through it, and so give the same numbers.
struct Ledger {
    rule: RatingRule,
    entries: HashMap<Key, Entry>,
    /// How many matches it has rated.
    matches: u64,
    /// How far a recount has read in `rated_matches`.
    sequence: i64,
}

/// A preset, a side and a player's number.
type Key = (String, Side, i64);

struct Entry {
    skill: Skill,
    /// For each of its latest matches, the time of the end, and the rating before and after.
    changes: Vec<(i64, i32, i32)>,
}

impl Ledger {
    fn new(rule: RatingRule) -> Ledger {
        Ledger { rule, entries: HashMap::new(), matches: 0, sequence: 0 }
    }

    fn rate(&mut self, game: &Game) {
        let before = BySide::from_fn(|side| self.entries.get(&game.key(side)).map(|entry| entry.skill));
        let after = (self.rule.rate)(before, game.winner, game.reason);
        for side in Side::BOTH {
            let Some(skill) = after[side] else { continue };
            let old = before[side].map_or(self.rule.initial, |skill| skill.rating);
            let entry = self.entries.entry(game.key(side)).or_insert(Entry { skill, changes: Vec::new() });
            entry.skill = skill;
            if entry.changes.len() >= KEPT_CHANGES {
                entry.changes.remove(0);
            }
            entry.changes.push((game.ended_at, old.round() as i32, skill.rating.round() as i32));
        }
        self.matches += 1;
    }

    fn select_next_games(&self) -> Sql {
        let query = Sql::new(
            "SELECT sequence, preset, angel, devil, winner, reason, ended_at
             FROM rated_matches JOIN matches ON number = match WHERE sequence > $1 ORDER BY sequence LIMIT $2",
        );
        query.bind(self.sequence).bind(BATCH)
    }

    /// Returns whether there may be more.
    fn rate_in_sequence(&mut self, games: Vec<(i64, Game)>) -> bool {
        for (sequence, game) in &games {
            self.rate(game);
            self.sequence = *sequence;
        }
        games.len() == BATCH as usize
    }

    /// The schema's triggers keep `rated_presets` in step.
    async fn write(self, db: &mut Connection) -> sqlx::Result<()> {
        for batch in Vec::from_iter(self.entries).chunks(BATCH as usize) {
            let mut insert = Sql::new(
                "WITH new (preset, side, player, rating, deviation, volatility, provisional, won, lost, changes) AS (",
            );
            insert.push_values(batch.iter().map(|(key, entry)| entry.values(key)));
            insert.push(
                ") INSERT INTO ratings (preset, side, player, rating, deviation, volatility, provisional, won, lost,
                                        changes, bot)
                 SELECT *, (SELECT bot FROM players WHERE number = player) FROM new WHERE TRUE
                 ON CONFLICT (preset, side, player) DO UPDATE
                 SET rating = excluded.rating, deviation = excluded.deviation, volatility = excluded.volatility,
                     provisional = excluded.provisional, won = excluded.won, lost = excluded.lost,
                     changes = excluded.changes",
            );
            db.execute(insert).await?;
        }
        Ok(())
    }
}

/// All that a rating needs to know of a match.
struct Game {
    preset: String,
    players: BySide<i64>,
    winner: Side,
    reason: Reason,
    ended_at: i64,
}

impl Game {
    fn read(row: &Row) -> sqlx::Result<Game> {
        let players = BySide { angel: row.get("angel")?, devil: row.get("devil")? };
        let ended_at = row.optional("ended_at")?.unwrap_or_default();
        Ok(Game {
            preset: row.get("preset")?,
            players,
            winner: row.word("winner")?,
            reason: row.word("reason")?,
            ended_at,
        })
    }

    fn read_in_sequence(row: &Row) -> sqlx::Result<(i64, Game)> {
        Ok((row.get("sequence")?, Game::read(row)?))
    }

    fn key(&self, side: Side) -> Key {
        (self.preset.clone(), side, self.players[side])
    }
}

impl Skill {
    fn read(row: &Row) -> sqlx::Result<Skill> {
        Ok(Skill {
            rating: row.get("rating")?,
            deviation: row.get("deviation")?,
            volatility: row.get("volatility")?,
            provisional: row.get("provisional")?,
            won: row.get("won")?,
            lost: row.get("lost")?,
        })
    }
}

impl Entry {
    fn read(row: &Row) -> sqlx::Result<Entry> {
        Ok(Entry { skill: Skill::read(row)?, changes: row.json("changes")? })
    }

    fn values(&self, (preset, side, player): &Key) -> [Value; 10] {
        let Entry { skill, changes } = self;
        [
            preset.clone().into(),
            side.to_string().into(),
            (*player).into(),
            skill.rating.into(),
            skill.deviation.into(),
            skill.volatility.into(),
            skill.provisional.into(),
            skill.won.into(),
            skill.lost.into(),
            to_json(changes).into(),
        ]
    }
}
