//! The `session2vec` command: flags in, library calls, tables out.

mod asking;
mod audit;
mod choice;
mod commands;
mod held_back;
mod host;
mod json;
mod learning;
mod progress;
mod ranking;
mod reading;
mod resources;
mod saved;
mod signals;
mod table;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use session2vec::{Error, Inputs, Settings};

pub use asking::check_text;
pub use host::Host;
pub use progress::Progress;
pub use saved::write_trained;

use commands::{
    analogy, classify, compare, complete, embed, eval, export, info, search, serve, sessions, synonyms, train, update,
};
use host::Standard;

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
    /// Fold new days of log, and new documents, into a model
    Update(update::Args),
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
    /// Write a synonym file for Solr or OpenSearch, and show the evidence
    Synonyms(synonyms::Args),
    /// Write the vectors for gensim, Parquet readers, TensorBoard, OpenSearch or pgvector
    Export(export::Args),
    /// Score a model on judged files
    #[command(subcommand)]
    Eval(eval::Task),
    /// Train every model on a log, score them beside the baselines on held-out searches, and write a report
    Compare(compare::Args),
    /// Answer over HTTP, with an explorer for the browser
    Serve(serve::Args),
    /// Print a script that completes commands and flags in your shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

/// Runs a command line, whose first word is the program's name, and returns its exit code.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Cli::parse_from(words).command;
    // The server has its own way to stop.
    let done = signals::handle(!matches!(command, Command::Serve(_)))
        .map_err(anyhow::Error::from)
        .and_then(|()| dispatch(command, &Standard));
    match done {
        Err(error) if !is_closed_pipe(&error) => {
            writeln!(io::stderr(), "error: {error:#}").ok();
            if matches!(error.downcast_ref(), Some(Error::WrongCall(_))) { 2 } else { 1 }
        }
        _ => 0,
    }
}

/// Runs a command and its flags inside another program.
pub fn call(words: impl IntoIterator<Item = OsString>, host: &dyn Host) -> anyhow::Result<()> {
    dispatch(parse(words)?, host)
}

/// What these flags of `train` ask for. They need no output.
pub fn training(flags: Vec<OsString>) -> anyhow::Result<(Inputs, Settings)> {
    match parse(["train".into(), "--output=-".into()].into_iter().chain(flags))? {
        Command::Train(args) => Ok(args.job()),
        _ => unreachable!("the first word is train"),
    }
}

fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command, Error> {
    // The first paragraph is the fault, and the rest is advice for a terminal.
    let fault = |error: clap::Error| {
        let text = error.to_string();
        Error::WrongCall(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().into())
    };
    Cli::try_parse_from([OsString::new()].into_iter().chain(words)).map(|cli| cli.command).map_err(fault)
}

fn dispatch(command: Command, host: &dyn Host) -> anyhow::Result<()> {
    match command {
        Command::Train(args) => train::run(&args, host),
        Command::Update(args) => update::run(&args, host),
        Command::Sessions(args) => sessions::run(&args),
        Command::Info(args) => info::run(&args, host),
        Command::Search(args) => search::search(&args),
        Command::Similar(args) => search::similar(&args),
        Command::Embed(args) => embed::run(&args),
        Command::Complete(args) => complete::run(&args),
        Command::Classify(args) => classify::run(&args),
        Command::Analogy(args) => analogy::run(&args),
        Command::Synonyms(args) => synonyms::run(&args, host),
        Command::Export(args) => export::run(&args, host),
        Command::Eval(task) => eval::run(&task, host),
        Command::Compare(args) => compare::run(&args, host),
        Command::Serve(args) => serve::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "session2vec", &mut script);
            Ok(host.out().write_all(&script)?)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
