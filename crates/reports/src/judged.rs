//! Lists of graded candidates.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use session2vec_data::{Error, Kind, Result};
use session2vec_logs::{Audit, Judged, JudgedPair, ReadOptions, read_judged};
use session2vec_search::Space;
use session2vec_text::normalise;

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
    /// Whether it names only good answers. Any order of those would be right, so they are looked for among all items.
    pub is_positives_only: bool,
}

/// The lists of a judged file that have any gain.
#[derive(Clone, Debug)]
pub struct JudgedSet {
    pub(crate) judged: Judged,
    pub(crate) lists: Vec<List>,
    /// The file's lowest grade, if that has no gain.
    pub bad_grade: Option<f64>,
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
    pub fn add(&mut self, topic: Option<&str>, judgment: &JudgedPair<'_>) {
        let list = self.0.entry((topic.map(String::from), judgment.subject.into())).or_default();
        let graded = list.entry(judgment.candidate.into()).or_default();
        graded.title = graded.title.take().or(judgment.title.map(String::from));
        graded.sum += judgment.grade;
        graded.count += 1.0;
    }

    /// The gain of a grade is 2^(grade − the lowest) − 1. The lowest is the file's, unless it is given. Where the file
    /// has one grade, above 0, each row is a good answer.
    pub fn into_set(self, judged: Judged, lowest: Option<f64>, path: &Path, audit: Audit) -> Result<JudgedSet> {
        let grades = self.0.values().flat_map(BTreeMap::values).map(|graded| graded.sum / graded.count);
        let least = grades.clone().fold(f64::MAX, f64::min);
        let highest = grades.fold(f64::MIN, f64::max);
        let lowest = lowest.unwrap_or(if least == highest && least > 0.0 { least - 1.0 } else { least });
        let refuse = |problem: String| Err(Error::Insufficient(format!("{}: {problem}", path.display())));
        if highest - lowest > GRADE_RANGE {
            return refuse(format!("its grades span more than the limit of {GRADE_RANGE}; use a scale such as 0 to 4"));
        }
        let all = self.0.len();
        let mut lists = Vec::new();
        for (number, ((topic, subject), graded)) in (1..).zip(self.0) {
            let gain = |graded: &Graded| (graded.sum / graded.count - lowest).max(0.0).exp2() - 1.0;
            let candidate =
                |(key, graded): (String, Graded)| Candidate { key, gain: gain(&graded), title: graded.title };
            let candidates: Vec<Candidate> = graded.into_iter().map(candidate).collect();
            if candidates.iter().any(|candidate| candidate.gain > 0.0) {
                let are_alike = candidates.iter().all(|candidate| candidate.gain == candidates[0].gain);
                let is_positives_only = least > lowest || (are_alike && judged == Judged::Docs);
                lists.push(List { id: topic.unwrap_or(format!("{number}")), subject, candidates, is_positives_only });
            }
        }
        if lists.is_empty() {
            return refuse("nothing is graded above the lowest grade, so no ranking is better than another".into());
        }
        Ok(JudgedSet {
            judged,
            bad_grade: (least <= lowest).then_some(least),
            without_gain: all - lists.len(),
            lists,
            audit,
        })
    }
}

impl JudgedSet {
    /// Reads a table of judgments, whose lowest grade has no gain.
    pub fn read(path: &Path, judged: Judged, options: &ReadOptions) -> Result<Self> {
        JudgedSet::read_table(path, judged, None, options)
    }

    /// Reads a table of judgments in which every grade above 0 is a good answer.
    pub fn read_positives(path: &Path, judged: Judged, options: &ReadOptions) -> Result<Self> {
        JudgedSet::read_table(path, judged, Some(0.0), options)
    }

    fn read_table(path: &Path, judged: Judged, lowest: Option<f64>, options: &ReadOptions) -> Result<Self> {
        let mut grades = Grades::default();
        // As in a model, a site is one site in any letter case, and keeps its first spelling.
        let mut spellings = HashMap::new();
        let mut spelt = |name: &str| match judged {
            Judged::Sites => spellings.entry(normalise(name)).or_insert_with(|| name.to_string()).clone(),
            _ => name.to_string(),
        };
        let audit = read_judged(path, judged, options, |judgment| -> Result<()> {
            let subject = spelt(judgment.subject);
            grades.add(None, &JudgedPair { subject: &subject, candidate: &spelt(judgment.candidate), ..*judgment });
            Ok(())
        })?;
        grades.into_set(judged, lowest, path, audit)
    }

    /// How many lists name only good answers, and so are ranked among all that a model holds.
    pub fn positives_only(&self) -> usize {
        self.lists.iter().filter(|list| list.is_positives_only).count()
    }

    /// How many candidates `space` does not hold.
    pub fn unknown_to(&self, space: &Space) -> Result<usize> {
        let candidates = self.lists.iter().flat_map(|list| &list.candidates);
        candidates.map(|candidate| Ok(usize::from(space.item(&candidate.key, self.kinds().1)?.is_none()))).sum()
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
