//! `compare`: every model and baseline on a log's own held-out searches.

use std::path::{Path, PathBuf};

use session2vec_corpus::Inputs;
use session2vec_export::check_output;
use session2vec_logs::ReadOptions;
pub use session2vec_reports::{Comparison, Estimate, Point, SEGMENTS, verdict};
use session2vec_reports::{Extras, JudgedSet, Labelled, Questions, html};
use session2vec_store::write_whole;

use crate::options::options;
use crate::{Error, Event, Judged, Learning, Model, Observer, Reading, Resources, Result};

options! {
    /// The options of [`compare`].
    pub struct CompareOptions {
        /// Log files or folders; - is standard input
        #[arg(required = true, value_name = "LOG")]
        pub logs: Vec<PathBuf>,
        /// What else to learn from, and what to withhold.
        #[command(flatten)]
        pub learning: Learning,
        /// Also run `eval similarity` on this file
        #[arg(long, value_name = "FILE")]
        pub judged_queries: Option<PathBuf>,
        /// Also run `eval ranking` on this file
        #[arg(long, value_name = "FILE")]
        pub judged_docs: Option<PathBuf>,
        /// Also run `eval sites` on this file
        #[arg(long, value_name = "FILE")]
        pub judged_sites: Option<PathBuf>,
        /// Also run `eval collections` on this file, and colour the map by it
        #[arg(long, value_name = "FILE")]
        pub labels: Option<PathBuf>,
        /// Also run `eval analogy` on this file
        #[arg(long, value_name = "FILE")]
        pub questions: Option<PathBuf>,
        /// How much of the machine to use.
        #[command(flatten)]
        pub resources: Resources,
        /// How to read the files.
        #[command(flatten)]
        pub reading: Reading,
    }
}

/// Trains every model on the earlier part of a log, scores them and the baselines on the rest, and writes an HTML
/// report at `output`.
pub fn compare(options: &CompareOptions, output: impl AsRef<Path>, observer: Observer<'_>) -> Result<Comparison> {
    let output = output.as_ref();
    if options.logs.is_empty() {
        return Err(Error::WrongCall("give a LOG".into()));
    }
    check_output(output, "a report", |start| start.contains("Search ranking on your own log"))?;
    let settings = options.learning.settings(options.resources.settings());
    let reading = options.reading.options();
    let extras = read_extras(options, &reading, observer)?;
    let inputs =
        Inputs { logs: options.logs.clone(), labels: options.labels.clone(), reading, ..options.learning.inputs() };
    let comparison = session2vec_reports::compare(&inputs, &settings, &extras, observer)?;
    write_whole(output, html(&comparison).as_bytes())?;
    for (name, cause) in &comparison.skipped {
        observer(Event::Note(&format!("Left out {name}: {cause}.")))?;
    }
    observer(Event::Note(&format!("Wrote {}.", output.display())))?;
    Ok(comparison)
}

fn read_extras(options: &CompareOptions, reading: &ReadOptions, observer: Observer<'_>) -> Result<Extras> {
    let judged = [
        (&options.judged_queries, Judged::Queries),
        (&options.judged_docs, Judged::Docs),
        (&options.judged_sites, Judged::Sites),
    ];
    let judged = judged.into_iter().filter_map(|(path, judged)| Some(JudgedSet::read(path.as_ref()?, judged, reading)));
    let extras = Extras {
        judged: judged.collect::<Result<_, _>>()?,
        labels: options.labels.as_deref().map(|path| Labelled::read(path, reading)).transpose()?,
        questions: options.questions.as_deref().map(|path| Questions::read(path, reading)).transpose()?,
    };
    for read in extras.judged.iter().map(|set| &set.audit).chain(extras.questions.iter().map(|it| &it.audit)) {
        observer(Event::FileRead(read))?;
    }
    Ok(extras)
}

impl Model {
    /// The most frequent queries, laid out in two dimensions by t-SNE.
    pub fn map(&self) -> Result<Vec<Point>> {
        session2vec_reports::map(&self.space, self.info().seed)
    }
}
