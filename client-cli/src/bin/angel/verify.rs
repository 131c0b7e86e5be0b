//! `angel verify`, for records and for the solver's certificates.

use std::path::{Path, PathBuf};

use angel_bots::solver::{Certificate, Claim};
use angel_protocol::{Record, Rules, Setup, Side};
use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::options::RulesFlags;
use crate::records::{Input, Records};
use crate::{proofs, text};

#[derive(clap::Args)]
#[command(mut_arg("preset", |flag| flag.help("Accept only what is for this game, by its name in `angel presets`")))]
#[command(mut_arg("rules", |flag| flag.help("Accept only what is for this game, as JSON")))]
pub(crate) struct Verify {
    /// Files of records or of certificates, or - for standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    rules: RulesFlags,
    /// Print the counts, and what was proved, as JSON
    #[arg(long)]
    json: bool,
}

/// What has been checked so far.
#[derive(Default, Serialize)]
struct Tally {
    /// Sound records and certificates.
    verified: u64,
    /// Those of the sound records.
    plies: u64,
    faults: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    proofs: Vec<Claim>,
    #[serde(skip)]
    records: u64,
    #[serde(skip)]
    has_met_certificates: bool,
}

impl Tally {
    fn report(&mut self, fault: &anyhow::Error) {
        note!("{fault:#}");
        self.faults += 1;
    }
}

impl Verify {
    pub(crate) fn run(self) -> Result<()> {
        let mut tally = Tally::default();
        for path in &self.files {
            if let Err(fault) = self.check_file(path, &mut tally) {
                tally.report(&fault);
            }
        }
        if self.json {
            text::json(&tally);
        } else {
            print(&tally);
        }
        ensure!(tally.faults == 0, "found {}", text::count(tally.faults, "fault", "faults"));
        Ok(())
    }

    fn check_file(&self, path: &Path, tally: &mut Tally) -> Result<()> {
        let mut input = Input::open(path)?;
        if proofs::is_certificate(&mut input)? {
            tally.has_met_certificates = true;
            self.check_certificates(input, tally)
        } else {
            let is_empty = self.check_records(input, tally) == 0;
            // A command that failed before a pipe leaves nothing, which must not pass for a sound file.
            ensure!(!is_empty, "{}: there are no records in it", path.display());
            Ok(())
        }
    }

    /// Returns how many there were, sound or not.
    fn check_records(&self, input: Input, tally: &mut Tally) -> u64 {
        let name = input.name.clone();
        let mut records = Records::read(input, None);
        let mut seen = 0;
        while let Some(item) = records.next() {
            seen += 1;
            match item.and_then(|checked| self.check_record(&checked.record, &name)) {
                Ok(plies) => {
                    tally.verified += 1;
                    tally.records += 1;
                    tally.plies += plies;
                }
                Err(fault) => records.aside(|| tally.report(&fault)),
            }
        }
        seen
    }

    fn check_record(&self, record: &Record, file: &str) -> Result<u64> {
        self.check_rules(&record.summary.rules, record.summary.setup.as_ref())
            .with_context(|| format!("{file}, match {}", record.summary.id))?;
        Ok(record.moves.len() as u64)
    }

    fn check_certificates(&self, input: Input, tally: &mut Tally) -> Result<()> {
        let name = input.name.clone();
        for certificate in proofs::read(input).context(name.clone())? {
            match certificate.and_then(|certificate| self.check_certificate(&certificate)) {
                Ok(claim) => {
                    tally.verified += 1;
                    tally.proofs.push(claim);
                }
                Err(fault) => tally.report(&fault.context(name.clone())),
            }
        }
        Ok(())
    }

    fn check_certificate(&self, certificate: &Certificate) -> Result<Claim> {
        let claim = certificate.check().context("the certificate proves nothing")?;
        self.check_rules(&claim.rules, claim.setup.as_ref())?;
        Ok(claim)
    }

    fn check_rules(&self, rules: &Rules, setup: Option<&Setup>) -> Result<()> {
        if let Some(wanted) = self.rules.get() {
            ensure!(*rules == wanted, "it is for other rules ({}), not ({})", text::rules(rules), text::rules(&wanted));
            ensure!(setup.is_none(), "it is for a set-up under those rules, and not for the game from its start");
        }
        Ok(())
    }
}

fn print(tally: &Tally) {
    tally.proofs.iter().for_each(print_claim);
    if tally.has_met_certificates {
        say!("{} verified", text::count(tally.proofs.len() as u64, "certificate", "certificates"));
    }
    if tally.records > 0 || !tally.has_met_certificates {
        let records = text::count(tally.records, "record", "records");
        say!("{records} verified, with {}", text::count(tally.plies, "ply", "plies"));
    }
}

fn print_claim(claim: &Claim) {
    let moves = |rounds: u32| text::count(rounds, "move", "moves");
    let how = match (claim.winner, claim.rounds) {
        (Side::Angel, Some(rounds)) => format!("she escapes within {}", moves(rounds)),
        (Side::Angel, None) => "she escapes".into(),
        (Side::Devil, Some(rounds)) => format!("she cannot escape within {}", moves(rounds)),
        (Side::Devil, None) => "she can never escape".into(),
    };
    say!("proved in {}: the {} wins; {how}", text::count(claim.steps as u64, "step", "steps"), claim.winner);
    say!("  rules: {}", text::game(&claim.rules, claim.setup.as_ref()));
    if claim.moves.is_empty() {
        say!("  position: the start");
    } else {
        say!("  position: after {}", text::all_cells(&claim.moves));
    }
}
