//! `insights`: what is wrong with a site's search, and what would cure it.

use std::io::{self, Write};
use std::path::PathBuf;

use session2vec::display::Table;
use session2vec::{Insights, InsightsOptions, insights};

use crate::output::print;
use crate::progress::with_progress;

/// Cures shown without `--json`.
const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the report
    #[arg(short, long, value_name = "REPORT.html")]
    output: PathBuf,
    /// Print all the findings as one line of JSON, not only the first cures as text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: InsightsOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let found = with_progress(|observer| insights(&args.options, &args.output, observer))?;
    print(&found, args.json, write_summary)
}

fn write_summary(out: &mut dyn Write, found: &Insights) -> io::Result<()> {
    let told = found.figures.labelled().into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?)));
    writeln!(out, "\n{}.\n", told.collect::<Vec<_>>().join(". "))?;
    if found.cures.is_empty() {
        writeln!(out, "Nothing in this log points to a cure.")?;
    } else {
        let mut table = Table::new(["searches", "cause", "cure"]);
        for cure in found.cures.iter().take(SHOWN) {
            table.push([cure.lost.to_string(), cure.cause.label().into(), cure.action.to_string()]);
        }
        table.write(out)?;
    }
    writeln!(out)?;
    found.limits.iter().try_for_each(|limit| writeln!(out, "note: {limit}"))
}
