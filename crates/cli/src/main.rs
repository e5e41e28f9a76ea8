//! The `session2vec` command: flags in, library calls, tables out.

mod audit;
mod commands;
mod reading;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns a search log into one vector space of queries, documents, sites and terms.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the sessions of a log, and what was read, dropped and why
    Sessions(commands::sessions::Args),
}

fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Sessions(args) => commands::sessions::run(&args),
    };
    match done {
        Err(error) if !is_closed_pipe(&error) => {
            writeln!(io::stderr(), "error: {error:#}").ok();
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
