//! Finding matches. A page costs the same however many matches are stored, under any mix of filters.
//!
//! Each match has a [`kind`], which holds all that can be asked of it besides its players, contest and date.
//! A search picks the kinds that fit, and [`walk`]s their runs of an index in date order, from its cursor.

mod kind;
mod names;
mod walk;

use std::fmt;
use std::str::FromStr;

use angel_protocol::{BySide, Reason, Side, Status, Timestamp};
use uuid::Uuid;

use super::matches::rows_numbered;
use super::sql::{Connection, Sql};
use super::{MatchRow, Result, Store, log};
use kind::Kind;
use names::numbers_of;
use walk::{Scope, Span, Walk};

/// Which matches are wanted. The default is every public one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    /// A name or an id.
    pub(crate) player: Option<String>,
    /// Who sat across from `player`.
    pub(crate) opponent: Option<String>,
    /// A `player` or an `opponent` that is nobody's whole name stands for everyone whose name has it.
    pub(crate) partial_names: bool,
    /// The side that `player` had.
    pub(crate) side: Option<Side>,
    pub(crate) preset: Option<String>,
    pub(crate) winner: Option<Side>,
    pub(crate) reason: Option<Reason>,
    pub(crate) status: Option<Status>,
    pub(crate) contest: Option<Uuid>,
    /// The earliest creation.
    pub(crate) since: Option<Timestamp>,
    /// The latest creation.
    pub(crate) until: Option<Timestamp>,
    /// Whose private matches to include.
    pub(crate) viewer: Option<Uuid>,
    pub(crate) all_private: bool,
    /// Leaves out imported matches.
    pub(crate) local: bool,
    /// Leaves out challenges.
    pub(crate) unreserved: bool,
    /// Leaves out matches with no winner.
    pub(crate) decided: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    NewestFirst,
    OldestFirst,
}

/// The place of a match in the order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cursor {
    created_at: i64,
    number: i64,
}

pub(crate) struct Page {
    pub(crate) matches: Vec<MatchRow>,
    /// How many rows could not be read. Each is logged.
    pub(crate) damaged: usize,
    pub(crate) next: Option<Cursor>,
}

/// For each seat, the numbers of the players who may be in it, or `None` for anyone.
type Seating = BySide<Option<Vec<i64>>>;

impl Store {
    /// Up to `limit` matches that come after `after`.
    pub(crate) async fn search(
        &self,
        search: &Search,
        direction: Direction,
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<Page> {
        let search = search.clone();
        let tails = self.shared.tails.clone();
        self.read(move |db| {
            Box::pin(async move {
                // A match changes its kind when it starts and ends, and could otherwise slip between two queries.
                db.begin_snapshot().await?;
                let mut page = read_page(db, &search, direction, after, limit).await?;
                db.commit().await?;
                log::count_plies(db, &tails, &mut page.matches).await?;
                Ok(page)
            })
        })
        .await
    }
}

pub(super) async fn read_page(
    db: &mut Connection,
    search: &Search,
    direction: Direction,
    after: Option<Cursor>,
    limit: u32,
) -> Result<Page> {
    // One more than is asked for tells whether there is a next page.
    let span = Span::new(search, direction, after, limit + 1);
    let mut found = Vec::new();
    for walk in plan(db, search).await? {
        found.extend(walk.run(db, span).await?);
    }
    found.sort();
    found.dedup();
    if direction == Direction::NewestFirst {
        found.reverse();
    }
    let has_more = found.len() > limit as usize;
    found.truncate(limit as usize);

    let next = if has_more { found.last().copied() } else { None };
    let mut page = Page { matches: Vec::new(), damaged: 0, next };
    let numbers: Vec<i64> = found.iter().map(|cursor| cursor.number).collect();
    for row in rows_numbered(db, &numbers).await? {
        match row {
            Ok(row) => page.matches.push(row),
            Err(error) => {
                tracing::error!("{error}");
                page.damaged += 1;
            }
        }
    }
    Ok(page)
}

/// The walks that together find what a search wants. An `OR` of them would not be served in order.
async fn plan(db: &mut Connection, search: &Search) -> Result<Vec<Walk>> {
    let mut kinds = Kind::all(db).await?;
    kinds.retain(|kind| kind.fits(search));
    let (hidden, shown): (Vec<_>, Vec<_>) =
        kinds.into_iter().partition(|kind| kind.is_private() && !search.all_private);
    let viewer = match search.viewer {
        Some(id) => db.number(Sql::new("SELECT number FROM players WHERE id = $1 AND NOT imported").bind(id)).await?,
        None => None,
    };

    let mut walks = Vec::new();
    let scope = Scope { contest: search.contest, exhibitor: None };
    for seating in seatings(db, search).await? {
        if let Some(viewer) = viewer {
            for side in Side::BOTH {
                if seating[side].as_ref().is_none_or(|players| players.contains(&viewer)) {
                    let mut seating = seating.clone();
                    seating[side] = Some(vec![viewer]);
                    walks.push(Walk { kinds: hidden.clone(), seating, scope });
                }
            }
            let scope = Scope { exhibitor: Some(viewer), ..scope };
            walks.push(Walk { kinds: hidden.clone(), seating: seating.clone(), scope });
        }
        walks.push(Walk { kinds: shown.clone(), seating, scope });
    }
    walks.retain(|walk| !walk.kinds.is_empty());
    Ok(walks)
}

/// Each way in which the wanted players could have been seated.
async fn seatings(db: &mut Connection, search: &Search) -> Result<Vec<Seating>> {
    let player = numbers_of(db, search.player.as_deref(), search.partial_names).await?;
    let opponent = numbers_of(db, search.opponent.as_deref(), search.partial_names).await?;
    let sides = search.side.map_or(Side::BOTH.to_vec(), |side| vec![side]);
    let seating = |side| BySide::from_fn(|seat| if seat == side { player.clone() } else { opponent.clone() });
    let mut seatings: Vec<Seating> = sides.into_iter().map(seating).collect();
    seatings.dedup();
    Ok(seatings)
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.created_at, self.number)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Cursor, Self::Err> {
        const FAULT: &str = "cursor: it is not the `next` of a page";
        let (created_at, number) = text.split_once('-').ok_or(FAULT)?;
        Ok(Cursor { created_at: created_at.parse().or(Err(FAULT))?, number: number.parse().or(Err(FAULT))? })
    }
}
