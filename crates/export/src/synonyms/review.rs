//! The review file, in which people accept and reject pairs.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use session2vec_data::{Error, Result, printable};
use session2vec_logs::{REVIEW_COLUMNS, TableShape, read_review};
use session2vec_search::{Relation, Synonym};
use session2vec_text::{Analyser, normalise};

use super::Decision;
use crate::edited::EditedFile;
use crate::spreadsheet::as_text;

/// The type of a pair that is no misspelling, and is written as one is.
const ONE_WAY: &str = "one-way";

/// In the order of [`REVIEW_COLUMNS`].
type Cells = [String; REVIEW_COLUMNS.len()];

/// Two texts, whichever comes first and however they are punctuated.
type Pair = [String; 2];

struct Decided {
    line: u64,
    decision: Decision,
    from: String,
    to: String,
    relation: Option<Relation>,
}

/// A review file, which no other run may write while this is open.
pub struct Review<'p> {
    file: EditedFile<'p>,
    /// `None` for a new one.
    shape: Option<TableShape>,
    listed: HashSet<Pair>,
    /// The first line that decides each pair.
    decisions: HashMap<Pair, (u64, Decision)>,
    /// In the file's order.
    decided: Vec<Decided>,
}

impl<'p> Review<'p> {
    /// Reads it, if it exists. An unclear row is an error.
    pub fn open(path: &'p Path) -> Result<Self> {
        let file = EditedFile::claim(path, "--review", "a review file")?;
        let table = if path.exists() { read_review(path)? } else { None };
        let mut listed = HashSet::new();
        let mut decided = Vec::<Decided>::new();
        let mut decisions = HashMap::new();
        for (line, cells) in table.iter().flat_map(|table| &table.rows) {
            let fault = |problem: String| {
                let file = path.display().to_string();
                let problem = printable(&problem).into_owned();
                Error::Input(session2vec_logs::Error::Content { file, line: Some(*line), problem })
            };
            let cells = cells.each_ref().map(|cell| normalise(cell.strip_prefix('\'').unwrap_or(cell)));
            let pair = pair(&cells[1], &cells[2]);
            listed.insert(pair.clone());
            let Some(row) = Decided::of(*line, cells).map_err(fault)? else { continue };
            let (other, decision) = *decisions.entry(pair).or_insert((row.line, row.decision));
            if decision != row.decision {
                return Err(fault(format!(
                    "line {other} says to {decision} the same pair. Keep one of the two decisions"
                )));
            }
            decided.push(row);
        }
        Ok(Review { file, shape: table.map(|table| table.shape), listed, decisions, decided })
    }

    /// Each pair of `found` with its decision, then the other accepted pairs. Accepted pairs follow their rows.
    pub(super) fn decide(&self, found: &[Synonym]) -> Vec<(Synonym, Option<Decision>)> {
        let mut all: Vec<_> = found.iter().map(|synonym| (synonym.clone(), None)).collect();
        let places: HashMap<Pair, usize> = found.iter().map(|it| pair(&it.from, &it.to)).zip(0..).collect();
        let mut seen = HashSet::new();
        for row in self
            .decided
            .iter()
            .filter(|row| seen.insert((&row.from, &row.to, row.relation == Some(Relation::Spelling))))
        {
            let at = places.get(&pair(&row.from, &row.to)).copied().filter(|&at| all[at].1.is_none());
            match (at, row.decision) {
                (Some(at), Decision::Reject) => all[at].1 = Some(Decision::Reject),
                (Some(at), Decision::Accept) => all[at] = (row.as_synonym(Some(&found[at])), Some(Decision::Accept)),
                (None, Decision::Accept) => all.push((row.as_synonym(None), Some(Decision::Accept))),
                (None, Decision::Reject) => {}
            }
        }
        all
    }

    /// Whether somebody rejected the pair of these two texts.
    pub fn rejects(&self, from: &str, to: &str) -> bool {
        self.decisions.get(&pair(from, to)).is_some_and(|&(_, decision)| decision == Decision::Reject)
    }

