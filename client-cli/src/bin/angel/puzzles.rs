//! `angel puzzles`. None of it needs a server.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use angel_bots::puzzles::{self, Puzzle};
use angel_protocol::{Preset, Side};
use anyhow::{Context, Result, ensure};

use crate::output::{self, Output};
use crate::records::Input;
use crate::text;

/// The presets that the shipped puzzles come from, with their numbers of games. The later ones cost most.
const SHIPPED: &[(&str, u32)] = &[
    ("sprint", 220),
    ("guard", 220),
    ("sidestep", 220),
    ("lax-fool", 140),
    ("vigil", 130),
    ("duel", 130),
    ("outward", 70),
    ("king", 90),
    ("narrow", 16),
    ("fool", 16),
    ("siege", 6),
];
const DEFAULT_GAMES: u32 = 100;
const ROUNDS_APART: u32 = 3;
/// A puzzle whose proof takes more work than this is not kept.
const MOST_WORK: u64 = 4_000_000;
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub(crate) struct Puzzles {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Find puzzles in games between bots; with no flags, those that come with Angel
    Mine(Mine),
    /// Solve puzzles anew, and check their proofs
    Prove {
        /// A file of puzzles, or - for standard input [default: those that come with Angel]
        file: Option<PathBuf>,
    },
    /// Print puzzles with their answers, as JSON Lines
    List {
        /// A file of puzzles, or - for standard input [default: those that come with Angel]
        file: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
struct Mine {
    /// Mine this game; give it again for more [default: eleven that the solver covers]
    #[arg(long = "preset", value_name = "NAME", value_parser = preset)]
    presets: Vec<&'static Preset>,
    /// The seed of the first game; the same flags always give the same puzzles
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Play so many games of each preset [default: 100 with --preset; otherwise 6 to 220, by their cost]
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    /// Keep at most so many puzzles for each preset, side and grade
    #[arg(long, value_name = "N", default_value_t = 40)]
    each: usize,
    /// Write them here [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Puzzles {
    pub(crate) fn run(self) -> Result<()> {
        match self.action {
            Action::Mine(mine) => mine.run(),
            Action::Prove { file } => prove(&read(file.as_deref())?),
            Action::List { file } => {
                read(file.as_deref())?.iter().for_each(text::json);
                Ok(())
            }
        }
    }
}

impl Mine {
    fn run(self) -> Result<()> {
        let plan = self.plan();
        let mut output = Output::create(self.out.as_deref())?;
        let progress = output::game_progress(plan.iter().map(|&(_, games)| u64::from(games)).sum());
        let mut selection = Selection { each: self.each, ids: HashSet::new(), counts: HashMap::new() };
        for (preset, games) in plan {
            let before = selection.ids.len();
            for game in 0..games {
                let found = puzzles::find(preset, self.seed.wrapping_add(game.into()))?;
                for puzzle in selection.take_from(found) {
                    output.write(format!("{puzzle}\n").as_bytes())?;
                }
                progress.inc(1);
            }
            let kept = (selection.ids.len() - before) as u64;
            progress.suspend(|| note!("{}: {}", preset.name, text::count(kept, "puzzle", "puzzles")));
        }
        output.finish()
    }

    /// The presets, each with its number of games.
    fn plan(&self) -> Vec<(&'static Preset, u32)> {
        let mut plan: Vec<_> = self.presets.iter().map(|&preset| (preset, DEFAULT_GAMES)).collect();
        if plan.is_empty() {
            plan.extend(SHIPPED.iter().filter_map(|&(name, games)| Some((Preset::named(name)?, games))));
        }
        plan.into_iter().map(|(preset, games)| (preset, self.games.unwrap_or(games))).collect()
    }
}

/// The puzzles that have been kept so far.
struct Selection {
    each: usize,
    ids: HashSet<String>,
    /// By preset, side and grade.
    counts: HashMap<(String, Side, u32), usize>,
}

impl Selection {
    /// Keeps those of a game's puzzles that are new and proved, beginning with the kind that it has fewest of.
    fn take_from(&mut self, mut found: Vec<Puzzle>) -> Vec<Puzzle> {
        let kind = |puzzle: &Puzzle| (puzzle.preset.clone(), puzzle.side(), puzzle.grade());
        found.sort_by_key(|puzzle| self.counts.get(&kind(puzzle)).copied());
        let mut taken: Vec<Puzzle> = Vec::new();
        for puzzle in found {
            let count = self.counts.entry(kind(&puzzle)).or_default();
            let is_new = !self.ids.contains(&puzzle.id) && !taken.iter().any(|other| are_close(other, &puzzle));
            if *count < self.each && is_new && puzzle.prove().is_ok_and(|work| work <= MOST_WORK) {
                *count += 1;
                self.ids.insert(puzzle.id.clone());
                taken.push(puzzle);
            }
        }
        taken
    }
}

/// Whether two puzzles of one game are for one side, and so near in time that one would give the other away.
fn are_close(one: &Puzzle, other: &Puzzle) -> bool {
    let [first, second] = [one, other].map(Puzzle::position);
    one.side() == other.side() && first.ply().abs_diff(second.ply()) < ROUNDS_APART * (first.rules().blocks + 1)
}

fn preset(name: &str) -> Result<&'static Preset, String> {
    let preset = Preset::named(name).ok_or_else(|| format!("no preset is called {name:?}; see `angel presets`"))?;
    puzzles::can_judge(&preset.rules).map_err(|why| why.to_string())?;
    Ok(preset)
}

fn read(file: Option<&Path>) -> Result<Vec<Puzzle>> {
    let Some(file) = file else { return Ok(puzzles::all().cloned().collect()) };
    let Input { name, bytes, .. } = Input::open(file)?;
    let mut text = String::new();
    bytes.take(MAX_FILE_BYTES + 1).read_to_string(&mut text).with_context(|| format!("cannot read {name}"))?;
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "{name} is over 64 MiB");
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(number, line)| line.parse().with_context(|| format!("{name}, line {number}"))).collect()
}

fn prove(puzzles: &[Puzzle]) -> Result<()> {
    ensure!(!puzzles.is_empty(), "there is no puzzle in the input");
    let progress = output::puzzle_progress(puzzles.len() as u64);
    let mut seen = HashSet::new();
    let mut faults = 0;
    for puzzle in progress.wrap_iter(puzzles.iter()) {
        let fault = match puzzle.prove() {
            Err(fault) => fault.to_string(),
            Ok(_) if !seen.insert(&puzzle.id) => "it is the same as an earlier one".into(),
            Ok(_) => continue,
        };
        faults += 1;
        progress.suspend(|| note!("puzzle {}: {fault}", puzzle.id));
    }
    progress.finish_and_clear();
    ensure!(faults == 0, "{faults} of {} are not sound", puzzles.len());
    say!("{} proved, and no two are the same", text::count(puzzles.len() as u64, "puzzle", "puzzles"));
    Ok(())
}
