//! Seeded mutations of sound requests and records. `ANGEL_FUZZ_SEED` and `ANGEL_FUZZ_ROUNDS` choose other and more.

use angel_protocol::request::{Envelope, decode};
use angel_protocol::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use crate::decoding::requests;

/// Values at the edges of what the decoders hold.
const SCRAPS: &str = r#"null true 0 1 -1 3 1000 1e999 0.5 1000000000 -2147483648 4294967295 18446744073709551615
    [] {} [[[[ "" "\ud800" "\u0000" \ "ended" "waiting" "angel" "nice" {"planes":1} [0,0,0] "9999-12-31T23:59:59Z""#;

#[test]
fn a_mutated_request_is_refused_briefly_or_reads_back() {
    let corpus: Vec<_> = requests().iter().map(|request| request.to_string()).collect();
    fuzz(&corpus, 1, |bytes| {
        // A WebSocket's text is UTF-8 before it reaches the decoder.
        match decode(&String::from_utf8_lossy(bytes)) {
            (id, Ok(request)) => {
                let again = json!(Envelope::new(request.clone(), id.clone())).to_string();
                assert_eq!(decode(&again), (id, Ok(request)));
                true
            }
            (_, Err(Refusal { code, message, .. })) => {
                assert!(code == Code::BadMessage || code == Code::BadRules, "{code}");
                assert!((1..700).contains(&message.chars().count()), "{message}");
                false
            }
        }
    });
}

#[test]
fn a_mutated_record_gets_a_printable_error_or_replays_to_one_that_reads_back() {
    let export = std::fs::read_to_string("../tests/fixtures/0.1.0/export.jsonl").unwrap();
    let mut corpus = Vec::new();
    for line in export.lines().filter(|line| line.len() < 3000) {
        let record: Record = serde_json::from_str(line).unwrap();
        corpus.extend([line.to_string(), serde_json::to_string_pretty(&[record]).unwrap()]);
    }
    fuzz(&corpus, 4, |bytes| {
        let mut accepted = false;
        for item in RecordReader::new(bytes) {
            match item {
                Err(error) => assert!(!error.message.is_empty() && !error.message.contains(char::is_control)),
                Ok((_, record)) => {
                    let Ok(game) = record.replay() else { continue };
                    let written = serde_json::to_vec(&game.record()).unwrap();
                    let (_, again) = RecordReader::new(&written[..]).next().unwrap().unwrap();
                    assert_eq!(again.moves, record.moves);
                    assert_eq!(again.replay().unwrap().summary(), game.summary());
                    accepted = true;
                }
            }
        }
        accepted
    });
}

/// Runs `check`, which says whether it accepted its input. A dearer check gets fewer rounds.
fn fuzz(corpus: &[String], cost: u64, check: fn(&[u8]) -> bool) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().expect(name));
    let seed = setting("ANGEL_FUZZ_SEED", 1);
    let rounds = setting("ANGEL_FUZZ_ROUNDS", 10_000) / cost;
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut accepted = 0;
    for _ in 0..rounds {
        let input = mutate(corpus.choose(&mut random).unwrap(), &mut random);
        match std::panic::catch_unwind(|| check(&input)) {
            Ok(was_accepted) => accepted += u64::from(was_accepted),
            Err(_) => panic!("ANGEL_FUZZ_SEED={seed} fails on: {}", input.escape_ascii()),
        }
    }
    assert!((rounds / 100..rounds * 99 / 100).contains(&accepted), "both answers are tested: {accepted} of {rounds}");
}

/// Mostly swaps whole tokens, which gets past the syntax, and sometimes harms a byte.
fn mutate(text: &str, random: &mut Pcg64Mcg) -> Vec<u8> {
    let long = format!("\"{}\"", "é".repeat(2000));
    let scraps: Vec<_> = SCRAPS.split_whitespace().chain(["", "\n", "\u{feff}", &long]).collect();
    let mut tokens = Vec::new();
    for part in text.split_inclusive(['{', '}', '[', ']', ':', ',']) {
        let (value, punctuation) = part.split_at(part.len() - 1);
        tokens.extend([value, punctuation]);
    }
    for _ in 0..random.random_range(1..=2) {
        let source = if random.random() { &scraps } else { &tokens };
        let replacement = *source.choose(random).unwrap();
        let place = random.random_range(0..tokens.len());
        tokens[place] = replacement;
    }
    let mut bytes = tokens.concat().into_bytes();
    if random.random_ratio(1, 5) && !bytes.is_empty() {
        let place = random.random_range(0..bytes.len());
        match random.random_range(0..3) {
            0 => bytes.truncate(place),
            1 => bytes.insert(place, random.random()),
            _ => bytes[place] = random.random(),
        }
    }
    bytes
}
