//! Lists of graded candidates.

use std::collections::BTreeMap;
use std::path::Path;

use session2vec_core::{Error, Kind, Result};
use session2vec_logs::{Audit, Judged, Judgment, ReadOptions, read_judged};

/// Past this range of grades, gains would not be finite.
const GRADE_RANGE: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub key: String,
    pub title: Option<String>,
    pub gain: f64,
}

/// One query or site, and what was graded for it.
#[derive(Clone, Debug)]
pub(crate) struct List {
    /// Its topic in TREC's files.
    pub id: String,
    pub subject: String,
    pub candidates: Vec<Candidate>,
}

/// The lists of a judged file that have any gain.
#[derive(Clone, Debug)]
pub struct JudgedSet {
    pub(crate) judged: Judged,
    pub(crate) lists: Vec<List>,
    /// How many more lists the file had, in which every candidate had the file's lowest grade.
    pub without_gain: usize,
    /// What was read and dropped.
    pub audit: Audit,
}

/// Judgments as they are read, by topic and subject. A candidate that was graded more than once gets the mean.
#[derive(Debug, Default)]
pub(crate) struct Grades(BTreeMap<(Option<String>, String), BTreeMap<String, Graded>>);

#[derive(Debug, Default)]
struct Graded {
    title: Option<String>,
    sum: f64,
    count: f64,
}

impl Grades {
    pub fn add(&mut self, topic: Option<&str>, judgment: &Judgment<'_>) {
        let list = self.0.entry((topic.map(String::from), judgment.subject.into())).or_default();
        let graded = list.entry(judgment.candidate.into()).or_default();
        graded.title = graded.title.take().or(judgment.title.map(String::from));
        graded.sum += judgment.grade;
        graded.count += 1.0;
    }

    /// The gain of a grade is 2^(grade − the lowest) − 1. The lowest is the file's, unless it is given.
    pub fn into_set(self, judged: Judged, lowest: Option<f64>, path: &Path, audit: Audit) -> Result<JudgedSet> {
        let grades = self.0.values().flat_map(BTreeMap::values).map(|graded| graded.sum / graded.count);
        let lowest = lowest.unwrap_or_else(|| grades.clone().fold(f64::MAX, f64::min));
        let refuse = |problem: String| Err(Error::Insufficient(format!("{}: {problem}", path.display())));
        if grades.fold(lowest, f64::max) - lowest > GRADE_RANGE {
            return refuse(format!("its grades span more than the limit of {GRADE_RANGE}; use a scale such as 0 to 4"));
        }
        let (all, mut lists) = (self.0.len(), Vec::new());
        for (number, ((topic, subject), graded)) in (1..).zip(self.0) {
            let gain = |graded: &Graded| (graded.sum / graded.count - lowest).exp2() - 1.0;
            let candidate =
                |(key, graded): (String, Graded)| Candidate { key, gain: gain(&graded), title: graded.title };
            let candidates: Vec<Candidate> = graded.into_iter().map(candidate).collect();
            if candidates.iter().any(|candidate| candidate.gain > 0.0) {
                lists.push(List { id: topic.unwrap_or(format!("{number}")), subject, candidates });
            }
        }
        if lists.is_empty() {
            return refuse("nothing is graded above the lowest grade, so no ranking is better than another".into());
        }
        Ok(JudgedSet { judged, without_gain: all - lists.len(), lists, audit })
    }
}

impl JudgedSet {
    /// Reads a table of judgments.
    pub fn read(path: &Path, judged: Judged, options: &ReadOptions) -> Result<Self> {
        let mut grades = Grades::default();
        let audit = read_judged(path, judged, options, |judgment| -> Result<()> {
            grades.add(None, judgment);
            Ok(())
        })?;
        grades.into_set(judged, None, path, audit)
    }

    /// What its subjects are, and what its candidates are.
    pub(crate) fn kinds(&self) -> (Kind, Kind) {
        match self.judged {
            Judged::Queries => (Kind::Query, Kind::Query),
            Judged::Docs => (Kind::Query, Kind::Doc),
            Judged::Sites => (Kind::Site, Kind::Site),
        }
    }
}
