//! The job: checks where it is to write, analyses the log, and writes there.

use std::collections::BTreeSet;
use std::path::Path;

use session2vec_corpus::{Inputs, Job, Observer, Settings};
use session2vec_data::{Error, Result};
use session2vec_export::{Pin, Review, RulesTable, check_output, real_path};
use session2vec_store::write_whole;

use crate::analysis::Analysis;
use crate::{Action, Cure, Insights, page, sheet};

/// Where the findings go.
#[derive(Clone, Copy, Debug)]
pub struct Outputs<'a> {
    /// The HTML report.
    pub report: &'a Path,
    /// The same as a table.
    pub csv: Option<&'a Path>,
    /// A review file, which gains the synonyms.
    pub review: Option<&'a Path>,
    /// A rules file, which gains the pins.
    pub rules: Option<&'a Path>,
}

/// The rows that were new to the review file and to the rules file.
#[derive(Clone, Copy, Debug)]
pub struct Added {
    /// Undecided synonyms.
    pub pairs: usize,
    /// Pins.
    pub pins: usize,
}

impl<'a> Outputs<'a> {
    /// Refuses at once what would be refused after the long part.
    fn check(&self) -> Result<()> {
        let paths = [Some(self.report), self.csv, self.review, self.rules];
        let mut seen = BTreeSet::new();
        if let Some(twice) = paths.into_iter().flatten().find(|path| !seen.insert(real_path(path))) {
            return Err(Error::WrongCall(format!(
                "{} is named for two outputs; give each its own path",
                twice.display()
            )));
        }
        check_output(self.report, "a report of insights", |start| start.contains(page::TITLE))?;
        if let Some(csv) = self.csv {
            check_output(csv, "a table of insights", |start| start.contains(&sheet::HEADER[..4].join(",")))?;
        }
        self.edited().map(drop)
    }

    fn edited(&self) -> Result<(Option<Review<'a>>, Option<RulesTable<'a>>)> {
        Ok((self.review.map(Review::open).transpose()?, self.rules.map(RulesTable::open).transpose()?))
    }
}

/// Finds what is wrong with the search that made this log, and writes it to `outputs`.
pub fn insights(
    inputs: &Inputs,
    settings: &Settings,
    outputs: Outputs<'_>,
    observer: Observer<'_>,
) -> Result<(Insights, Added)> {
    let job = Job::new(settings, observer)?;
    outputs.check()?;
    job.on_threads(|| {
        let analysis = Analysis::of(inputs, job)?;
        job.stage("Finding causes")?;
        // Read after the slow part, so that what someone saves in the meantime is not lost.
        let (review, rules) = outputs.edited()?;
        let insights = analysis.findings(review.as_ref(), rules.as_ref());
        write_whole(outputs.report, page::html(&insights).as_bytes())?;
        outputs.csv.map_or(Ok(()), |path| sheet::write_csv(&insights, path))?;
        let pairs = insights.cures.iter().filter_map(|cure| Some((cure.pair.as_ref()?, cure.evidence.as_str())));
        let added = Added {
            pairs: review.map_or(Ok(0), |review| review.add_one_way(pairs))?,
            pins: rules.map_or(Ok(0), |rules| rules.add_pins(insights.cures.iter().filter_map(pin)))?,
        };
        Ok((insights, added))
    })
}

fn pin(cure: &Cure) -> Option<Pin<'_>> {
    let Action::Pin { query, doc, .. } = &cure.action else { return None };
    Some(Pin { query, doc, note: &cure.evidence })
}
