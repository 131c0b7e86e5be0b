use angel_protocol::{Cell, Clock, Outcome, Player, Position, Reason, Rules, Setup, Side, Summary, Timestamp};
use uuid::Uuid;

use super::frame::{Frame, SIZE};
use super::shape::Ink;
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

fn svg(record: &Record, ply: u32) -> String {
    Figure::of_match(record, ply, &Style::default()).unwrap().svg()
}

/// Nothing but the board between two corners.
fn cropped(one: (i32, i32), other: (i32, i32)) -> Style {
    Style { crop: cells(&[one, other]).try_into().ok(), names: false, caption: false, ..Style::default() }
}

/// The words that an SVG shows.
fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.rsplit_once('>')?.1)).collect()
}

/// A GIF as a viewer leaves it: how many frames it had, and the colours at the end.
fn watch(gif: &[u8]) -> (usize, Vec<u32>) {
    let mut decoder = ::gif::Decoder::new(gif).unwrap();
    let palette = decoder.global_palette().unwrap().chunks(3);
    let palette: Vec<_> = palette.map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]])).collect();
    let (mut frames, mut screen) = (0, vec![0; (SIZE * SIZE) as usize]);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (row, pixels) in (usize::from(frame.top)..).zip(frame.buffer.chunks(frame.width.into())) {
            screen[row * SIZE as usize + usize::from(frame.left)..][..pixels.len()].copy_from_slice(pixels);
        }
        frames += 1;
    }
    (frames, screen.into_iter().map(|pixel| palette[usize::from(pixel)]).collect())
}

/// Checks the inks at points of the board in a match's still.
fn check_inks(record: &Record, expected: &[(f64, f64, Ink)]) {
    let (frame, (_, screen)) =
        (Frame::around(&record.summary.start().unwrap(), &record.moves), watch(&still(record).unwrap()));
    for &(x, y, ink) in expected {
        let [column, row] = frame.point(x, y).map(|pixel| pixel as usize);
        assert_eq!(screen[row * SIZE as usize + column], ink.colour(), "at {x}, {y}");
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
    let frame = Frame::around(&record.summary.start().unwrap(), &record.moves);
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
    let ((frames, end), (one, last)) =
        (watch(&animation(&record, &Meter::default()).unwrap()), watch(&still(&record).unwrap()));
    assert!((frames, one) == (6, 1) && end == last);
}

#[test]
fn far_blocks_do_not_change_the_scale() {
    let far = cells(&[(Cell::LIMIT, -Cell::LIMIT), (0, 1), (-500, 0)]);
    let frame = Frame::around(&Position::new(Rules::default()), &far);
    assert!(frame.cells == 1 && frame.pixels > 40.0);
    assert!(svg(&record("classic", &far), 3).contains("2 of his plies out of view"));
}

#[test]
fn the_whole_flight_is_in_view_at_any_length() {
    for (power, rounds) in [1, 2, 7, 1000].into_iter().flat_map(|power| (0..130).map(move |rounds| (power, rounds))) {
        let rules = format!(r#"{{"power":{power}}}"#).parse().unwrap();
        let moves: Vec<_> = (1..=rounds).flat_map(|n| cells(&[(-n, 0), (n * power, -n)])).collect();
        let frame = Frame::around(&Position::new(rules), &moves);
        let ends = [frame.point(0.0, 0.0), frame.point((rounds * power).into(), (-rounds).into())];
        assert!(ends.concat().iter().all(|pixel| (4.0..596.0).contains(pixel)), "{power} {rounds} {ends:?}");
    }
}

#[test]
fn a_long_match_has_bounded_pictures() {
    let moves: Vec<_> = (1..=10_000).flat_map(|n| cells(&[(n * 1000, 1), (n * 1000, 0)])).collect();
    let record = record(r#"{"power":1000,"rounds":10000}"#, &moves);
    assert!(svg(&record, u32::MAX).len() < 20_000);
    assert_eq!(watch(&animation(&record, &Meter::default()).unwrap()).0, MOST_STEPS + 1);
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

    record.summary.players.devil = Some(Player::new(Uuid::nil(), r"}\input{x}%_é天", false));
    let tikz = Figure::of_match(&record, 0, &Style::default()).unwrap().tikz();
    assert!(tikz.contains(r"{\}\textbackslash{}input\{x\}\%\_é?};"), "{tikz}");
}

#[test]
fn a_set_up_is_drawn_where_it_stands() {
    let mut record = record("classic", &cells(&[(501, 1), (500, 2)]));
    record.summary = record.summary.with_setup(Some(Setup::new(Cell::new(500, 0), [Cell::new(505, 0)])));
    check_inks(&record, &[(505.0, 0.0, Ink::Block), (501.0, 1.0, Ink::Block), (500.0, 2.0, Ink::Angel)]);
    assert!(Frame::around(&record.summary.start().unwrap(), &record.moves).pixels > 40.0);
}

#[test]
fn a_cropped_png_has_just_those_cells() {
    let record = record("classic", &cells(&[(1, 1), (0, 2), (3, 2)]));
    let png = Figure::of_match(&record, 3, &cropped((3, 1), (0, 2))).unwrap().png();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut rgb).unwrap();
    // Four cells by two, and a border.
    assert_eq!((info.width, info.height), (4 * 108 + 4, 2 * 108 + 4));
    let middle = |row: usize, column: usize| {
        let pixel = &rgb[(56 + 108 * row) * info.line_size + (56 + 108 * column) * 3..];
        u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]])
    };
    let inks = [Ink::Angel, Ink::Reach, Ink::Devil, Ink::Block, Ink::Paper];
    assert_eq!([middle(0, 0), middle(0, 1), middle(0, 3), middle(1, 1), middle(1, 3)], inks.map(Ink::colour));
}

