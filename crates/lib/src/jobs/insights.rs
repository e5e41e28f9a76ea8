//! `insights`: what is wrong with a site's search, and what would cure it.

use std::path::{Path, PathBuf};

use session2vec_corpus::{Inputs, Settings};
use session2vec_insights::Outputs;
pub use session2vec_insights::{
    Action as CureAction, Cause, Coverage, Cure, Figures, Insights, Period, Problem, Symptom, Trend, Windows,
};

use crate::display::note;
use crate::options::options;
use crate::{Error, Observer, Reading, Resources, Result};

options! {
    /// The options of [`insights`].
    pub struct InsightsOptions {
        /// Log files or folders; - is standard input
        #[arg(required = true, value_name = "LOG")]
        pub logs: Vec<PathBuf>,
        /// A table of doc and title, and perhaps more fields; it tells unmet demand from a fault of the search
        #[arg(long, value_name = "FILE")]
        pub catalog: Option<PathBuf>,
        /// Also write the findings as one table
        #[arg(long, value_name = "FILE")]
        pub csv: Option<PathBuf>,
        /// Add the synonyms among the cures to this review file, undecided; it is created if need be
        #[arg(long, value_name = "FILE")]
        pub review: Option<PathBuf>,
        /// Add the pins among the cures to this rules file, where they hold at once; it is created if need be
        #[arg(long, value_name = "FILE")]
        pub add_rules: Option<PathBuf>,
        /// Show a query, or what people did after it, only if this many people did so
        #[arg(long, value_name = "N")]
        pub min_users: u32 = Settings::default().min_users,
        /// How much of the machine to use.
        #[command(flatten)]
        pub resources: Resources,
        /// How to read the files.
        #[command(flatten)]
        pub reading: Reading,
    }
}

/// Finds the searches that fail, their likely causes and their cures, and writes an HTML report at `output`.
pub fn insights(options: &InsightsOptions, output: impl AsRef<Path>, observer: Observer<'_>) -> Result<Insights> {
    let InsightsOptions { logs, catalog, csv, review, add_rules, min_users, resources, reading } = options.clone();
    if logs.is_empty() {
        return Err(Error::WrongCall("give a LOG".into()));
    }
    let inputs = Inputs { logs, catalog, reading: reading.options(), ..Inputs::default() };
    let settings = Settings { min_users, ..resources.settings() };
    let outputs = Outputs {
        report: output.as_ref(),
        csv: csv.as_deref(),
        review: review.as_deref(),
        rules: add_rules.as_deref(),
    };
    let (insights, added) = session2vec_insights::insights(&inputs, &settings, outputs, observer)?;
    note(observer, |out| {
        if let Some(review) = outputs.review {
            writeln!(
                out,
                "New pairs in {}: {}. Write accept beside those that you want.",
                review.display(),
                added.pairs
            )?;
        }
        if let Some(rules) = outputs.rules {
            writeln!(out, "New pins in {}: {}.", rules.display(), added.pins)?;
        }
        outputs.csv.into_iter().chain([outputs.report]).try_for_each(|path| writeln!(out, "Wrote {}.", path.display()))
    })?;
    Ok(insights)
}
