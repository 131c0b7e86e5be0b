//! Measures Angel and its peers on 127.0.0.1, and prints Markdown. `bench/run` builds and starts it.

mod archive;
mod cases;
mod crowd;
mod machine;
mod meter;
mod rig;
mod server;
mod sheet;
mod wire;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cases::{CASES, Case};
use rig::Rig;

/// The longest that one run of a case may take, so that a server which stops answering ends the case.
const PATIENCE: Duration = Duration::from_secs(300);

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    eprintln!("bench: {error:#}");
    ExitCode::FAILURE
}

async fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(("--needs", names)) = arguments.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        for case in choose(names)? {
            println!("{}", case.needs);
        }
        return Ok(());
    }
    let (cases, rig, mut failed) = (choose(&arguments)?, Rig::from_environment()?, Vec::new());
    println!("{}\n", machine::describe(&rig)?);
    for case in cases {
        let began = Instant::now();
        println!("### `bench/run {}`\n", case.name);
        let sheet = tokio::time::timeout(PATIENCE * rig.runs, (case.run)(&rig)).await.context("it did not end in time");
        match sheet.flatten() {
            Ok(sheet) => println!("{sheet}"),
            Err(error) => {
                println!("Failed: {error:#}\n");
                failed.push(case.name);
            }
        }
        eprintln!("{} took {:.0?}", case.name, began.elapsed());
    }
    ensure!(failed.is_empty(), "could not measure {}", failed.join(", "));
    Ok(())
}

fn choose(names: &[String]) -> Result<Vec<&'static Case>> {
    for name in names {
        let known: Vec<_> = CASES.iter().map(|case| case.name).collect();
        ensure!(known.contains(&name.as_str()), "no case is called {name:?}; there are {}", known.join(", "));
    }
    Ok(CASES.iter().filter(|case| names.is_empty() || names.iter().any(|name| name == case.name)).collect())
}
