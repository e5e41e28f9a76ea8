//! `compare`: every model and baseline on a log's own held-out searches.

use std::io::{self, Write};
use std::path::PathBuf;

use session2vec::display::{Table, figure};
use session2vec::{CompareOptions, Comparison, Estimate, SEGMENTS, compare, verdict};

use crate::output::print;
use crate::progress::with_progress;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the report
    #[arg(short, long, value_name = "REPORT.html")]
    output: PathBuf,
    /// Print the figures as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: CompareOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let comparison = with_progress(|observer| compare(&args.options, &args.output, observer))?;
    print(&comparison, args.json, write_tables)
}

fn write_tables(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let cell = |score: Option<Estimate>| {
        let margin = score.and_then(|score| score.margin).map(|margin| format!(" ±{margin:.3}"));
        figure(score.map(|score| score.mean)) + &margin.unwrap_or_default()
    };
    for task in &comparison.tasks {
        writeln!(out, "\n{}: NDCG@10 with its 95% interval", task.name())?;
        let mut table = Table::new(["ranker"].into_iter().chain(SEGMENTS));
        task.rows.iter().for_each(|row| table.push([row.name.clone()].into_iter().chain(row.scores.map(cell))));
        let cases = task.rows[0].scores.map(|score| score.map(|score| score.cases.to_string()).unwrap_or_default());
        table.push(["(distinct queries)".into()].into_iter().chain(cases));
        table.write(out)?;
        if task.unanswerable > 0 {
            writeln!(out, "Queries left out, since no ranker could know what they led to: {}.", task.unanswerable)?;
        }
    }
    for sheet in &comparison.judged {
        writeln!(out, "\n{}", sheet.title)?;
        let mut table = Table::new(["ranker"].iter().chain(sheet.columns).copied());
        sheet
            .rows
            .iter()
            .for_each(|(name, row)| table.push([name.clone()].into_iter().chain(row.iter().copied().map(figure))));
        table.write(out)?;
    }
    verdict(comparison).iter().try_for_each(|(headline, text)| writeln!(out, "\n{headline}.\n{text}"))
}
