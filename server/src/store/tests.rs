//! The store on a real SQLite file.

use std::sync::atomic::{AtomicU64, Ordering};

use angel_protocol::{Cell, Clock, Match, Player, Reason, Side, Status, Summary, Timestamp};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tempfile::TempDir;
use uuid::Uuid;

use super::*;

struct Opened {
    store: Store,
    database: Database,
    _shutdown: Shutdown,
    folder: TempDir,
}

async fn open() -> Opened {
    let folder = tempfile::tempdir().unwrap();
    let database = Database::from(folder.path().join("angel.db").as_path());
    let (store, _shutdown) =
        Store::open(&database, Sharing::Alone, Arc::default(), crate::ratings::RULE).await.unwrap();
    Opened { store, database, _shutdown, folder }
}

fn player(number: u128) -> Player {
    Player::new(Uuid::from_u128(number), format!("p{number}"), false)
}

/// Players 1 to 4, and matches among them. `winner` is SQL in terms of a match's number `n`.
async fn add_history(store: &Store, numbers: std::ops::RangeInclusive<i64>, winner: &str) {
    for number in 1..=4 {
        store.add_player(&player(number), None).await.unwrap();
    }
    let insert = Sql::new(format!(
        "WITH RECURSIVE counter (n) AS (SELECT $1 UNION ALL SELECT n + 1 FROM counter WHERE n < $2)
         INSERT INTO matches (number, id, rules, preset, clock, given, private, imported, created_at, angel, devil,
                              owner, seek, seed, pace_ms, status, winner, reason)
         SELECT n, printf('00000000-0000-4000-8000-%012d', n), '{{}}', 'classic', '{{\"per_move_ms\":1000}}', 0,
                n % 5 = 0, 0, n * 7919 % 13, 1 + n % 2, 2 + n % 2, iif(n % 35 = 0, 4, 1 + n % 2), 0, 0, n % 35 = 0,
                'ended', {winner}, iif(n % 3, 'trapped', 'resigned')
         FROM counter"
    ));
    store.execute(insert.bind(*numbers.start()).bind(*numbers.end())).await.unwrap();
}

fn random_search(chance: &mut Pcg64) -> Search {
    let name = |chance: &mut Pcg64| *[None, Some("p1"), Some("p2"), Some("p3"), Some("p4")].choose(chance).unwrap();
    let side = |chance: &mut Pcg64| *[None, None, Some(Side::Angel), Some(Side::Devil)].choose(chance).unwrap();
    let time =
        |chance: &mut Pcg64| chance.random_bool(0.3).then(|| Timestamp::from_unix_ms(chance.random_range(0..13)));
    let player = name(chance);
    Search {
        player: player.map(Into::into),
        opponent: player.and(name(chance)).map(Into::into),
        side: player.and(side(chance)),
        winner: side(chance),
        reason: chance.random_bool(0.3).then_some(Reason::Resigned),
        status: chance.random_bool(0.3).then_some(Status::Ended),
        preset: chance.random_bool(0.3).then(|| "classic".into()),
        since: time(chance),
        until: time(chance),
        viewer: chance.random_bool(0.5).then(|| Uuid::from_u128(chance.random_range(1..=4))),
        ..Search::default()
    }
}

fn is_wanted(search: &Search, MatchRow { summary, terms, .. }: &MatchRow) -> bool {
    let sits = |name: &Option<String>, side: Side| {
        name.as_ref().is_none_or(|name| *name == summary.players[side].as_ref().unwrap().name)
    };
    let seated = Side::BOTH.into_iter().any(|side| {
        search.side.is_none_or(|it| it == side) && sits(&search.player, side) && sits(&search.opponent, side.other())
    });
    let own = search.viewer.is_some_and(|id| summary.seat_of(id).is_some() || terms.creator == Some(id));
    let outcome = summary.outcome.unwrap();
    seated
        && (own || !summary.private)
        && search.winner.is_none_or(|side| outcome.winner == Some(side))
        && search.reason.is_none_or(|reason| outcome.reason == reason)
        && search.since.is_none_or(|time| time <= summary.created_at)
        && search.until.is_none_or(|time| time >= summary.created_at)
}