#[test]
fn only_the_words_that_are_asked_for_are_written() {
    let mut record = record("king", &cells(&[(1, 1), (0, 1), (2, 1), (0, 2)]));
    record.summary.players.angel = Some(Player::new(Uuid::nil(), "Ada", false));
    let draw = |style| Figure::of_match(&record, 4, &style).unwrap().svg();
    let bare = cropped((-1, 1), (2, 2));
    assert!(texts(&draw(bare)).is_empty() && !draw(bare).contains("Ada"));
    assert_eq!(texts(&draw(Style { axes: true, ..bare })), ["-1", "0", "1", "2", "1", "2"]);
    assert_eq!(texts(&draw(Style { numbers: true, ..bare })), ["2", "1", "1", "2"]);
    assert_eq!(texts(&draw(Style { names: true, ..bare })), ["Angel", "Ada", "Devil", "nobody"]);
    let wide = Style { numbers: true, ..cropped((0, 0), (50, 0)) };
    assert_eq!(Figure::of_match(&record, 4, &wide).err(), Some(CannotDraw::TooSmall(50)));
}

#[test]
fn any_crop_gives_lengths_that_tex_can_take() {
    let moves: Vec<_> = (1..=60).flat_map(|n| cells(&[(-n, 5), (n * 1000, 0)])).collect();
    let record = record(r#"{"power":1000,"rounds":100,"escape":90000}"#, &moves);
    let (least, most) = ((i32::MIN, i32::MIN), (i32::MAX, i32::MAX));
    for (one, other) in [((0, 0), (0, 0)), ((1500, -1), (1502, 1)), (least, most), (most, most)] {
        let figure = Figure::of_match(&record, 120, &Style { axes: true, ..cropped(one, other) }).unwrap();
        let tikz = figure.tikz();
        let points = tikz.split('(').filter_map(|rest| rest.split_once(')')?.0.split_once(','));
        assert!(points.flat_map(|(x, y)| [x, y]).all(|length| length.parse::<f32>().unwrap().abs() < 1000.0), "{tikz}");
        assert!(figure.png().starts_with(b"\x89PNG"));
    }
}
