//! `sessions`: what a log is read as.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use session2vec_logs::read_sessions;

use crate::audit;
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
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut seen = 0;
    let read = read_sessions(&args.logs, &args.read.options(), |session| {
        seen += 1;
        if args.json {
            serde_json::to_writer(&mut out, session).map_err(io::Error::from)?;
            writeln!(out)?;
        } else if seen <= SHOWN {
            audit::write_session(&mut out, seen, session)?;
        }
        anyhow::Ok(())
    })?;
    out.flush()?;
    Ok(audit::write_full(&mut io::stderr().lock(), &read)?)
}