#[tokio::test]
async fn any_search_pages_through_exactly_what_a_plain_filter_keeps() {
    let Opened { store, .. } = &open().await;
    add_history(store, 1..=140, "iif(n % 7 < 3, 'angel', 'devil')").await;
    let everything = Search { all_private: true, ..Search::default() };
    let all = store.search(&everything, Direction::OldestFirst, None, 200).await.unwrap().matches;
    assert!(all.len() == 140 && all.is_sorted_by_key(|row| (row.summary.created_at, row.number)));

    let mut chance = Pcg64::seed_from_u64(1);
    for direction in [Direction::OldestFirst, Direction::NewestFirst].repeat(60) {
        let search = random_search(&mut chance);
        let mut expected: Vec<i64> = all.iter().filter(|row| is_wanted(&search, row)).map(|row| row.number).collect();
        if direction == Direction::NewestFirst {
            expected.reverse();
        }
        let mut page = store.search(&search, direction, None, 17).await.unwrap();
        let mut found: Vec<i64> = page.matches.iter().map(|row| row.number).collect();
        while page.next.is_some() {
            page = store.search(&search, direction, page.next, 17).await.unwrap();
            found.extend(page.matches.iter().map(|row| row.number));
        }
        assert_eq!(found, expected, "{search:?}");
    }
}

/// How many steps of SQLite's machine a page takes.
async fn steps(database: &Database, search: &Search) -> u64 {
    let mut db = database.connect_to_read().await.unwrap();
    let steps = Arc::new(AtomicU64::new(0));
    let counter = steps.clone();
    let Connection::Sqlite(sqlite) = &mut db else { panic!("it is a file") };
    let count_step = move || {
        counter.fetch_add(1, Ordering::Relaxed);
        true
    };
    sqlite.lock_handle().await.unwrap().set_progress_handler(1, count_step);
    search::read_page(&mut db, search, Direction::NewestFirst, None, 5).await.unwrap();
    steps.load(Ordering::Relaxed)
}

#[tokio::test]
async fn no_search_costs_more_in_a_longer_history() {
    let (short, long) = (open().await, open().await);
    // The devil wins only the oldest few, so `player=p1&winner=devil` has to pass all the others by.
    add_history(&short.store, 1..=3000, "iif(n % 13 = 0 AND n < 200, 'devil', 'angel')").await;
    add_history(&long.store, 1..=30_000, "iif(n % 13 = 0 AND n < 200, 'devil', 'angel')").await;
    let mut chance = Pcg64::seed_from_u64(2);
    let rare = Search { player: Some("p1".into()), winner: Some(Side::Devil), ..Search::default() };
    // The host of exhibitions is left out, whose search by player passes over her own other exhibitions.
    let searches = (0..60).map(|_| random_search(&mut chance)).filter(|it| it.viewer != Some(player(4).id));
    for search in searches.chain([rare]) {
        let (few, many) = (steps(&short.database, &search).await, steps(&long.database, &search).await);
        assert!(many < 2 * few, "{few} steps and then {many}: {search:?}");
    }
}