    /// Adds the pairs that the file lacks, undecided, and says how many they were.
    pub(super) fn add(self, found: &[Synonym]) -> Result<usize> {
        self.add_rows(found.iter().map(|synonym| (pair(&synonym.from, &synonym.to), cells(synonym))))
    }

    /// As `synonyms` adds its pairs, for these that are to work one way, each with a note.
    pub fn add_one_way<'a>(self, pairs: impl Iterator<Item = (&'a Synonym, &'a str)>) -> Result<usize> {
        self.add_rows(pairs.map(|(synonym, note)| {
            let [decision, from, to, relation, clicks, overlap, rewrites, example, _] = cells(synonym);
            let relation = if synonym.relation == Relation::Spelling { relation } else { ONE_WAY.into() };
            let cells = [decision, from, to, relation, clicks, overlap, rewrites, example, as_text(note)];
            (pair(&synonym.from, &synonym.to), cells)
        }))
    }

    fn add_rows(self, rows: impl Iterator<Item = (Pair, Cells)>) -> Result<usize> {
        let new: Vec<Cells> = rows.filter(|(pair, _)| !self.listed.contains(pair)).map(|(_, cells)| cells).collect();
        self.file.add(self.shape.as_ref(), REVIEW_COLUMNS, &new).map(|()| new.len())
    }
}

fn cells(synonym: &Synonym) -> Cells {
    [
        String::new(),
        as_text(&synonym.from),
        as_text(&synonym.to),
        synonym.relation.to_string(),
        synonym.clicks.to_string(),
        synonym.overlap.map(|overlap| format!("{:.0}%", 100.0 * overlap)).unwrap_or_default(),
        synonym.rewrites.to_string(),
        as_text(&synonym.example.join(" / ")),
        String::new(),
    ]
}

impl Decided {
    /// `None` for an undecided row, which may be a note.
    fn of(line: u64, [decision, from, to, relation]: [String; 4]) -> Result<Option<Self>, String> {
        let decision = match decision.as_str() {
            // A heading or a total.
            _ if from.is_empty() && to.is_empty() => return Ok(None),
            "" | "?" | "undecided" => return Ok(None),
            "accept" | "accepted" | "yes" | "y" | "true" => Decision::Accept,
            "reject" | "rejected" | "no" | "n" | "false" => Decision::Reject,
            _ => {
                return Err(format!(
                    "the decision \"{decision}\" is unclear. Write accept or reject, or leave it empty"
                ));
            }
        };
        if from.is_empty() || to.is_empty() {
            return Err("a decision needs both a from and a to. Fill them in, or clear the decision".into());
        }
        let relation = match relation.as_str() {
            "" => None,
            "misspelling" | ONE_WAY => Some(Relation::Spelling),
            "equivalent" => Some(Relation::Synonym),
            name => {
                Some(name.parse().map_err(|_| format!("the type \"{name}\" is unclear. Write spelling or synonym"))?)
            }
        };
        Ok(Some(Decided { line, decision, from, to, relation }))
    }

    fn as_synonym(&self, found: Option<&Synonym>) -> Synonym {
        let from = self.from.clone();
        let to = self.to.clone();
        let relation = self.relation.unwrap_or(Relation::Synonym);
        match found {
            // With no type, the row's order says nothing about which side is the misspelling.
            Some(found) if self.relation.is_none() => found.clone(),
            Some(found) => Synonym { from, to, relation, ..found.clone() },
            None => Synonym {
                from,
                to,
                relation,
                clicks: 0,
                overlap: None,
                rewrites: 0,
                contexts: 0,
                example: Default::default(),
            },
        }
    }
}

fn pair(from: &str, to: &str) -> Pair {
    let mut pair = [from, to].map(|text| match Analyser::default().words(text).join(" ") {
        words if words.is_empty() => text.into(),
        words => words,
    });
    pair.sort_unstable();
    pair
}
