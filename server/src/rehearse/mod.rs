//! `angel-server rehearse`: takes someone's bot through what real play brings.
//!
//! `bot` ⇄ `proxy` ⇄ an ordinary [`Server`](crate::Server) ⇄ `partner`. The server knows nothing of this
//! module: every fault is made by the proxy's `interceptor`, and the partner is one more client. A `harness`
//! holds one of each. Each of the `checks` plays one of the `scenarios` on it.

mod bot;
mod checks;
mod harness;
mod interceptor;
mod partner;
mod proxy;
mod scenarios;

use std::ffi::OsString;
use std::io::Write;

use angel_protocol::Side;
use anyhow::{Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use checks::{CHECKS, Check};
use harness::Harness;
use scenarios::Scenario;

const EXPECTATIONS: &str = "\
The bot must connect to the address in ANGEL_SERVER, and run until it is stopped. It may seek, create or
wait for challenges. As in a contest, it is also put into matches that it did not ask for: short ones,
with the classic rules. Who wins does not matter.";

/// What to rehearse. The comments are the flags' help.
#[derive(Debug, clap::Args)]
#[command(after_help = EXPECTATIONS)]
pub struct Rehearsal {
    /// For a bot that plays only one side: angel or devil
    #[arg(long, value_parser = side)]
    side: Option<Side>,
    /// How long the bot may take to move or to reconnect; it has four times as long to start
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=240))]
    patience: u64,
    /// The bot's command
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Rehearsal {
    /// Prints the checklist on standard output, and fails unless every check passes.
    pub async fn run(self) -> Result<()> {
        let stop = stop_signal()?;
        // It is kept out here so that it is closed after an interruption too.
        let mut harness = None;
        let result = stop.run_until_cancelled(self.run_checks(&mut harness)).await;
        if let Some(harness) = harness {
            harness.close().await;
        }
        result.unwrap_or_else(|| bail!("the rehearsal was interrupted"))
    }

    async fn run_checks(&self, slot: &mut Option<Harness>) -> Result<()> {
        let mut out = std::io::stdout();
        let mut sides = Side::BOTH.to_vec();
        let mut checks: Vec<_> = CHECKS.iter().collect();
        if let Some(only) = self.side {
            sides = vec![only];
            checks.retain(|check| check.scenario != Scenario::Play(only.other()));
        }
        let mut passed = Vec::new();
        writeln!(out, "{EXPECTATIONS}\n")?;
        for check in &checks {
            let is_ready = check.needs.iter().all(|scenario| passed.contains(scenario));
            if sides.is_empty() || !is_ready {
                writeln!(out, "skip  {}", check.title)?;
                continue;
            }
            let harness = match slot {
                Some(harness) => harness,
                None => slot.insert(Harness::open(&self.command, self.patience).await?),
            };
            match check.scenario.play(harness, &sides).await {
                Ok(remark) => {
                    match remark {
                        Some(remark) => writeln!(out, "ok    {} ({remark})", check.title)?,
                        None => writeln!(out, "ok    {}", check.title)?,
                    }
                    passed.push(check.scenario);
                }
                Err(fault) => {
                    print_failure(check, &fault, harness.evidence())?;
                    sides.retain(|&side| check.scenario != Scenario::Play(side));
                    // A fresh start keeps one fault from failing the checks after it.
                    slot.take().expect("it was just used").close().await;
                }
            }
        }
        ensure!(passed.len() == checks.len(), "the bot passed {} of {} checks", passed.len(), checks.len());
        Ok(writeln!(out, "\nThe bot passed all {} checks.", checks.len())?)
    }
}

fn print_failure(check: &Check, fault: &anyhow::Error, evidence: Vec<String>) -> std::io::Result<()> {
    let mut out = std::io::stdout();
    writeln!(out, "FAIL  {}", check.title)?;
    let mut lines = vec![format!("What happened: {fault:#}"), format!("Change: {}", check.advice)];
    lines.extend(evidence);
    for line in lines {
        writeln!(out, "        {}", line.replace(char::is_control, " "))?;
    }
    Ok(())
}

fn side(text: &str) -> Result<Side, &'static str> {
    Side::BOTH.into_iter().find(|side| side.to_string() == text).ok_or("give angel or devil")
}

/// The bot is in a process group of its own, so the terminal's signals reach only us, and we must end it.
fn stop_signal() -> std::io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for kind in [SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit(), SignalKind::terminate()] {
            let mut signal = signal(kind)?;
            let stop = stop.clone();
            tokio::spawn(async move {
                if signal.recv().await.is_some() {
                    stop.cancel();
                }
            });
        }
    }
    #[cfg(not(unix))]
    {
        let stop = stop.clone();
        tokio::spawn(async move {
            if tokio::signal::ctrl_c().await.is_ok() {
                stop.cancel();
            }
        });
    }
    Ok(stop)
}
