use std::io;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::{Cell, Clock, Match, Player, Rules, Side, Summary, Timestamp};

fn record(number: u128) -> Record {
    let now = Timestamp::from_unix_ms(0);
    let summary = Summary::new(Uuid::from_u128(number), Rules::default(), Clock::default(), now);
    let mut game = Match::new(summary, &[]).unwrap();
    game.seat(Side::Angel, Player::new(Uuid::from_u128(7), "天使 \"}{\\", false), now);
    game.seat(Side::Devil, Player::new(Uuid::from_u128(8), "format", true), now);
    game.play(Side::Devil, 0, Cell::new(3, 4), 5, now).unwrap();
    game.resign(Side::Angel, now).unwrap();
    game.record()
}

fn line(number: u128) -> String {
    serde_json::to_string(&record(number)).unwrap()
}

fn pretty(number: u128) -> String {
    serde_json::to_string_pretty(&record(number)).unwrap()
}

/// Each record as its line and its id, and each error as its text.
fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    let show = |(line, record): (u64, Record)| format!("{line}:{}", record.summary.id.as_u128());
    RecordReader::new(text.as_ref()).map(|item| item.map_or_else(|error| error.to_string(), show)).collect()
}

fn layouts() -> Vec<String> {
    let both = [record(1), record(2)];
    let array = serde_json::to_string_pretty(&both).unwrap();
    vec![
        format!("{}\n{}\n", line(1), line(2)),
        format!("\n\n  {}  \n\n{}", line(1), line(2)),
        format!("{}\n\u{feff}{}", line(1), line(2)),
        format!("{}{}", pretty(1), pretty(2)),
        serde_json::to_string(&both).unwrap(),
        array.lines().map(str::trim).collect::<Vec<_>>().join("\n"),
        array,
    ]
}

#[test]
fn every_layout_and_encoding_gives_the_same_records() {
    for text in layouts() {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        for bytes in [text.clone().into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let records: Vec<_> = RecordReader::new(&bytes[..]).map(|item| item.unwrap().1).collect();
            assert_eq!(records, [record(1), record(2)], "{text}");
        }
    }
    assert!(read("").is_empty() && read(" [ ]\n").is_empty());
}

#[test]
fn a_line_that_is_cut_anywhere_costs_only_itself() {
    let whole = line(2);
    for cut in 1..whole.len() {
        let found = read([line(1).as_bytes(), b"\n", &whole.as_bytes()[..cut], b"\n", line(3).as_bytes()].concat());
        assert_eq!((found.len(), &*found[0], &*found[2]), (3, "1:1", "3:3"), "{found:?}");
        assert!(found[1].starts_with("line 2") && found[1].contains("cut short"), "{found:?}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_called_truncated() {
    for whole in [line(1), pretty(1), serde_json::to_string_pretty(&[record(1), record(2)]).unwrap()] {
        for cut in 1..whole.len() {
            let found = read(&whole.as_bytes()[..cut]);
            assert_eq!(found.iter().filter(|item| item.starts_with("line")).count(), 1, "{found:?}");
            assert!(found.last().unwrap().contains("truncated"), "{found:?}");
        }
    }
}

#[test]
fn each_fault_is_named_once_and_the_next_record_is_read() {
    let id = Uuid::from_u128(1);
    for (text, expected) in [
        (
            "match,angel,devil,winner\n1,a,b,angel\n2,a,b,devil".into(),
            "line 1: this is not a record: it looks like CSV",
        ),
        ("<html>\n<h1>502</h1>".into(), "a web page"),
        ("Not \x1b[2JFound".into(), "it begins `Not \u{fffd}[2JFound`"),
        (r#"{"code":"bad_join_code","message":"closed"}"#.into(), "a server's error: closed"),
        (format!(r#"{{"matches":[{}],"next":null}}"#, line(1)), "a list of matches"),
        (r#"{"name":"x"}"#.into(), "not a record"),
        (line(1).replace("\"format\":1", "\"format\":3"), "format 3 needs a newer version"),
        (format!(r#"{{"format":3,"match":"{id}","moves":7}}"#), &format!("line 1, match {id}: format 3 needs")),
        (line(1).replace("\"power\"", "\"wind\""), "need a newer version"),
        (line(1).replace("[3,4]", "[3]"), "moves[0]: invalid length 1"),
        (pretty(1).replace("\"ended\",", "7,"), &format!("line 4, match {id}: ")),
        (pretty(1).replace("\"ended\",", "\"ended,"), "a line ends inside a string"),
    ] {
        let found = read(format!("{text}\n{}", pretty(9)));
        assert!(found.len() == 2 && found[0].contains(expected), "{found:?}");
        assert_eq!(found[1], format!("{}:9", text.lines().count() + 1));
    }
}

#[test]
fn an_oversized_record_is_skipped() {
    let endless = b"{\"moves\":\"".chain(io::repeat(b'x').take(3 << 20));
    let next = format!("\"}}\n{}", line(2));
    let mut reader = RecordReader { max_record_bytes: 1 << 20, ..RecordReader::new(endless.chain(next.as_bytes())) };
    assert_eq!(reader.next().unwrap().unwrap_err().message, "the record is too large: the limit is 1 MiB");
    assert_eq!(reader.next(), Some(Ok((2, record(2)))));
}

#[test]
fn mutated_files_give_printable_errors_and_keep_their_sound_lines() {
    let (mut dice, layouts) = (Pcg64Mcg::seed_from_u64(1), layouts());
    for round in 0..3000 {
        let mut bytes = layouts[round % layouts.len()].clone().into_bytes();
        // In the first layout only the first line is harmed, and the second must survive.
        let one_line = round % layouts.len() == 0;
        for _ in 0..dice.random_range(1..6) {
            let at = dice.random_range(0..if one_line { line(1).len() - 5 } else { bytes.len() });
            match dice.random_range(0..3) {
                0 => drop(bytes.remove(at)),
                1 => bytes.insert(at, b"{}[]\",:\\9-\x1b"[dice.random_range(0..11)]),
                _ => bytes[at] = dice.random_range(if one_line { 11..=0xfd } else { 0..=0xff }),
            }
        }
        let items: Vec<_> = RecordReader::new(&bytes[..]).collect();
        for item in &items {
            match item {
                Ok((_, record)) => drop(record.replay()),
                Err(error) => assert!(!error.message.is_empty() && !error.message.contains(char::is_control)),
            }
        }
        assert!(!one_line || items.contains(&Ok((2, record(2)))), "{}", String::from_utf8_lossy(&bytes));
    }
}
