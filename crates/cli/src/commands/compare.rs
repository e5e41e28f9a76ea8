//! `compare`: every model and baseline on a log's own held-out searches.

use std::io::{self, Write};
use std::path::PathBuf;

use session2vec::{Inputs, write_whole};
use session2vec_export::check_output;
use session2vec_logs::{Judged, ReadOptions};
use session2vec_reports::{
    Comparison, Estimate, Extras, JudgedSet, Labelled, Questions, SEGMENTS, compare, html, verdict,
};

use crate::audit;
use crate::host::Host;
use crate::json::write_json;
use crate::learning::LearningFlags;
use crate::progress::Progress;
use crate::reading::ReadFlags;
use crate::resources::Resources;
use crate::table::{Table, figure};

#[derive(clap::Args)]
pub struct Args {
    /// Log files or folders; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Where to write the report
    #[arg(short, long, value_name = "REPORT.html")]
    output: PathBuf,
    #[command(flatten)]
    learning: LearningFlags,
    /// Also run `eval similarity` on this file
    #[arg(long, value_name = "FILE")]
    judged_queries: Option<PathBuf>,
    /// Also run `eval ranking` on this file
    #[arg(long, value_name = "FILE")]
    judged_docs: Option<PathBuf>,
    /// Also run `eval sites` on this file
    #[arg(long, value_name = "FILE")]
    judged_sites: Option<PathBuf>,
    /// Also run `eval collections` on this file, and colour the map by it
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Also run `eval analogy` on this file
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// Print the figures as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    check_output(&args.output, "a report", |start| start.contains("Search ranking on your own log"))?;
    let settings = args.learning.settings(args.resources.settings());
    let reading = args.read.options();
    let extras = read_extras(args, &reading, host)?;
    let inputs = Inputs { logs: args.logs.clone(), labels: args.labels.clone(), reading, ..args.learning.inputs() };
    let comparison = {
        let progress = Progress::new(host);
        compare(&inputs, &settings, &extras, &|event| progress.show(event))?
    };
    write_whole(&args.output, html(&comparison).as_bytes())?;

    for (name, cause) in &comparison.skipped {
        writeln!(host.log(), "Left out {name}: {cause}.")?;
    }
    let out = &mut *host.out();
    if args.json { write_json(out, &comparison) } else { write_tables(out, &comparison) }?;
    Ok(writeln!(host.log(), "\nWrote {}.", args.output.display())?)
}

fn read_extras(args: &Args, reading: &ReadOptions, host: &dyn Host) -> anyhow::Result<Extras> {
    let judged = [
        (&args.judged_queries, Judged::Queries),
        (&args.judged_docs, Judged::Docs),
        (&args.judged_sites, Judged::Sites),
    ];
    let judged = judged.into_iter().filter_map(|(path, judged)| Some(JudgedSet::read(path.as_ref()?, judged, reading)));
    let extras = Extras {
        judged: judged.collect::<Result<_, _>>()?,
        labels: args.labels.as_deref().map(|path| Labelled::read(path, reading)).transpose()?,
        questions: args.questions.as_deref().map(|path| Questions::read(path, reading)).transpose()?,
    };
    for read in extras.judged.iter().map(|set| &set.audit).chain(extras.questions.iter().map(|it| &it.audit)) {
        audit::write_short(&mut *host.log(), read)?;
    }
    Ok(extras)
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
