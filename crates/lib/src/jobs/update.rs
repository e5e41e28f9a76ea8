//! `update`: folds new days of log and new documents into a model.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::HumanCount;
use session2vec_corpus::Inputs;
pub use session2vec_train::{Drift, Update};

use crate::display::{note, saved};
use crate::options::options;
use crate::{LongRun, Model, Observer, Reading, Result};

options! {
    /// The options of [`update`]. The rest are the model's own.
    pub struct UpdateOptions {
        /// Log files or folders; - is standard input. Those that the model has learnt from are passed over
        #[arg(value_name = "LOG")]
        pub logs: Vec<PathBuf>,
        /// A table of doc and title, and perhaps site and collection: the new documents, or all of them
        #[arg(long, value_name = "FILE")]
        pub catalog: Option<PathBuf>,
        /// A table of query and label, which replaces what `classify` had learnt
        #[arg(long, value_name = "FILE")]
        pub labels: Option<PathBuf>,
        /// How much of the machine to use.
        #[command(flatten)]
        pub run: LongRun,
        /// How to read the files.
        #[command(flatten)]
        pub reading: Reading,
    }
}

/// Folds new searches and documents into the default model at `model`, and saves it at `output`, which may be the same
/// path. It gives the new model, and what changed.
pub fn update(
    model: impl AsRef<Path>,
    options: &UpdateOptions,
    output: impl AsRef<Path>,
    observer: Observer<'_>,
) -> Result<(Model, Update)> {
    let started = Instant::now();
    let output = output.as_ref();
    let UpdateOptions { logs, catalog, labels, run, reading } = options.clone();
    let inputs = Inputs { logs, catalog, labels, reading: reading.options(), ..Inputs::default() };
    let (space, done) = session2vec_pipeline::update(model.as_ref(), &inputs, &run.settings(), output, observer)?;
    let model = Model { space };
    note(observer, |out| {
        write_changes(out, &model, &done)?;
        saved::write_saved(out, &model, output, started)
    })?;
    Ok((model, done))
}

fn write_changes(out: &mut dyn Write, model: &Model, done: &Update) -> io::Result<()> {
    for (count, what) in [(done.repeated_files as u64, "files"), (done.repeated_searches, "searches")] {
        if count > 0 {
            writeln!(out, "Passed over {} of the {what}, which the model had learnt from.", HumanCount(count))?;
        }
    }
    if !done.changed {
        return writeln!(out, "Nothing is new, so the model is as it was.");
    }
    let added = saved::list(model, &done.added).unwrap_or_else(|| "no items".into());
    writeln!(out, "Learnt from {} new searches, and added {added}.", HumanCount(done.searches))?;
    saved::write_left_out(out, model)
}
