//! `sessions`: what a log is read as.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use session2vec::{Inputs, KeptAudit, SessionCosine, read_sessions_by_topic};
use session2vec_data::Session;
use session2vec_logs::read_sessions;

use crate::audit;
use crate::json::write_json;
use crate::reading::ReadFlags;

/// Sessions shown without `--json`.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Log files or folders; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Print every session as a line of JSON, not only the first few as text
    #[arg(long)]
    json: bool,
    /// Also end a session between queries with a lower cosine, as s2v and s2v+ do at 0.5 [default: off]
    #[arg(long, value_name = "COSINE|off")]
    session_cosine: Option<SessionCosine>,
    /// A catalogue, whose titles teach the cosine rule its words
    #[arg(long, value_name = "FILE", requires = "session_cosine")]
    catalog: Option<PathBuf>,
    /// Plain text that teaches the cosine rule its words, in place of the log; repeatable
    #[arg(long = "text", value_name = "FILE", requires = "session_cosine")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut seen = 0;
    let print = |session: &Session<'_>| {
        seen += 1;
        if args.json {
            write_json(&mut out, session)?;
        } else if seen <= SHOWN {
            audit::write_session(&mut out, seen, session)?;
        }
        anyhow::Ok(())
    };
    let mut read = match args.session_cosine {
        Some(SessionCosine::AtLeast(cosine)) => {
            let logs = args.logs.clone();
            let catalog = args.catalog.clone();
            let texts = args.texts.clone();
            let inputs = Inputs { logs, catalog, texts, reading: args.read.options(), ..Inputs::default() };
            let read = KeptAudit::default();
            read_sessions_by_topic(&inputs, cosine, &read.watching(&|_| Ok(())), print)?;
            read.get()
        }
        _ => read_sessions(&args.logs, &args.read.options(), print)?,
    };
    read.counts.sessions = seen as u64;
    out.flush()?;
    Ok(audit::write_full(&mut io::stderr().lock(), &read)?)
}
