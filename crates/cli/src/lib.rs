//! The `session2vec` command: flags in, library calls, tables out.

mod answers;
mod asking;
mod commands;
mod opening;
mod output;
mod progress;
mod signals;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use session2vec::{Boost, Classify, Complete, Correct, Embed, Error, Related, Search, Similar};

use commands::{
    analogy, ask, compare, eval, export, forget, info, insights, judgments, rollback, serve, sessions, synonyms, train,
    update,
};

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
    /// Put back the model that the last update replaced
    Rollback(rollback::Args),
    /// Erase a person, a query or a document from a model and its history
    Forget(forget::Args),
    /// Show the sessions of a log, and what was read, dropped and why
    Sessions(sessions::Args),
    /// Write a report of the searches that fail, with their likely causes and cures
    Insights(insights::Args),
    /// Show a model's settings and counts
    Info(info::Args),
    /// Rank documents for a query
    Search(ask::Args<Search>),
    /// Give a clause that brings the ranking into your own OpenSearch, Elasticsearch or Solr
    Boost(ask::Args<Boost>),
    /// Find neighbours, within or across kinds
    Similar(ask::Args<Similar>),
    /// Print the vector of a text
    Embed(ask::Args<Embed>),
    /// Finish a query
    #[command(mut_arg("text", |text| text.value_name("PREFIX").help("What has been typed so far")))]
    Complete(ask::Args<Complete>),
    /// Say what a query probably should have been: did you mean
    Correct(ask::Args<Correct>),
    /// Give other searches to offer beside a query's results
    Related(ask::Args<Related>),
    /// Rank collections (verticals, categories) for a query
    Classify(ask::Args<Classify>),
    /// Find what is to C as B is to A
    Analogy(analogy::Args),
    /// Write a synonym file for Solr or OpenSearch, and show the evidence
    Synonyms(synonyms::Args),
    /// Write the vectors for gensim, Parquet readers, TensorBoard, OpenSearch or pgvector, or the ranking for an engine
    Export(export::Args),
    /// Grade the documents of each query by their clicks, for Quepid, OpenSearch or RankLib
    Judgments(judgments::Args),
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
        .and_then(|()| dispatch(command));
    match done {
        Err(error) if !is_closed_pipe(&error) => {
            writeln!(io::stderr(), "error: {error:#}").ok();
            if matches!(error.downcast_ref(), Some(Error::WrongCall(_))) { 2 } else { 1 }
        }
        _ => 0,
    }
}

fn dispatch(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Train(args) => train::run(&args),
        Command::Update(args) => update::run(&args),
        Command::Rollback(args) => rollback::run(&args),
        Command::Forget(args) => forget::run(&args),
        Command::Sessions(args) => sessions::run(&args),
        Command::Insights(args) => insights::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Search(args) => ask::run(&args),
        Command::Boost(args) => ask::run(&args),
        Command::Similar(args) => ask::run(&args),
        Command::Embed(args) => ask::run(&args),
        Command::Complete(args) => ask::run(&args),
        Command::Correct(args) => ask::run(&args),
        Command::Related(args) => ask::run(&args),
        Command::Classify(args) => ask::run(&args),
        Command::Analogy(args) => analogy::run(&args),
        Command::Synonyms(args) => synonyms::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Judgments(args) => judgments::run(&args),
        Command::Eval(task) => eval::run(&task),
        Command::Compare(args) => compare::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "session2vec", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
