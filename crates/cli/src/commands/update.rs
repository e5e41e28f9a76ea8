//! `update`: folds new days of log and new documents into a model.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::HumanCount;
use session2vec::{Inputs, Update, update};

use crate::host::Host;
use crate::json::write_json;
use crate::progress::Progress;
use crate::reading::ReadFlags;
use crate::resources::LongRun;
use crate::saved::{self, list};
use crate::table::Table;

#[derive(clap::Args)]
pub struct Args {
    /// A default model that `train` or `update` made
    model: PathBuf,
    /// Log files or folders; - is standard input. Those that the model has learnt from are passed over
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Where to save the result; it may be MODEL
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// A table of doc and title, and perhaps site and collection: the new documents, or all of them
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// A table of query and label, which replaces what `classify` had learnt
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Print what was added, and the drift, as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: LongRun,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args, host: &dyn Host) -> anyhow::Result<()> {
    let started = Instant::now();
    let logs = args.logs.clone();
    let catalog = args.catalog.clone();
    let labels = args.labels.clone();
    let inputs = Inputs { logs, catalog, labels, reading: args.read.options(), ..Inputs::default() };
    let (space, done) = {
        let progress = Progress::new(host);
        update(&args.model, &inputs, &args.run.settings(), &args.output, &|event| progress.show(event))?
    };
    let Update { changed, searches, repeated_files, repeated_searches, added, drift } = &done;
    let log = &mut *host.log();
    for (count, what) in [(*repeated_files as u64, "files"), (*repeated_searches, "searches")] {
        if count > 0 {
            writeln!(log, "Passed over {} of the {what}, which the model had learnt from.", HumanCount(count))?;
        }
    }
    if *changed {
        let added = list(added).unwrap_or_else(|| "no items".into());
        writeln!(log, "Learnt from {} new searches, and added {added}.", HumanCount(*searches))?;
        saved::write_left_out(log, &space)?;
    } else {
        writeln!(log, "Nothing is new, so the model is as it was.")?;
    }
    saved::write_saved(log, &space, &args.output, started)?;

    let out = &mut *host.out();
    if args.json {
        return Ok(write_json(out, &done)?);
    }
    let mut table = Table::new(["drift: cosine of old and new vectors", "mean", "lowest 1%"]);
    for (kind, drift) in drift {
        table.push([kind.to_string(), format!("{:.3}", drift.mean), format!("{:.3}", drift.low)]);
    }
    Ok(if *changed { table.write(out) } else { Ok(()) }?)
}
