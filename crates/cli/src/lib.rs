//! The `session2vec` command: flags in, library calls, tables out.

mod audit;
mod commands;
mod flags;
mod held_back;
mod output;
mod progress;
mod ranking;
mod reading;
mod table;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Parser, Subcommand};
use session2vec_core::Error;

use commands::{analogy, classify, compare, complete, embed, eval, info, search, serve, sessions, train};

/// Turns a search log into one vector space of queries, documents, sites and terms.
#[derive(Parser)]
#[command(name = "session2vec", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Learn a model from a search log
    Train(Box<train::Args>),
    /// Show the sessions of a log, and what was read, dropped and why
    Sessions(sessions::Args),
    /// Show a model's settings and counts
    Info(info::Args),
    /// Rank documents for a query
    Search(search::SearchArgs),
    /// Find neighbours, within or across kinds
    Similar(search::SimilarArgs),
    /// Print the vector of a text
    Embed(embed::Args),
    /// Finish a query
    Complete(complete::Args),
    /// Rank collections (verticals, categories) for a query
    Classify(classify::Args),
    /// Find what is to C as B is to A
    Analogy(analogy::Args),
    /// Score a model on judged files
    #[command(subcommand)]
    Eval(eval::Task),
    /// Train every model on a log, score them beside the baselines on held-out searches, and write a report
    Compare(compare::Args),
    /// Answer over HTTP, with an explorer for the browser
    Serve(serve::Args),
}

/// Runs a command line, whose first word is the program's name, and returns its exit code.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let done = match Cli::parse_from(words).command {
        Command::Train(args) => train::run(&args),
        Command::Sessions(args) => sessions::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Search(args) => search::search(&args),
        Command::Similar(args) => search::similar(&args),
        Command::Embed(args) => embed::run(&args),
        Command::Complete(args) => complete::run(&args),
        Command::Classify(args) => classify::run(&args),
        Command::Analogy(args) => analogy::run(&args),
        Command::Eval(task) => eval::run(&task),
        Command::Compare(args) => compare::run(&args),
        Command::Serve(args) => serve::run(&args),
    };
    match done {
        Err(error) if !is_closed_pipe(&error) => {
            writeln!(io::stderr(), "error: {error:#}").ok();
            if matches!(error.downcast_ref(), Some(Error::WrongCall(_))) { 2 } else { 1 }
        }
        _ => 0,
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
