use angel_protocol::{Cell, Clock, Outcome, Player, Reason, Rules, Side, Summary, Timestamp};
use uuid::Uuid;

use super::frame::{Frame, SIZE};
use super::scene::Ink;
use super::*;

fn record(rules: &str, moves: &[Cell]) -> Record {
    let summary = Summary::new(Uuid::nil(), rules.parse().unwrap(), Clock::default(), Timestamp::from_unix_ms(0));
    let mut record = angel_protocol::Match::new(summary, &[]).unwrap().record();
    record.moves = moves.to_vec();
    record
}

fn cells(list: &[(i32, i32)]) -> Vec<Cell> {
    list.iter().map(|&(x, y)| Cell::new(x, y)).collect()
}

/// A GIF as a viewer leaves it: how many frames it had, and the colours at the end.
fn watch(gif: &[u8]) -> (usize, Vec<u32>) {
    let mut decoder = ::gif::Decoder::new(gif).unwrap();
    let palette = decoder.global_palette().unwrap().chunks(3);
    let palette: Vec<_> = palette.map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]])).collect();
    let (mut frames, mut screen) = (0, vec![0; usize::from(SIZE).pow(2)]);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (row, pixels) in (usize::from(frame.top)..).zip(frame.buffer.chunks(frame.width.into())) {
            screen[row * usize::from(SIZE) + usize::from(frame.left)..][..pixels.len()].copy_from_slice(pixels);
        }
        frames += 1;
    }
    (frames, screen.into_iter().map(|pixel| palette[usize::from(pixel)]).collect())
}

/// Checks the inks at points of the board in a match's still.
fn check_inks(record: &Record, expected: &[(f64, f64, Ink)]) {
    let (frame, (_, screen)) = (Frame::around(&record.summary.rules, &record.moves), watch(&still(record)));
    for &(x, y, ink) in expected {
        let [column, row] = frame.point(x, y).map(|pixel| pixel as usize);
        assert_eq!(screen[row * usize::from(SIZE) + column], Ink::COLOURS[ink as usize], "at {x}, {y}");
    }
}

#[test]
fn the_angel_her_moves_her_trail_the_blocks_and_the_line_are_where_they_belong() {
    let record = record(r#"{"escape":6}"#, &cells(&[(1, 1), (0, 2), (-1, 3)]));
    let ground = [(1.0, 1.0, Ink::Block), (-1.0, 3.0, Ink::Devil), (2.0, 4.0, Ink::Reach), (3.0, 4.0, Ink::Paper)];
    check_inks(
        &record,
        &[&ground[..], &[(0.0, 2.0, Ink::Angel), (0.0, 1.0, Ink::Angel), (5.5, 0.0, Ink::Gold)]].concat(),
    );
    let frame = Frame::around(&record.summary.rules, &record.moves);
    assert!(frame.point(0.0, 1.0)[1] < frame.point(0.0, 0.0)[1], "north is up");
}

#[test]
fn a_cracked_cell_is_partly_filled_and_another_layer_is_faint() {
    let cracked = record(r#"{"hits":2,"blocks":3}"#, &cells(&[(3, 0), (3, 0), (3, 1), (0, 1)]));
    check_inks(&cracked, &[(3.4, 0.0, Ink::Block), (3.0, 1.0, Ink::Block), (3.4, 1.0, Ink::Paper)]);
    let moves = [Cell::in_space(2, 0, 0), Cell::in_space(2, 1, 1), Cell::in_space(0, 1, 1)];
    check_inks(&record(r#"{"dimensions":3,"blocks":2}"#, &moves), &[(2.0, 0.0, Ink::Faint), (2.0, 1.0, Ink::Block)]);
}

#[test]
fn an_animation_has_a_frame_a_ply_and_ends_on_the_still() {
    let record = record("classic", &cells(&[(1, 1), (0, 2), (900, 0), (2, 2), (901, 0)]));
    let ((frames, end), (one, last)) = (watch(&gif(&record, &Meter::default())), watch(&still(&record)));
    assert!((frames, one) == (6, 1) && end == last);
}

#[test]
fn far_blocks_do_not_change_the_scale() {
    let far = cells(&[(Cell::LIMIT, -Cell::LIMIT), (0, 1), (-500, 0)]);
    let frame = Frame::around(&Rules::default(), &far);
    assert!(frame.cells == 1 && frame.pixels > 40.0);
    assert!(svg(&record("classic", &far), 3).contains("2 of his plies out of view"));
}

#[test]
fn the_whole_flight_is_in_view_at_any_length() {
    for (power, rounds) in [1, 2, 7, 1000].into_iter().flat_map(|power| (0..130).map(move |rounds| (power, rounds))) {
        let rules = format!(r#"{{"power":{power}}}"#).parse().unwrap();
        let moves: Vec<_> = (1..=rounds).flat_map(|n| cells(&[(-n, 0), (n * power, -n)])).collect();
        let frame = Frame::around(&rules, &moves);
        let ends = [frame.point(0.0, 0.0), frame.point((rounds * power).into(), (-rounds).into())];
        assert!(ends.concat().iter().all(|pixel| (4.0..596.0).contains(pixel)), "{power} {rounds} {ends:?}");
    }
}

#[test]
fn a_long_match_has_bounded_pictures() {
    let moves: Vec<_> = (1..=10_000).flat_map(|n| cells(&[(n * 1000, 1), (n * 1000, 0)])).collect();
    let record = record(r#"{"power":1000,"rounds":10000}"#, &moves);
    assert!(svg(&record, u32::MAX).len() < 20_000);
    assert_eq!(watch(&gif(&record, &Meter::default())).0, MOST_STEPS + 1);
}

#[test]
fn the_caption_tells_of_the_ply_shown() {
    let mut record = record("king", &cells(&[(1, 1), (0, 1)]));
    record.summary.outcome = Some(Outcome::won(Side::Angel, Reason::Resigned));
    assert!(svg(&record, 1).contains(">king · 1 of 2 plies · the angel is to move<"));
    assert!(svg(&record, 2).contains(">king · 2 of 2 plies · the angel wins (resigned)<"));
    assert_eq!(svg(&record, 99), svg(&record, 2));
}

#[test]
fn names_stay_text() {
    let mut record = record("classic", &[]);
    record.summary.players.angel = Some(Player::new(Uuid::nil(), "<script>&\u{1b}\u{ffff}天使", false));
    let svg = svg(&record, 0);
    assert!(svg.contains(">&lt;script&gt;&amp;天使<") && svg.contains(">nobody<"));
    assert!(!svg.contains("<script") && !svg.contains("style"));
}
