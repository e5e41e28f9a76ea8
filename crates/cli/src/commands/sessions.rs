//! `sessions`: what a log is read as.

use std::io::{self, BufWriter, Write};

use session2vec::display::{write_full_audit, write_session};
use session2vec::{SessionsOptions, sessions};

use crate::output::write_json;

/// Sessions shown without `--json`.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Print every session as a line of JSON, not only the first few as text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SessionsOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut seen = 0;
    let audit = sessions(&args.options, |session| {
        seen += 1;
        if args.json {
            write_json(&mut out, session)?;
        } else if seen <= SHOWN {
            write_session(&mut out, seen, session)?;
        }
        anyhow::Ok(())
    })?;
    out.flush()?;
    Ok(write_full_audit(&mut io::stderr().lock(), &audit)?)
}
