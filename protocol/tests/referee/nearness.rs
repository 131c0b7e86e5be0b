//! How near the angel came.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;

#[test]
fn exits_count_by_how_few_moves_away_they_were() {
    let nearness =
        |moves| Nearness::of(&Position::after(rules(r#""power":1,"escape":2,"rounds":2"#), &cells(moves)).unwrap());
    // From the origin she sees the whole ring of 16, two moves away. With her last move she has three exits.
    assert_eq!(nearness(&[(9, 9), (1, 0), (8, 8), (0, 0)]), Nearness(16 + 3));
    assert_eq!(nearness(&[(2, 0), (1, 0), (2, 1), (0, 0)]), Nearness(15 + 1));
    assert_eq!(nearness(&[(9, 9)]), Nearness(0));
}

/// By the definition, looking at each cell.
fn counted(last: &Position) -> u64 {
    let rules = last.rules();
    let her_plies = (0..last.ply()).rev().filter(|&ply| rules.side_of(ply) == Side::Angel);
    let mut sum = 0;
    for position in her_plies.take(50).map(|ply| last.before(ply)) {
        for jumps in 1..=position.rounds_left().min(4) {
            let [x, y, z] = rules.reach().map(|power| (power * jumps) as i32).map(|far| -far..=far);
            for step in x.flat_map(|x| y.clone().flat_map(|y| z.clone().map(move |z| [x, y, z])).collect::<Vec<_>>()) {
                let cell = position.angel().offset(step);
                let is_exit =
                    rules.escape.is_none_or(|it| it <= cell.radius() && cell.radius() < it + rules.max_power());
                sum += u64::from(is_exit && !position.is_blocked(cell));
            }
        }
    }
    sum
}

#[test]
fn it_equals_a_count_cell_by_cell() {
    let dice = &mut Pcg64Mcg::seed_from_u64(1);
    for fields in [
        r#""power":1,"escape":6,"rounds":20"#,
        r#""power":[1,2],"blocks":2,"hits":2,"escape":7,"rounds":9,"first":"angel""#,
        r#""power":1,"dimensions":3,"escape":4,"rounds":9"#,
        r#""rounds":60"#,
    ] {
        for _ in 0..10 {
            let mut position = Position::new(rules(fields));
            while position.turn().is_some() {
                let _ = position.play(position.angel().offset([(); 3].map(|()| dice.random_range(-3..=3))));
            }
            assert_eq!(Nearness::of(&position), Nearness(counted(&position)), "{fields}");
        }
    }
}
