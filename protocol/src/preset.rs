use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rules, Side};

/// Rules with a name. A released preset never changes, and no two have equal rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Preset {
    /// What a client sends in place of the rules.
    pub name: String,
    /// One sentence for people.
    pub description: String,
    /// The game.
    pub rules: Rules,
    /// Who wins it with best play. Null if that is not known.
    #[serde(default)]
    pub winner: Option<Side>,
    /// Whether the winner has no round to spare, and each side wins often in practice.
    #[serde(default)]
    pub fair: bool,
}

const ANGEL: Option<Side> = Some(Side::Angel);
const DEVIL: Option<Side> = Some(Side::Devil);

const FAIR: &[&str] = &["sprint", "guard", "sidestep", "vigil", "duel"];

/// Name, rules, winner and description. The tests of `angel-bots` prove each winner.
const TABLE: &[(&str, &str, Option<Side>, &str)] = &[
    ("classic", "{}", ANGEL, "Conway's game: an angel of power 2 must last 200 moves against one block a turn."),
    (
        "sprint",
        r#"{"power":1,"escape":7,"rounds":8}"#,
        ANGEL,
        "The angel steps like a chess king and has 8 moves to get 7 cells away. That is just enough.",
    ),
    (
        "guard",
        r#"{"power":1,"escape":8,"rounds":9}"#,
        DEVIL,
        "A king has 9 moves to get 8 cells away. The devil can hold her, but only just.",
    ),
    (
        "sidestep",
        r#"{"power":1,"angel":"never_south","escape":6,"rounds":9}"#,
        ANGEL,
        "A king who may never step south has 9 moves to get 6 cells away. That is just enough.",
    ),
    (
        "vigil",
        r#"{"power":1,"escape":9,"rounds":11}"#,
        DEVIL,
        "A king has 11 moves to get 9 cells away. The devil can hold her, but only just.",
    ),
    (
        "duel",
        r#"{"power":1,"escape":9,"rounds":12}"#,
        ANGEL,
        "A king has 12 moves to get 9 cells away. That is just enough.",
    ),
    (
        "king",
        r#"{"power":1,"escape":13,"rounds":22}"#,
        DEVIL,
        "The angel steps like a chess king and has 22 moves to get 13 cells away.",
    ),
    (
        "siege",
        r#"{"power":2,"blocks":4,"escape":14,"rounds":12}"#,
        DEVIL,
        "Power 2 against four blocks a turn, with 12 moves to get 14 cells away.",
    ),
    (
        "narrow",
        r#"{"power":[1,2],"blocks":2,"escape":16,"rounds":20}"#,
        DEVIL,
        "She jumps two cells north or south but only one sideways, against two blocks a turn.",
    ),
    (
        "lax-fool",
        r#"{"power":1,"angel":"never_south","escape":7,"rounds":16}"#,
        DEVIL,
        "A king who may never step south has 16 moves to get 7 cells away.",
    ),
    (
        "outward",
        r#"{"power":1,"angel":"outward","escape":12,"rounds":20}"#,
        DEVIL,
        "A king who must always move away from the start has 20 moves to get 12 cells away.",
    ),
    (
        "fool",
        r#"{"power":2,"blocks":3,"angel":"northbound","escape":22,"rounds":22}"#,
        DEVIL,
        "An angel of power 2 who must always fly north, against three blocks a turn.",
    ),
    (
        "berlekamp",
        r#"{"power":1,"rounds":238}"#,
        DEVIL,
        "A chess king must last 238 moves, by when Berlekamp's devil has trapped any.",
    ),
    (
        "berlekamp-ring",
        r#"{"power":1,"escape":17,"rounds":40}"#,
        DEVIL,
        "A chess king has 40 moves to get 17 cells away. Berlekamp's devil stops every one.",
    ),
    (
        "wall",
        r#"{"power":1,"angel":"northbound","rounds":13}"#,
        DEVIL,
        "A king who must always step north has to last 13 moves.",
    ),
    (
        "thick-wall",
        r#"{"power":2,"blocks":4,"angel":"northbound","rounds":36}"#,
        DEVIL,
        "A northbound angel of power 2 has to last 36 moves against four blocks a turn. Conway's wall traps every one.",
    ),
    (
        "fool-trapped",
        r#"{"power":2,"blocks":3,"angel":"northbound","rounds":30}"#,
        DEVIL,
        "A northbound angel of power 2 has to last 30 moves against three blocks a turn. Conway's devil traps every one.",
    ),
    (
        "far-wall",
        r#"{"power":2,"angel":"northbound","rounds":10932}"#,
        DEVIL,
        "A northbound angel of power 2 has to last 10,932 moves against one block a turn. Conway's devil traps every one.",
    ),
    (
        "lax-fool-trapped",
        r#"{"power":1,"angel":"never_south","rounds":108}"#,
        DEVIL,
        "A king who may never step south has to last 108 moves. Conway's fences and wall trap every one.",
    ),
    (
        "outward-trapped",
        r#"{"power":1,"blocks":2,"angel":"outward","rounds":20}"#,
        DEVIL,
        "A king who must always move away from the start has to last 20 moves against two blocks a turn. A ring traps every one.",
    ),
    (
        "lax-fool-caught",
        r#"{"power":1,"angel":"never_south","escape":17,"rounds":30}"#,
        DEVIL,
        "A king who may never step south has 30 moves to get 17 cells away. Berlekamp's devil stops every one.",
    ),
    (
        "outward-caught",
        r#"{"power":1,"angel":"outward","escape":17,"rounds":30}"#,
        DEVIL,
        "A king who must always move away from the start has 30 moves to get 17 cells away. Berlekamp's devil stops every one.",
    ),
    (
        "big-horseshoe",
        r#"{"power":1,"rounds":100}"#,
        None,
        "A king must last 100 moves: time enough to herd a shy one into a trap.",
    ),
    (
        "small-horseshoe",
        r#"{"power":2,"rounds":40}"#,
        ANGEL,
        "Power 2 for 40 moves: time enough to catch an angel who flees far blocks.",
    ),
    (
        "nice-devil",
        r#"{"power":2,"devil":"nice","escape":30,"rounds":930}"#,
        ANGEL,
        "Máthé's game: she must get 30 cells away, and the devil spares every cell that she could reach earlier.",
    ),
    (
        "wastlund",
        r#"{"power":[1,2],"rounds":60}"#,
        ANGEL,
        "She jumps two cells north or south but only one sideways, and must last 60 moves. Wästlund showed that she always can.",
    ),
    (
        "bowditch-1",
        r#"{"power":1,"angel":"orthogonal","hits":5,"rounds":100}"#,
        ANGEL,
        "Bowditch's first game: she takes single steps, and a block takes five hits.",
    ),
    (
        "bowditch-2",
        r#"{"power":1,"angel":"orthogonal","hits":5,"devil":"gentle","escape":20,"rounds":100}"#,
        ANGEL,
        "Bowditch's second game: as the first, but the devil spares her trail and she must get 20 cells away.",
    ),
    (
        "power-4",
        r#"{"power":4,"rounds":40}"#,
        ANGEL,
        "The ordinary game at power 4, as Bowditch solved it, for 40 moves.",
    ),
    (
        "space",
        r#"{"dimensions":3,"power":2,"rounds":30}"#,
        ANGEL,
        "Power 2 in three dimensions for 30 moves. One plane is all the room that she needs.",
    ),
    (
        "one-plane",
        r#"{"dimensions":3,"power":1,"angel":"northbound","devil":{"planes":1},"rounds":16}"#,
        ANGEL,
        "A northbound king in space must last 16 moves against a devil who builds in one plane across her way. She always can.",
    ),
    (
        "two-planes",
        r#"{"dimensions":3,"power":1,"angel":"northbound","devil":{"planes":2},"rounds":17}"#,
        ANGEL,
        "A northbound king in space must last 17 moves against a devil who builds in two planes across her way. She always can.",
    ),
    (
        "three-planes",
        r#"{"dimensions":3,"power":1,"angel":"northbound","devil":{"planes":3},"blocks":4,"rounds":9}"#,
        None,
        "A northbound king in space must last 9 moves against four blocks a turn in three planes. With one block and no end, this is an open problem.",
    ),
    (
        "guardians",
        r#"{"dimensions":3,"power":13,"rounds":40}"#,
        ANGEL,
        "Power 13 in three dimensions, as Kutz solved it, for 40 moves.",
    ),
    (
        "highway",
        r#"{"dimensions":3,"power":13,"blocks":3,"rounds":120}"#,
        ANGEL,
        "Power 13 in three dimensions must last 120 moves against three blocks a turn. Her guardians keep a road clear.",
    ),
];

impl Preset {
    /// Every preset, in the order in which to show them.
    pub fn all() -> &'static [Preset] {
        static ALL: LazyLock<Vec<Preset>> = LazyLock::new(|| {
            let preset = |&(name, rules, winner, description): &(&str, &str, Option<Side>, &str)| Preset {
                name: name.into(),
                description: description.into(),
                rules: serde_json::from_str(rules).expect("a test reads every preset"),
                winner,
                fair: FAIR.contains(&name),
            };
            TABLE.iter().map(preset).collect()
        });
        &ALL
    }

    /// The preset of that name.
    pub fn named(name: &str) -> Option<&'static Preset> {
        Preset::all().iter().find(|preset| preset.name == name)
    }

    /// The preset whose rules equal these.
    pub fn of(rules: &Rules) -> Option<&'static Preset> {
        Preset::all().iter().find(|preset| preset.rules == *rules)
    }
}
