//! The `angel` command. Results go to standard output, and everything else to standard error.

#![deny(clippy::wildcard_enum_match_arm)]

#[macro_use]
mod text;

mod account;
mod analyze;
mod arena;
mod bot;
mod catalog;
mod cleanup;
mod contest;
mod draw;
mod history;
mod host;
mod import;
mod ladder;
mod leaderboard;
mod lessons;
mod lines;
mod live_match;
mod local;
mod options;
mod output;
mod play;
mod program;
mod proofs;
mod puzzles;
mod records;
mod remote;
mod replay;
mod roster;
mod screen;
mod solution;
mod solve;
mod start;
mod tournament;
mod typed;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use remote::Remote;

/// Play, watch and study Conway's Angel Problem.
#[derive(Parser)]
#[command(name = "angel", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    /// Play a match: against a house bot, a named player, anyone, or by invitation
    Play(play::Play),
    /// Follow a match as it is played
    Watch(play::Watch),
    /// List matches, newest first
    List(history::List),
    /// Step through a match from the server or a file
    Replay(replay::Replay),
    /// Find where matches were won and lost, or ask what a bot would have played
    #[command(alias = "analyse")]
    Analyze(analyze::Analyze),
    /// Find who wins a game or a position with best play, and prove it
    Solve(solve::Solve),
    /// Draw a position as SVG, PNG or TikZ
    Draw(draw::Draw),
    /// Mine puzzles from games, prove them, or list them
    Puzzles(puzzles::Puzzles),
    /// Download matches as JSON Lines or CSV
    Export(history::Export),
    /// Check files of records, or the solver's certificates, with no server
    Verify(verify::Verify),
    /// Keep a built-in strategy, or your own program, playing on a server
    Bot(bot::RunBot),
    /// Play strategies and programs against each other, with no server
    Arena(arena::Arena),
    /// Play a round robin of submitted programs, with no server
    Tournament(tournament::Tournament),
    /// Hold a tournament's program to its limits
    #[command(hide = true)]
    Supervise(tournament::Supervise),
    /// List the built-in strategies, which are also the house bots
    Bots(catalog::ListBots),
    /// List the named sets of rules
    Presets(catalog::ListPresets),
    /// Enter, follow or run a contest
    Contest(contest::Contest),
    /// List the best angels and devils
    Leaderboard(leaderboard::Leaderboard),
    /// Set a password, sign in or out, and list your devices
    Account(account::Account),
    /// The host's controls
    Host(host::Host),
}

// A command may block this thread; the worker keeps the connection alive and hears signals meanwhile.
#[tokio::main(worker_threads = 1)]
async fn main() -> ExitCode {
    let Cli { command, remote } = Cli::parse();
    cleanup::on_signals();
    let result = match command {
        Command::Play(command) => command.run(remote).await,
        Command::Watch(command) => command.run(remote).await,
        Command::List(command) => command.run(remote).await,
        Command::Replay(command) => command.run(remote).await,
        Command::Analyze(command) => command.run(remote).await,
        Command::Solve(command) => command.run(remote).await,
        Command::Draw(command) => command.run(remote).await,
        Command::Puzzles(command) => command.run(),
        Command::Export(command) => command.run(remote).await,
        Command::Verify(command) => command.run(),
        Command::Bot(command) => command.run(remote).await,
        Command::Arena(command) => command.run(remote).await,
        Command::Tournament(command) => command.run(),
        Command::Supervise(command) => command.run(),
        Command::Bots(command) => command.run(),
        Command::Presets(command) => command.run(),
        Command::Contest(command) => command.run(remote).await,
        Command::Leaderboard(command) => command.run(remote).await,
        Command::Account(command) => command.run(remote).await,
        Command::Host(command) => command.run(remote).await,
    };
    if let Err(error) = &result {
        note!("angel: {error:#}{}", remote::advice(error));
    }
    // Returning would wait for threads that are blocked on a program or on standard input.
    cleanup::exit(result.is_err().into())
}