#[tokio::test]
async fn a_live_log_is_whole_at_every_length_and_any_part_of_it_can_be_read() {
    let Opened { store, .. } = &open().await;
    let now = Timestamp::from_unix_ms(0);
    let mut summary = Summary::new(Uuid::nil(), r#"{"rounds":5000}"#.parse().unwrap(), Clock::default(), now);
    for (side, number) in [(Side::Angel, 1), (Side::Devil, 2)] {
        store.add_player(&player(number), None).await.unwrap();
        summary.players[side] = Some(player(number));
    }
    let mut game = Match::new(summary, &[]).unwrap();
    let number = store.add_match(&game, &Terms::default()).await.unwrap().unwrap();
    for _ in 0..30 {
        let first = game.events().len();
        for _ in 0..77 {
            let (side, ply) = (game.turn().unwrap(), game.position().ply());
            let at = Cell::new(ply.cast_signed(), if side == Side::Angel { 0 } else { 9 });
            game.play(side, ply, at, 0, now).unwrap();
        }
        store.append(number, &game, &Terms::default(), first).await.unwrap();

        let row = store.find_match(Uuid::nil()).await.unwrap().unwrap();
        let plies = game.position().ply();
        assert_eq!(row.summary.plies, plies);
        let part = store.plies(&row, plies / 2..u32::MAX).await.unwrap();
        assert!(part.iter().map(|ply| &ply.at).eq(&game.position().moves()[plies as usize / 2..]));
        assert_eq!(store.log(row).await.unwrap().replay().unwrap().record(), game.record());
    }
}

#[tokio::test]
async fn a_writer_that_dies_is_noticed() {
    let Opened { store, .. } = &open().await;
    let mut health = store.health();
    assert!(store.write::<()>(|_| panic!("a bug")).await.is_err());
    health.wait_for(|healthy| !healthy).await.unwrap();
    assert!(matches!(store.set_join_code(None).await, Err(StoreError::Write)));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_program_that_embeds_the_server_keeps_sqlites_locks() {
    use std::os::unix::fs::MetadataExt;

    let Opened { database, folder, .. } = &open().await;
    let inode = format!(":{} ", folder.path().join("angel.db").metadata().unwrap().ino());
    // Each descriptor lists its own locks.
    let is_locked = || {
        let descriptors = std::fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
        let mut texts = descriptors.filter_map(|entry| std::fs::read_to_string(entry.path()).ok());
        texts.any(|text| text.lines().any(|line| line.contains("POSIX") && line.contains(&inode)))
    };
    assert!(is_locked());
    host_token(database).unwrap();
    database.back_up(&folder.path().join("copy.db")).await.unwrap();
    assert!(Store::open(database, Sharing::Alone, Arc::default(), crate::ratings::RULE).await.is_err());
    assert!(is_locked());
}

#[tokio::test]
async fn a_sync_reaches_the_platter_on_macos() {
    let Opened { store, .. } = &open().await;
    let read = store.write(|db| Box::pin(db.decoded(Sql::new("PRAGMA fullfsync"), |row| row.get::<i64>("fullfsync"))));
    assert_eq!(read.await.unwrap(), [1]);
}

#[tokio::test]
async fn a_crowd_of_reads_delays_neither_signing_in_nor_another_reader() {
    let Opened { store, .. } = &open().await;
    let endless = |owner| {
        let store = store.background(owner);
        tokio::spawn(async move { store.read::<()>(|_| Box::pin(std::future::pending())).await })
    };
    let crowd = |number| (0..100).map(|_| endless(Owner::Player(Uuid::from_u128(number)))).collect::<Vec<_>>();
    crowd(1);
    tokio::task::yield_now().await;
    assert!(store.background(Owner::Server).player("nobody").await.unwrap().is_none());
    crowd(2);
    tokio::task::yield_now().await;
    assert!(store.player_with_token([0; 32]).await.unwrap().is_none());
}

#[tokio::test]
async fn the_lease_does_not_wait_for_a_crowd_that_signs_in() {
    let Opened { store, .. } = &open().await;
    let served = Arc::new(AtomicU64::new(0));
    let place_in_line = async |store: Store| {
        let served = served.clone();
        store.read(|_| Box::pin(async move { Ok(served.fetch_add(1, Ordering::Relaxed)) })).await.unwrap()
    };
    let crowd = futures_util::future::join_all((0..1000).map(|_| place_in_line(store.clone())));
    let (_, lease) = tokio::join!(crowd, place_in_line(store.foreground(Owner::Lease)));
    assert!(lease < 500, "{lease}");
}
